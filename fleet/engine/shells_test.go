package engine

import (
	"testing"

	"fleettop/fleet"
)

func TestAProcessWithNoParentIsAnAgentsOnlyIfItsCallCouldLeaveIt(t *testing.T) {
	for _, test := range []struct {
		call, running string
		want          bool
	}{
		{"sleep 100", "sleep 100", true},
		{"nohup sleep 100 >/dev/null 2>&1 &", "sleep 100", true},
		{"nohup sleep 100 &", "sleep 10", false},
		{"sleep 10 &", "sleep 100", false},
		{"make 2>&1 && sleep 100", "sleep 100", false},
	} {
		if got := couldLeave(fleet.Entry{Summary: test.call}, test.running); got != test.want {
			t.Errorf("%q leaves %q: %v", test.call, test.running, got)
		}
	}
}
