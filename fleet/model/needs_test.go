package model_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/fixture"
)

func TestASessionAtRestSaysHowItsTurnEnded(t *testing.T) {
	for reply, want := range map[string]string{
		"I have looked. Shall it be **A** or B?":     "question: Shall it be A or B?",
		"Which one?\n\n1. Redis\n2. Memory":          "question: Which one? 1. Redis 2. Memory",
		"## Why did it fail?\n\nThe cart was empty.": "finished: Why did it fail? The cart was empty.",
	} {
		s := newScene(t)
		s.Prompt("Fix the cart.").Say(reply)
		s.Register(os.Getpid(), "idle")
		items := s.snapshot().Inbox()
		if len(items) != 1 || fmt.Sprint(items[0].Kind, ": ", items[0].Text) != want {
			t.Fatalf("%q gives %+v, want %s", reply, items, want)
		}
		s.evidence.Seen = []string{items[0].ID}
		if left := s.snapshot().Inbox(); len(left) != 0 {
			t.Errorf("once seen, there is still %+v", left)
		}
		if s.Prompt("Again.").Say(reply); len(s.snapshot().Inbox()) != 1 {
			t.Error("the next turn's end counts as seen")
		}
	}
}

func TestAPromptThatWasAnsweredDoesNotComeBackWithAnother(t *testing.T) {
	s := newScene(t)
	for _, id := range []string{"first", "second"} {
		s.Now = s.Now.Add(time.Minute)
		s.Spawn(id, "Check the "+id).Call("Bash", "command", "make")
		s.evidence.Prompts = append(s.evidence.Prompts, fleet.Prompt{Thread: id, Tool: "Bash", At: s.Now})
	}
	s.Register(os.Getpid(), "waiting")
	s.expect("first=running second=waiting", 2)
}

func TestATurnHasNotFinishedWhileItsAgentWorks(t *testing.T) {
	s := newScene(t)
	s.Spawn("a", "Check the cart.").Call("Bash", "command", "make")
	s.Say("Started.")
	s.Register(os.Getpid(), "idle")
	if items := s.snapshot().Inbox(); len(items) != 0 {
		t.Errorf("the inbox has %+v", items)
	}
}

func TestAnAgentThatWasCutOffOrNeverWroteIsNotCompleted(t *testing.T) {
	s := newScene(t)
	s.Spawn("cut", "Check the cart.").Run("make")
	s.Prompt("<task-notification>\n<task-id>cut</task-id>\n<status>completed</status>\n" +
		"<summary>Agent \"cart\" stopped at its 2-turn limit</summary>\n</task-notification>")
	if err := os.Remove(s.Spawn("mute", "Check the tax.").Path); err != nil {
		t.Fatal(err)
	}
	s.unregister()
	var got []string
	for _, agent := range s.session().Agents {
		got = append(got, fleet.Node{Session: s.session(), Agent: agent}.Status())
	}
	if !slices.Equal(got, []string{"cut off", "orphaned"}) {
		t.Errorf("got %v", got)
	}
}

func TestACommandThatKeepsFailingIsALoopHoweverItIsDressed(t *testing.T) {
	fail := func(thread *fixture.Thread, command string) {
		thread.Call("Bash", "command", command).Result("Exit code 2\nno database", true)
	}
	for name, test := range map[string]struct {
		step func(*fixture.Thread, int)
		loop bool
	}{
		"a flag":        {func(th *fixture.Thread, n int) { fail(th, fmt.Sprint("make db WAIT=", n)) }, true},
		"calls between": {func(th *fixture.Thread, n int) { fail(th.Run(fmt.Sprint("cat log", n)), "make db") }, true},
		"it passes": {func(th *fixture.Thread, n int) {
			fail(th.Run(fmt.Sprint("cat log", n)), "make db")
			th.Run("make db")
		}, false},
	} {
		s := newScene(t)
		for n := range 8 {
			test.step(s.Thread, n)
		}
		isLoop := func(w fleet.Warning) bool { return w.Kind == fleet.WarnLoop }
		if got := slices.ContainsFunc(s.session().Warnings, isLoop); got != test.loop {
			t.Errorf("%s: a loop: %v", name, got)
		}
	}
}

func TestATitleIsWhatTheUserMeant(t *testing.T) {
	for _, prompts := range [][]string{
		{"<command-name>/model</command-name>", "<local-command-stdout>Set</local-command-stdout>", "Fix the cart."},
		{"<ide_opened_file>cart.js is open.</ide_opened_file>Fix the cart."},
	} {
		s := newScene(t)
		s.unregister()
		if err := os.Remove(s.Path); err != nil {
			t.Fatal(err)
		}
		for _, prompt := range prompts {
			s.Prompt(prompt)
		}
		if s.Say("Done."); s.session().Title != "Fix the cart." {
			t.Errorf("%q gives the title %q", prompts, s.session().Title)
		}
	}
}
