package ui

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

var seeds = flag.Int("seeds", 4, "how many runs of random input to try")

// Keys, clicks, resizes and unrelated snapshots arrive in any order, also while slow work is pending.
func TestRandomInputKeepsTheScreenWhole(t *testing.T) {
	keys := strings.Fields("esc esc esc enter enter tab up down space backspace ctrl+u ctrl+d ctrl+s ctrl+o y n N j k h l g G o a d z v c t i w r R A W J K L / ? [ ] + - 1 2 3 4 x X ! p f b s u E S")
	bare := snapshotOf(&fleet.Session{Thread: fleet.Thread{ID: "bare"}, Status: fleet.SessionBusy})
	bare.Sweeps = []*fleet.Sweep{{ID: "sw-7f3a"}}
	snapshots := []*fleet.Snapshot{busyFleet(), busyFleet(), snapshotOf(), snapshotOf(history()...), deepChain(30), bare, {Loading: true}}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, width, height := rand.New(rand.NewPCG(uint64(seed), 0)), 80, 24
			onScreen(t, width, height, busyEngine(), Options{}, func(s *screen) {
				for range 500 {
					switch random.IntN(20) {
					case 0:
						s.publish(snapshots[random.IntN(len(snapshots))])
					case 1:
						width, height = 30+random.IntN(140), 10+random.IntN(30)
						s.send(tea.WindowSizeMsg{Width: width, Height: height})
					case 2, 3:
						s.send(tea.MouseClickMsg{X: random.IntN(width), Y: random.IntN(height), Button: tea.MouseLeft})
					case 4, 5:
						s.update(keyNamed(keys[random.IntN(len(keys))]))
					default:
						s.press(keys[random.IntN(len(keys))])
					}
					s.fits(width, height)
				}
				s.settle()
			})
		})
	}
}
