package fleet

import (
	"fmt"
	"testing"
	"time"
)

func TestUsageKeysPeriodsInTheZoneAndWorktreesByTheirRepository(t *testing.T) {
	kathmandu := time.FixedZone("", (5*60+45)*60)
	spending := func(cwd, sweep string, at time.Time) *Session {
		session := &Session{Cwd: cwd, SweepID: sweep}
		session.Charges = []Charge{{AtMilli: at.UnixMilli(), SafeUSD: 1}}
		return session
	}
	monday := time.Date(2027, 2, 1, 0, 0, 0, 0, kathmandu)
	snapshot := Snapshot{Sweeps: []*Sweep{{ID: "sw1", Dir: "/shop"}}, Sessions: []*Session{
		spending("/shop", "", monday.Add(-time.Millisecond)),
		spending("/shop/.claude/worktrees/113", "", monday),
		spending("/state/sweeps/sw1/worktrees/1", "sw1", monday.Add(time.Hour-time.Millisecond)),
	}}
	for by, want := range map[Grouping]string{
		ByHour: "2027-01-31 23:00=1 2027-02-01 00:00=2 ", ByDay: "2027-01-31=1 2027-02-01=2 ",
		ByWeek: "2027-01-25=1 2027-02-01=2 ", ByMonth: "2027-01=1 2027-02=2 ", ByProject: "/shop=3 ",
	} {
		got := ""
		for _, row := range snapshot.Usage(UsageQuery{By: by, Zone: kathmandu}) {
			got += fmt.Sprint(row.Key, "=", row.USD, " ")
		}
		if got != want {
			t.Errorf("by %s: got %q, want %q", by, got, want)
		}
	}
}
