package relay

import (
	"os"
	"slices"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/dev/gaterig"
)

func TestTheRelayStopsParentsFirstAndEachOnce(t *testing.T) {
	r := gaterig.New(t)
	relay := newRelay(r.Store, r.Root, os.Getpid())
	for _, agent := range []string{"leaf", "other", "mid"} { // they were born too late to be named
		if answer := relay.beforeRequest(t.Context(), event{Session: "s1", Agent: agent}); answer != (pluginAnswer{}) {
			t.Fatalf("%s gets %+v", agent, answer)
		}
	}
	foreign := r.NewMark(fleet.MarkKill, "elsewhere")
	foreign.Owner.Process.PID = 1
	r.MustPlace(r.NewMark(fleet.MarkKill, "top"), foreign)
	first, _ := relay.dueStops()
	if second, _ := relay.dueStops(); !slices.Equal(first, []string{"top", "mid", "leaf"}) || len(second) > 0 {
		t.Errorf("it stops %q, then %q", first, second)
	}
}

func TestAFreezeRefusesSpawnsAndLetsAParentHearOfItsChild(t *testing.T) {
	r := gaterig.New(t)
	relay := newRelay(r.Store, r.Root, os.Getpid())
	r.MustPlace(r.NewMark(fleet.MarkKill, "top"), r.NewMark(fleet.MarkFreeze, "s1"))
	for _, test := range []struct {
		spawn   event
		refused bool
	}{{event{Run: "wf_1"}, true}, {event{}, true}, {event{Resume: "mid"}, true}, {event{Resume: "other"}, false}} {
		test.spawn.Session = "s1"
		if got := relay.beforeSpawn(t.Context(), test.spawn); (got.Refuse != "") != test.refused {
			t.Errorf("%+v gets %+v", test.spawn, got)
		}
	}
}

func TestOnlyAPersonsPromptLiftsOnlyAPersonsHalt(t *testing.T) {
	r := gaterig.New(t)
	relay := newRelay(r.Store, r.Root, os.Getpid())
	byLimit := r.NewMark(fleet.MarkHalt, "s1")
	byLimit.Orders[0].Limit = "budget day"
	r.MustPlace(r.NewMark(fleet.MarkHalt, "s1"), byLimit)
	for _, step := range []struct {
		origin string
		orders int
	}{{"task-notification", 2}, {"scheduled-trigger", 2}, {"peer", 2}, {"composer", 1}, {"composer", 1}} {
		relay.atPrompt(t.Context(), event{Session: "s1", Origin: step.origin})
		if marks := r.Marks(); len(marks) != 1 || len(marks[0].Orders) != step.orders {
			t.Errorf("after a prompt from %s the marks are %+v", step.origin, marks)
		}
	}
}
