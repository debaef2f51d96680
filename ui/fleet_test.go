package ui

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

func running(names ...string) []*branch {
	var agents []*branch
	for _, name := range names {
		agents = append(agents, agent(name, name, fleet.Running, 5, 4, 0.1, "thinking"))
	}
	return agents
}

func fleetOf(agents ...*branch) *fleet.Snapshot {
	return snapshotOf(session("s1", "/home/dev/shop", "Audit", fleet.SessionIdle, 10, 4, 0.2, agents...))
}

func with(status fleet.Status, agents []*branch) []*branch {
	for _, a := range agents {
		a.Status = status
	}
	return agents
}

func TestCursorStaysOnItsAgent(t *testing.T) {
	onScreen(t, 80, 24, &fakeFleet{snapshot: fleetOf(running("alpha", "beta")...)}, Options{}, func(s *screen) {
		s.press("G")
		s.publish(fleetOf(running("new1", "new2", "beta", "alpha")...))
		s.cursorOn("beta")

		s.publish(fleetOf(append(with(fleet.Completed, running("new1", "new2", "new3", "beta")),
			running("alpha")...)...))
		s.cursorOn("beta")
		s.shows("3 completed")

		ended := fleetOf(with(fleet.Orphaned, running("alpha", "beta"))...)
		ended.Sessions[0].Status = fleet.SessionEnded
		s.publish(snapshotOf(shopSession(), ended.Sessions[0]))
		s.cursorOn("beta")
	})
}

func TestFoldSortAndFilter(t *testing.T) {
	onScreen(t, 120, 50, busySource(), Options{}, func(s *screen) {
		s.press("j h")
		s.lacks("Wise API limits")
		s.press("j l")
		s.shows("read provider 14")
		s.press("/ 'wise_rate' enter")
		s.cursorOn("Wise rate limits")
		s.lacks("Stripe", "Review every page")
		s.press("esc")
		s.cursorOn("Wise rate limits")
		s.shows("Stripe")

		s.press("/ 'project:billing' enter")
		s.shows("Nothing listed matches")
		s.press("a")
		s.cursorOn("billing · Fix bug 102")
		s.press("o")
		s.cursorOn("billing · Fix bug 114")
	})
}

func TestFilterWords(t *testing.T) {
	for filter, found := range map[string]int{
		"model:sonnet": 1, "status:failed,waiting_project:shop_-type:session": 2, "warning:dup_type:subagent": 3,
		"cost>1": 2, "type:workflow": 4, "id:a-wise": 3, "a-research": 1, "WISE_-api": 1, "cost<$0.01_type:session": 40,
	} {
		onScreen(t, 120, 24, busySource(), Options{}, func(s *screen) {
			s.press("/ '" + filter + "'")
			s.shows(fmt.Sprintf(" %d found", found))
		})
	}
}

func TestMouse(t *testing.T) {
	onScreen(t, 160, 50, busySource(), Options{}, func(s *screen) {
		click := func(text string, offset int) {
			for y, line := range strings.Split(s.text(), "\n") {
				if before, _, found := strings.Cut(line, text); found {
					s.send(tea.MouseClickMsg{X: len([]rune(before)) + offset, Y: y, Button: tea.MouseLeft})
					return
				}
			}
		}
		click("Stripe payouts", 2)
		s.cursorOn("Stripe payouts")
		s.send(tea.MouseWheelMsg{Button: tea.MouseWheelUp})
		s.cursorOn("Wise rate limits")
		click("research providers", -2)
		s.lacks("Stripe payouts")
		click("Sweeps", 0)
		click("✗ ✓", 0)
		s.shows("packages/pkg07 ─")
	})
}

func TestNoticesReachTheTerminalOnce(t *testing.T) {
	for _, quiet := range []bool{false, true} {
		onScreen(t, 80, 24, &fakeFleet{snapshot: fleetOf()}, Options{Quiet: quiet}, func(s *screen) {
			s.other = nil
			for range 2 {
				next := fleetOf()
				next.Control.Notices = []fleet.Notice{
					{At: ago(5), Text: "old"}, {At: ago(-1), Text: "budget\a\x1b[2J spent"},
				}
				s.publish(next)
			}
			s.shows("spent")
			want := []tea.Msg{tea.RawMsg{Msg: "\x1b]9;fleettop: budget\ufffd\ufffd[2J spent\a\a"}}
			if quiet {
				want = nil
			}
			if !reflect.DeepEqual(s.other, want) {
				s.t.Fatalf("sent %q, want %q", s.other, want)
			}
		})
	}
}

func TestRedrawsFollowWhatWouldChange(t *testing.T) {
	redraws := func(snapshot *fleet.Snapshot) (count int) {
		onScreen(t, 80, 24, &fakeFleet{snapshot: snapshot}, Options{}, func(s *screen) {
			before := s.updates
			s.wait(time.Minute)
			count = s.updates - before
		})
		return count
	}
	got := []int{redraws(snapshotOf(history()...)), redraws(fleetOf()), redraws(busyFleet())}
	if !reflect.DeepEqual(got, []int{0, 1, 60}) {
		t.Errorf("redraws in a minute with nothing live, an idle session and a busy fleet: %v", got)
	}
}

func TestUnknownAndUnfinishedFiguresAreMarked(t *testing.T) {
	agents := running("unpriced", "unfinished")
	agents[0].Tree = fleet.Spend{Unpriced: true}
	agents[1].Tree.AtLeast, agents[1].KillIgnored = true, true
	snapshot := fleetOf(agents...)
	snapshot.Loading, snapshot.Unpriced = true, []string{"claude-next"}
	first := snapshot.Sessions[0]
	first.Loading, first.ForkedFrom, first.Caps.Concurrency = true, "0123456789", fleet.Cap{Source: "ultracode"}
	first.Caps.AgentModel = fleet.ModelOverride{Model: haiku, Forced: true}
	onScreen(t, 120, 24, &fakeFleet{snapshot: snapshot}, Options{}, func(s *screen) {
		s.shows("~?  ", "$0.10+", "~$0.40", "loading history", "no price for claude-next", "Running 2 (no cap)",
			"running: ultracode",
			"fork of 01234567", "agents forced to haiku-5-5", "kill did not take")
	})
}

func TestAFailureDoesNotEndWatching(t *testing.T) {
	onScreen(t, 100, 24, &fakeFleet{snapshot: fleetOf(running("alpha")...)}, Options{}, func(s *screen) {
		for range 2 {
			s.publish(nil)
			s.shows("not up to date", "the line is down", "alpha")
			s.wait(retryAfter)
		}
		s.publish(fleetOf(running("beta")...))
		s.shows("beta")
		s.lacks("not up to date")
	})
}
