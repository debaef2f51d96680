package ui

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

func (s *screen) took(want ...fleet.Action) {
	s.t.Helper()
	for i := range want {
		want[i].By = fleet.ByUI
		for j, ref := range want[i].Targets {
			if node, err := s.source.snapshot.Find(ref); err == nil {
				want[i].Targets[j] = node.Ref()
			}
		}
	}
	if !reflect.DeepEqual(s.source.done, want) {
		s.t.Fatalf("took %+v, want %+v", s.source.done, want)
	}
}

func TestConfirmationActsOnTheAgentItNamed(t *testing.T) {
	e := &fakeFleet{snapshot: fleetOf(running("alpha", "beta")...), ask: fleet.Plan{Ask: true, Question: "Kill alpha?"}}
	onScreen(t, 80, 24, e, Options{}, func(s *screen) {
		s.press("j x enter x esc")
		s.took()
		s.press("x")
		s.publish(fleetOf(running("beta")...))
		s.press("y")
		s.took(fleet.Action{Kind: fleet.ActKill, Targets: refs("alpha")})
	})
}

func TestKeysTypedAheadOfTheConfirmationAreKept(t *testing.T) {
	onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
		s.update(keyNamed("X"))
		s.update(keyNamed("y"))
		s.settle()
		s.took(fleet.Action{Kind: fleet.ActKill, Targets: refs("5e551011-shop"), Freeze: true})
	})
}

func TestQuitWaitsForTheAction(t *testing.T) {
	e := busySource()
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
	e := busySource()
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
	e := &fakeFleet{
		snapshot: fleetOf(running("alpha", "beta")...),
		outcome:  fleet.Outcome{Message: "stopping 2 agents", Stopping: refs("s1/alpha", "s1/beta")},
	}
	onScreen(t, 80, 24, e, Options{}, func(s *screen) {
		s.press("x")
		s.shows("Stopping 2 agents", "0 of 2 stopped")
		s.publish(fleetOf(append(with(fleet.Killed, running("alpha", "beta")),
			with(fleet.Stopping, running("late"))...)...))
		s.shows("2 of 3 stopped", "1 stopping")
		s.publish(fleetOf(with(fleet.Killed, running("alpha", "beta", "late"))...))
		s.shows("All 3 stopped")
	})
}

func TestActionKeys(t *testing.T) {
	const shop, docs = "5e551011-shop", "77aa0c31-docs"
	for keys, want := range map[string]fleet.Action{
		"! y":                        {Kind: fleet.ActKillAll, Freeze: true},
		"j h j X y":                  {Kind: fleet.ActKill, Targets: refs(shop), Freeze: true},
		"j p y":                      {Kind: fleet.ActPause, Targets: refs("a-research")},
		"/ 'config.md' enter p y":    {Kind: fleet.ActResume, Targets: refs("w-two")},
		"j f y":                      {Kind: fleet.ActFreeze, Targets: refs(shop)},
		"/ 'review-pages' enter f y": {Kind: fleet.ActUnfreeze, Targets: refs(docs)},
		"/ 'review-pages' enter x y": {Kind: fleet.ActKill, Targets: refs("wf_review")},
		"j u y":                      {Kind: fleet.ActUnkill, Targets: refs("a-research")},
		"j E y":                      {Kind: fleet.ActEndProcess, Targets: refs(shop)},
		"j E F y":                    {Kind: fleet.ActEndProcess, Targets: refs(shop), Force: true},
		"j b '$2.50' tab enter y": {
			Kind: fleet.ActBudget, Targets: refs("a-research"), Amount: fleet.Amount{USD: 2.5}, Then: fleet.ThenPause,
		},
		"j b down 'OFF' enter y": {
			Kind: fleet.ActBudget, Targets: refs(shop), Amount: fleet.Amount{Off: true}, Then: fleet.ThenKill,
		},
		"4 b '40' enter y": {
			Kind: fleet.ActBudget, Targets: []fleet.Ref{fleet.DayOn("")}, Amount: fleet.Amount{USD: 40.0},
			Then: fleet.ThenKill,
		},
		"S a x y":       {Kind: fleet.ActEndShells, Shells: busySource().shells[:1]},
		"w K y":         {Kind: fleet.ActKill, Targets: refs("a-wise2", "a-wise3")},
		"w j enter x y": {Kind: fleet.ActKill, Targets: refs("a-fees")},
		"j enter J x y": {Kind: fleet.ActKill, Targets: refs("a-wise")},
		"2 x y":         {Kind: fleet.ActKill, Targets: refs("sw-7f3a")},
		"2 enter p y":   {Kind: fleet.ActPause, Targets: refs("sw-7f3a")},
		"2 p y":         {Kind: fleet.ActPause, Targets: refs("sw-7f3a")},
		"2 b '25' enter y": {
			Kind: fleet.ActBudget, Targets: refs("sw-7f3a"), Amount: fleet.Amount{USD: 25.0},
		},
		"2 enter j j h x y":   {Kind: fleet.ActKill, Targets: refs("worker-40")},
		"/ 'pkg39' enter x y": {Kind: fleet.ActKill, Targets: refs("worker-39")},
	} {
		t.Run(keys, func(t *testing.T) {
			onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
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
		onScreen(t, 100, 24, busySource(), Options{}, func(s *screen) {
			s.press(keys)
			s.shows(why)
			s.took()
		})
	}
}

func TestReadOnlyHidesAndRefusesEveryAction(t *testing.T) {
	onScreen(t, 160, 50, busySource(), Options{ReadOnly: true}, func(s *screen) {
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

func TestAnOutdatedPlanIsAskedAboutAgain(t *testing.T) {
	source := busySource()
	source.failure = fleet.Outdated.With("that has changed")
	onScreen(t, 100, 30, source, Options{}, func(s *screen) {
		s.press("x")
		source.ask.Question = "Kill what it has become?"
		s.press("y")
		s.shows("That has changed", "Kill what it has become?")
		s.took()
		s.press("y")
		s.took(fleet.ActKill.On(refs("5e551011-shop")...))
	})
}

func TestTwoOldAgentsWithOneShortIDAreTwo(t *testing.T) {
	holding := func(id, name string) *fleet.Session {
		return session(id, "/home/dev/shop", id, fleet.SessionIdle, 10, 4, 0.2,
			agent("a1b2c3d", name, fleet.Running, 5, 4, 0.1, ""))
	}
	onScreen(t, 100, 30, &fakeFleet{snapshot: snapshotOf(holding("s1", "first"), holding("s2", "second"))},
		Options{}, func(s *screen) {
			s.press("j enter")
			s.shows("╭ first ")
			s.press("esc G enter")
			s.publish(snapshotOf(holding("s1", "first"), holding("s2", "second")))
			s.shows("╭ second ")
			s.press("x")
			s.took(fleet.ActKill.On(refs("s2/a1b2c3d")...))
		})
}
