package ui

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

var seeds = flag.Int("seeds", 3, "how many runs of random input to try")

// playAtRandom sends keys, clicks, resizes, failures and unrelated snapshots in any order. With hurry,
// some keys come while slow work is pending. It returns the frame after each.
func playAtRandom(s *screen, seed int, hurry bool) (frames []string) {
	keys := strings.Fields("esc esc esc enter enter tab up down space backspace ctrl+u ctrl+d ctrl+s ctrl+o y n N j " +
		"k h l g G o a d z v c t i w r R A W V D J K L / ? [ ] + - 1 2 3 4 x X ! p f b s u E S")
	bare := snapshotOf(&fleet.Session{Thread: fleet.Thread{ID: "bare"}, Status: fleet.SessionBusy})
	bare.Sweeps = []*fleet.Sweep{{ID: "sw-7f3a"}}
	snapshots := []*fleet.Snapshot{
		busyFleet(), busyFleet(), snapshotOf(), snapshotOf(history()...), deepChain(30), bare, {Loading: true},
	}
	faults := []error{
		nil, nil, nil, nil, fleet.Outdated.With("it has changed"),
		fmt.Errorf("kill: %w", fleet.Forbidden.With("not you")), errors.New("no"),
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	width, height := 80, 24
	s.source.outcome = fleet.Outcome{Message: "stopping", Stopping: refs("5e551011-shop/a-wise", "sw-7f3a")}
	for range 250 {
		key := keys[random.IntN(len(keys))]
		switch random.IntN(20) {
		case 0:
			s.publish(snapshots[random.IntN(len(snapshots))])
		case 1:
			width, height = 30+random.IntN(140), 10+random.IntN(30)
			s.send(tea.WindowSizeMsg{Width: width, Height: height})
		case 2, 3:
			s.send(tea.MouseClickMsg{X: random.IntN(width), Y: random.IntN(height), Button: tea.MouseLeft})
		case 4:
			s.settle()
			s.source.failure = faults[random.IntN(len(faults))]
			s.source.refusal = faults[random.IntN(len(faults))]
		case 5, 6:
			s.update(keyNamed(key))
			if !hurry {
				s.settle()
			}
		case 7:
			s.press("esc esc " + []string{"1 j x y", "! y", "b '+2' enter y", "2 V a", "S x y"}[random.IntN(5)])
		default:
			s.press(key)
		}
		s.fits(width, height)
		frames = append(frames, s.model.View().Content)
	}
	s.settle()
	return frames
}

func TestRandomInputKeepsTheScreenWhole(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) { playAtRandom(s, seed, true) })
		})
	}
}
