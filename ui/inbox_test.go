package ui

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

func needy(project string, need fleet.Need) *fleet.Session {
	session := &fleet.Session{Status: fleet.SessionIdle, Route: fleet.RoutePlugin, Cwd: "/home/dev/" + project}
	session.ID, session.Title, session.Needs = project+"-session", "Work on "+project, []fleet.Need{need}
	session.Started, session.TreeLastActive, session.Now = noon.Add(-time.Hour), need.Since, need.Text
	if need.Blocks() {
		session.Status = fleet.SessionWaiting
	} else {
		session.TurnEnd, session.LastReply = &need, "## Summary\n\n- "+need.Text+" with `care`"
	}
	return session
}

func turnEnd(id string, kind fleet.NeedKind, text string) fleet.Need {
	return fleet.Need{ID: id, Topic: id, Kind: kind, Text: text, Since: noon.Add(-20 * time.Minute)}
}

// needySource has one session for each kind of need, the least urgent first.
func needySource() *fakeFleet {
	options := []fleet.Option{{Label: "Redis", Description: "Shared by all"}, {Label: "Memory"}, {Label: "Disk"}}
	return &fakeFleet{snapshot: &fleet.Snapshot{At: noon, Sessions: []*fleet.Session{
		needy("docs", turnEnd("i-done", fleet.NeedFinished, "Rewrote the manual")),
		needy("admin", turnEnd("i-failed", fleet.NeedFailed, "API Error: 529 Overloaded")),
		needy("api", prompting("i-ask", "", fleet.Prompt{
			Tool: "AskUserQuestion", Request: "r2", Body: "Which cache?",
			Questions: []fleet.Question{
				{Text: "Which cache?", Options: options}, {Text: "For?", Options: options, Multiple: true},
			},
		})),
		needy("shop", prompting("i-run", "", fleet.Prompt{
			Tool: "Edit", Request: "r1", Summary: strings.Repeat("deep/", 20) + "cart.ts", Body: "- old\n+ new",
		})),
	}}}
}

func TestWhatNeedsTheUserComesFirstAndIsNotCut(t *testing.T) {
	onScreen(t, 80, 24, needySource(), Options{}, func(s *screen) {
		s.shows("2 waiting on you, 1 failed, 1 finished (I)", "Inbox 4", "/cart.ts", "API Error: 529 Over")
		s.lacks("Running", "Depth")
		if text := s.text(); strings.Index(text, "docs ·") < strings.Index(text, "shop ·") {
			t.Errorf("a finished turn stands above a prompt:\n%s", text)
		}
		s.press("I")
		s.cursorOn("permission")
		s.shows("- old", "+ new", "Since ", "1 failed, 1 finished")
		s.press("I")
		s.cursorOn("Which cache?")
	})
}

func TestEachAnswerReachesItsOwnItem(t *testing.T) {
	for keys, want := range map[string][]fleet.Action{
		"5 a y":                              {fleet.ActApprove.For("i-run")},
		"5 a esc y":                          nil,
		"5 d 'use_sed' enter":                {fleet.ActDeny.For("i-run", "use sed")},
		"5 j a":                              nil,
		"5 j enter j enter 1 3 enter":        {fleet.ActAnswer.For("i-ask", "Memory", "Redis, Disk")},
		"5 j enter G 'jk_2' enter enter":     {fleet.ActAnswer.For("i-ask", "jk 2", "Redis")},
		"5 j j enter 'go' ctrl+j 'on' enter": {fleet.ActAnswer.For("i-failed", "go\non")},
		"5 j j z":                            {fleet.ActDismiss.For("i-failed")},
		"5 z":                                nil,
		"5 G k j":                            {fleet.ActDismiss.For("i-done")},
		"G enter":                            {fleet.ActDismiss.For("i-done")},
	} {
		source := needySource()
		source.ask = fleet.Plan{Ask: true, Question: "Approve?", Shown: "- old\n+ new"}
		onScreen(t, 80, 24, source, Options{}, func(s *screen) {
			s.press(keys)
			s.took(want...)
		})
	}
}

func TestAnApprovalTakesOnlyAYesGivenAfterAllOfItWasShown(t *testing.T) {
	source := needySource()
	source.ask = fleet.Plan{
		Ask: true, Question: "Approve?", Shown: "$ ls" + strings.Repeat("\n", 60) + "rm -r \x1b[8m~",
	}
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("5")
		for _, key := range []string{"a", "G", "y"} { // typed ahead
			s.update(keyNamed(key))
		}
		s.settle()
		s.press("y")
		s.took()
		s.press("G")
		s.shows("rm -r ", "[8m~")
		s.press("y")
		s.took(fleet.ActApprove.For("i-run"))
	})
}

func TestAShortApprovalOffersYesInItsFirstFrame(t *testing.T) {
	source := needySource()
	source.ask = fleet.Plan{Ask: true, Question: "Approve?", Shown: "$ ls"}
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("5 a")
		s.shows("y approve")
	})
}

func TestAKeyMeantForAPromptThatWasAnsweredElsewhereFallsOnNoOther(t *testing.T) {
	onScreen(t, 80, 24, needySource(), Options{}, func(s *screen) {
		s.press("5")
		next := needySource().snapshot
		next.Sessions[3] = needy("shop",
			prompting("i-next", "", fleet.Prompt{Tool: "Bash", Request: "r3", Body: "$ rm"}))
		s.publish(next)
		s.press("a y d enter")
		s.shows("no longer waits")
		s.took()
	})
}

func TestAMessageThatFailsKeepsItsWords(t *testing.T) {
	source := needySource()
	source.failure = errors.New("the line is down")
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("m 'look_again' enter")
		s.shows("look again", "The line is down")
		s.press("enter")
		if len(source.done) != 1 || source.done[0].Words[0] != "look again" {
			t.Errorf("took %+v", source.done)
		}
	})
}

func TestPromptsWaitForTheUIOnlyWhileItIsLookedAt(t *testing.T) {
	tmux := &fakeTmux{}
	onScreen(t, 80, 24, needySource(), Options{Tmux: tmux}, func(s *screen) {
		told := func(want ...time.Duration) {
			t.Helper()
			if !slices.Equal(s.source.attended, want) {
				t.Fatalf("the fleet was told %v, want %v", s.source.attended, want)
			}
			s.source.attended = nil
		}
		told()
		s.press("j j")
		told(looksInTmux)
		held := needySource().snapshot
		held.Sessions[3].Needs[0].Prompt.Hidden = true
		s.publish(held)
		s.wait(time.Second)
		told()
		tmux.hidden = true
		s.wait(time.Second)
		told(0)

		tmux.hidden = false
		s.send(tea.BlurMsg{})
		s.send(tea.FocusMsg{})
		told(0, looksWithFocusEvents)
	})
}

func TestOpeningAfterAWhileSumsUpWhatHappened(t *testing.T) {
	source := needySource()
	source.snapshot.Control.LastVisit = noon.Add(-time.Hour)
	source.details.Result = "The middle of a long reply."
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.shows("While you were away: 1 failed, 1 finished")
		s.press("5 G")
		s.shows("The middle of a long reply.")
		s.press("r")
		s.shows("admin · Work on admin", "Rewrote the manual")
	})
}

func TestKillOnASessionWithNoAgentsOffersWhatCanBeDone(t *testing.T) {
	source := needySource()
	source.ask = fleet.Plan{Ask: true, Question: "Halt?"}
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("G x")
		s.shows("no agent at work", "Halt the session's main thread", "End the session's process")
		s.press("H y")
		s.took(fleet.ActHalt.On(refs("docs-session")...))
	})
}

func TestConsentHasItsDetailsOneKeyAwayAndSalvageIsReadable(t *testing.T) {
	source := needySource()
	source.ask = fleet.Plan{
		Ask: true, Question: "Pause?", Consent: []string{"A hook."}, Details: []string{"PreToolUse"},
	}
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("G p")
		s.lacks("PreToolUse")
		s.press("d")
		s.shows("PreToolUse")
		s.press("esc y C")
		s.took(fleet.ActPause.On(refs("docs-session")...))
		s.shows("• found the leak")
	})
}
