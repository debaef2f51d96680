package inspect

import (
	"regexp"
	"strings"
	"testing"

	"fleettop/fleet"
)

func TestWorkersAreListedUnderTheirSweep(t *testing.T) {
	session := func(title, sweep string) *fleet.Session {
		return &fleet.Session{Thread: fleet.Thread{ID: title}, Title: title, SweepID: sweep, Status: fleet.SessionEnded}
	}
	snapshot := &fleet.Snapshot{
		Sessions: []*fleet.Session{session("cart", "sw1"), session("mine", ""), session("tax", "sw1")},
		Sweeps: []*fleet.Sweep{
			{ID: "sw1", Name: "audit", Items: make([]fleet.SweepItem, 3), Succeeded: 1, Failed: 1},
		},
	}
	chosen, _ := Choose(snapshot, nil, true)
	var out strings.Builder
	err := printTree(&out, snapshot, chosen)
	want := regexp.MustCompile(
		`\nsw1 +sweep audit .*2/3 done, 1 failed\ncart +├ cart.*\ntax +└ tax.*\nmine .*\n +3 sessions`)
	if err != nil || !want.MatchString(out.String()) {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
