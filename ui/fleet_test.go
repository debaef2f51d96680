package ui

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

func running(names ...string) []*fleet.Agent {
	var agents []*fleet.Agent
	for _, name := range names {
		agents = append(agents, agent(name, name, fleet.Running, 5, 4, 0.1, "thinking"))
	}
	return agents
}

func fleetOf(agents ...*fleet.Agent) *fleet.Snapshot {
	return snapshotOf(session("s1", "/home/dev/shop", "Audit", fleet.SessionIdle, 10, 4, 0.2, agents...))
}

func with(status fleet.Status, agents []*fleet.Agent) []*fleet.Agent {
	for _, a := range agents {
		a.Status = status
	}
	return agents
}

func (s *screen) took(want ...fleet.Action) {
	s.t.Helper()
	for i := range want {
		want[i].By = fleet.ByUI
	}
	if !reflect.DeepEqual(s.engine.done, want) {
		s.t.Fatalf("took %+v, want %+v", s.engine.done, want)
	}
}

func TestCursorStaysOnItsAgent(t *testing.T) {
	onScreen(t, 80, 24, &fakeEngine{snapshot: fleetOf(running("alpha", "beta")...)}, Options{}, func(s *screen) {
		s.press("G")
		s.publish(fleetOf(running("new1", "new2", "beta", "alpha")...))
		s.cursorOn("beta")

		s.publish(fleetOf(append(with(fleet.Completed, running("new1", "new2", "new3", "beta")), running("alpha")...)...))
		s.cursorOn("beta")
		s.shows("3 completed")

		ended := fleetOf(with(fleet.Orphaned, running("alpha", "beta"))...)
		ended.Sessions[0].Status = fleet.SessionEnded
		s.publish(snapshotOf(shopSession(), ended.Sessions[0]))
		s.cursorOn("beta")
	})
}

func TestConfirmationActsOnTheAgentItNamed(t *testing.T) {
	e := &fakeEngine{snapshot: fleetOf(running("alpha", "beta")...), ask: fleet.Confirmation{Needed: true, Question: "Kill alpha?"}}
	onScreen(t, 80, 24, e, Options{}, func(s *screen) {
		s.press("j x enter x esc")
		s.took()
		s.press("x")
		s.publish(fleetOf(running("beta")...))
		s.press("y")
		s.took(fleet.Action{Kind: fleet.ActKill, IDs: []string{"alpha"}})
	})
}

func TestKeysTypedAheadOfTheConfirmationAreKept(t *testing.T) {
	onScreen(t, 80, 24, busyEngine(), Options{}, func(s *screen) {
		s.update(keyNamed("X"))
		s.update(keyNamed("y"))
		s.settle()
		s.took(fleet.Action{Kind: fleet.ActKill, IDs: []string{"5e551011-shop"}, Freeze: true})
	})
}

func TestQuitWaitsForTheAction(t *testing.T) {
	e := busyEngine()
	e.slow = time.Second
	onScreen(t, 80, 24, e, Options{}, func(s *screen) {
		s.press("x y q")
		if slices.Contains(s.other, tea.Quit()) {
			s.t.Fatal("it quit with the kill under way")
		}
		s.wait(e.slow)
		if len(e.done) != 1 || !slices.Contains(s.other, tea.Quit()) {
			s.t.Fatalf("it took %v and sent %v", e.done, s.other)
		}
	})
}

func TestARefusalIsShownAndNothingIsDone(t *testing.T) {
	e := busyEngine()
	e.refusal = errors.New("settings.json does not parse at line 3")
	onScreen(t, 80, 24, e, Options{}, func(s *screen) {
		s.update(keyNamed("x"))
		s.update(keyNamed("y"))
		s.settle()
		s.shows("does not parse at line 3")
		s.took()
	})
}

func TestAStopIsClaimedOnlyOnceSeen(t *testing.T) {
	e := &fakeEngine{snapshot: fleetOf(running("alpha", "beta")...), outcome: fleet.Outcome{Message: "stopping 2 agents", Stopping: []string{"alpha", "beta"}}}
	onScreen(t, 80, 24, e, Options{}, func(s *screen) {
		s.press("x")
		s.shows("Stopping 2 agents", "0 of 2 stopped")
		s.publish(fleetOf(append(with(fleet.Killed, running("alpha", "beta")), with(fleet.Stopping, running("late"))...)...))
		s.shows("2 of 3 stopped", "1 stopping")
		s.publish(fleetOf(with(fleet.Killed, running("alpha", "beta", "late"))...))
		s.shows("All 3 stopped")
	})
}

func TestActionKeys(t *testing.T) {
	const shop, docs = "5e551011-shop", "77aa0c31-docs"
	ids := func(ids ...string) []string { return ids }
	for keys, want := range map[string]fleet.Action{
		"! y":                        {Kind: fleet.ActKillAll, Freeze: true},
		"j h j X y":                  {Kind: fleet.ActKill, IDs: ids(shop), Freeze: true},
		"j p y":                      {Kind: fleet.ActPause, IDs: ids("a-research")},
		"/ 'config.md' enter p y":    {Kind: fleet.ActResume, IDs: ids("w-two")},
		"j f y":                      {Kind: fleet.ActFreeze, IDs: ids(shop)},
		"/ 'review-pages' enter f y": {Kind: fleet.ActUnfreeze, IDs: ids(docs)},
		"/ 'review-pages' enter x y": {Kind: fleet.ActKill, IDs: ids("wf_review")},
		"j u y":                      {Kind: fleet.ActUnkill, IDs: ids("a-research")},
		"j E y":                      {Kind: fleet.ActEndProcess, IDs: ids(shop)},
		"j E F y":                    {Kind: fleet.ActEndProcess, IDs: ids(shop), Force: true},
		"j b '$2.50' tab enter y":    {Kind: fleet.ActBudget, IDs: ids("a-research"), USD: new(2.5), Then: fleet.ThenPause},
		"j b down 'OFF' enter y":     {Kind: fleet.ActBudget, IDs: ids(shop), Then: fleet.ThenKill},
		"4 b '40' enter y":           {Kind: fleet.ActBudget, IDs: ids(fleet.BudgetDay), USD: new(40.0), Then: fleet.ThenKill},
		"S a x y":                    {Kind: fleet.ActEndShells, Shells: busyEngine().shells[:1]},
		"w K y":                      {Kind: fleet.ActKill, IDs: ids("a-wise2", "a-wise3")},
		"w j enter x y":              {Kind: fleet.ActKill, IDs: ids("a-fees")},
		"j enter J x y":              {Kind: fleet.ActKill, IDs: ids("a-wise")},
		"2 x y":                      {Kind: fleet.ActKill, IDs: ids("sw-7f3a")},
		"2 p y":                      {Kind: fleet.ActPause, IDs: ids("sw-7f3a")},
		"2 b '25' enter y":           {Kind: fleet.ActBudget, IDs: ids("sw-7f3a"), USD: new(25.0)},
		"2 enter j j h x y":          {Kind: fleet.ActKill, IDs: ids("worker-40")},
		"/ 'pkg39' enter x y":        {Kind: fleet.ActKill, IDs: ids("worker-39")},
	} {
		t.Run(keys, func(t *testing.T) {
			onScreen(t, 80, 24, busyEngine(), Options{}, func(s *screen) {
				s.press(keys)
				s.took(want)
			})
		})
	}
}

func TestAKeyThatCannotActSaysWhy(t *testing.T) {
	for keys, why := range map[string]string{
		"a G x":           "That session has ended",
		"4 x":             "Select a session",
		"2 X":             "a sweep is stopped with x",
		"2 r":             "has not ended",
		"2 t":             "not running in a tmux pane",
		"b 'lots' enter":  "is not an amount",
		"/ 'cost>plenty'": "is not an amount",
	} {
		onScreen(t, 100, 24, busyEngine(), Options{}, func(s *screen) {
			s.press(keys)
			s.shows(why)
			s.took()
		})
	}
}

func TestReadOnlyHidesAndRefusesEveryAction(t *testing.T) {
	onScreen(t, 160, 50, busyEngine(), Options{ReadOnly: true}, func(s *screen) {
		s.lacks("x kill", "s sweep")
		s.press("?")
		s.lacks("Kill", "Sweep form")
		s.press("esc")
		for key := range strings.FieldsSeq("x X ! u p f b s E S") {
			s.press(key)
			s.shows("allows no action")
			s.press("y")
		}
		s.press("w K y esc 2 j A y R")
		s.shows("allows no action")
		s.took()
	})
}

func TestFoldSortAndFilter(t *testing.T) {
	onScreen(t, 120, 50, busyEngine(), Options{}, func(s *screen) {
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
		onScreen(t, 120, 24, busyEngine(), Options{}, func(s *screen) {
			s.press("/ '" + filter + "'")
			s.shows(fmt.Sprintf(" %d found", found))
		})
	}
}

func TestMouse(t *testing.T) {
	onScreen(t, 160, 50, busyEngine(), Options{}, func(s *screen) {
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
		onScreen(t, 80, 24, &fakeEngine{snapshot: fleetOf()}, Options{Quiet: quiet}, func(s *screen) {
			s.other = nil
			for range 2 {
				next := fleetOf()
				next.Control.Notices = []fleet.Notice{{At: ago(5), Text: "old"}, {At: ago(-1), Text: "budget\a\x1b[2J spent"}}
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
		onScreen(t, 80, 24, &fakeEngine{snapshot: snapshot}, Options{}, func(s *screen) {
			before := s.updates
			s.wait(time.Minute)
			count = s.updates - before
		})
		return count
	}
	if got := []int{redraws(snapshotOf(history()...)), redraws(fleetOf()), redraws(busyFleet())}; !reflect.DeepEqual(got, []int{0, 1, 60}) {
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
	onScreen(t, 120, 24, &fakeEngine{snapshot: snapshot}, Options{}, func(s *screen) {
		s.shows("~?  ", "$0.10+", "~$0.40", "loading history", "no price for claude-next", "Running 2 (no cap)", "running: ultracode",
			"fork of 01234567", "agents forced to haiku-5-5", "kill did not take")
	})
}
