package control

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/atomicfile"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

// rig is a store, and a session "s1" that this process runs.
type rig struct {
	Store
	t               testing.TB
	root, configDir string
	host            fleet.Owner
}

func newRig(t testing.TB) rig {
	dir := t.TempDir()
	self, err := proc.Of(os.Getpid())
	testenv.Check(t, err)
	r := rig{Store: Open(dir + "/state"), t: t, root: dir + "/claude", configDir: dir + "/config"}
	r.host = fleet.Owner{Session: "s1", Transcript: r.root + "/projects/p/s1.jsonl", Process: self}
	r.write(r.host.Transcript, "")
	return r
}

func (r rig) write(path, content string) {
	testenv.Check(r.t, atomicfile.WriteVolatile(path, []byte(content), 0o644))
}

func (r rig) mark(kind fleet.MarkKind, target string) Mark {
	return Mark{
		Kind: kind, Target: target, Owner: r.host, Stop: []string{target}, Orders: []Order{{Reason: "Because."}},
	}
}

func (r rig) place(marks ...Mark) { testenv.Check(r.t, r.Place(marks...)) }

func TestOpensVersionOne(t *testing.T) {
	state := Open("testdata/version1").Reader(t.TempDir()).Read()
	var got []string
	for _, mark := range state.Marks {
		_, all := mark.KillsAll()
		got = append(got, fmt.Sprint(mark.name(), " ", mark.Stop, mark.Reason(), all, mark.At.Minute(),
			mark.Owner.Process.Start))
	}
	want := []string{"freeze,s1,pid=41 []It is spent.true 552775", "kill,a1,a0 [a1 a2]The user killed it.false 552775"}
	if !slices.Equal(got, want) || len(state.Damaged) > 0 {
		t.Errorf("marks are %q, damaged %v", got, state.Damaged)
	}
	budget := state.Budgets[0]
	if budget.USD != 2.5 || budget.Then != fleet.ThenKill || budget.Owner.Process.PID != 41 {
		t.Errorf("the budget is %+v", budget)
	}
	if entry := state.Log[0]; entry.By != "cli" || entry.Outcome != "stopping 2 running agents" {
		t.Errorf("the log has %+v", entry)
	}
}

func TestAMarkGoesWithItsLastOrder(t *testing.T) {
	r := newRig(t)
	byBudget := r.mark(fleet.MarkFreeze, "s1")
	byBudget.Orders[0].Limit = "budget s1"
	r.place(r.mark(fleet.MarkFreeze, "s1"), byBudget, byBudget)
	for _, limit := range []string{"budget s1", ""} {
		if marks := r.Marks(); len(marks) != 1 || !r.Has(ArmedFlag) {
			t.Fatalf("before lifting %q the marks are %+v", limit, marks)
		}
		testenv.Check(t, r.Lift(func(_ Mark, order Order) bool { return order.Limit == limit }))
	}
	if marks := r.Marks(); len(marks) > 0 || r.Has(ArmedFlag) {
		t.Errorf("the marks are %+v, or the hook is still armed", marks)
	}
}

func TestMarksOfLongGoneSessionsAreClearedAway(t *testing.T) {
	r := newRig(t)
	long := time.Now().Add(-2 * longGone)
	dead := r.host.Process
	dead.Start = "Thu Aug 27 13:27:17 2026"
	stale := r.root + "/projects/p/stale.jsonl"
	r.write(stale, "")
	testenv.Check(t, os.Chtimes(stale, long, long))
	for target, owner := range map[string]fleet.Owner{
		"gone":    {Session: "stale", Transcript: stale, Process: dead},
		"deleted": {Session: "deleted", Transcript: r.root + "/nowhere"},
		"idle":    {Session: "stale", Transcript: stale, Process: r.host.Process},
		"resumed": {Session: "s1", Transcript: r.host.Transcript, Process: dead},
	} {
		mark := r.mark(fleet.MarkKill, target)
		mark.Owner, mark.Renewed = owner, long
		testenv.Check(t, record.Write(r.Path(MarksDir, mark.name()), mark))
		testenv.Check(t, record.Write(r.Path(budgetsDir, target), fleet.Budget{Target: target, Owner: owner, At: long}))
	}
	testenv.Check(t, record.Write(r.Path(budgetsDir, "day"), fleet.Budget{Target: fleet.BudgetDay, At: long}))
	testenv.Check(t, r.Tidy())
	var kept []string
	for _, mark := range r.Marks() {
		kept = append(kept, mark.Target)
	}
	budgets := slices.Sorted(slices.Values(record.Names(r.Path(budgetsDir))))
	if !slices.Equal(kept, []string{"idle", "resumed"}) || !slices.Equal(budgets, []string{"day", "idle", "resumed"}) {
		t.Errorf("kept the marks %v and the budgets %v", kept, budgets)
	}
}

func TestATypoKeepsTheLastGoodRules(t *testing.T) {
	r := newRig(t)
	adopt := func(text string) State {
		r.write(r.configDir+"/config.toml", text)
		testenv.Check(t, r.AdoptConfig(r.configDir))
		return r.Reader(r.configDir).Read()
	}
	adopt("[[rule]]\nsession_usd = 5")
	state := adopt("[[rule]]\nsesion_usd = 9")
	if state.ConfigFault == nil || *state.Config.Rules[0].SessionUSD != 5 || !r.Guarded() || state.ConfigIsNew {
		t.Errorf("after a typo the state is %+v", state)
	}
	if state := adopt("# no rules"); state.ConfigFault != nil || r.Guarded() || r.Has(ArmedFlag) {
		t.Errorf("with no rules the state is %+v", state)
	}
}

func TestQuotaIsTheLatestWindowAndNeverAnOldOne(t *testing.T) {
	var reports []Report
	for _, windows := range []string{
		`{"kind":"five_hour","percentUsed":95,"resetsAt":"2027-01-02T09:00:00Z"},{"kind":"seven_day",` +
			`"percentUsed":11,"resetsAt":"2027-01-05T00:00:00Z"}`,
		`{"kind":"five_hour"},{"kind":"seven_day","percentUsed":10,"resetsAt":"2027-01-05T00:00:00Z"}`,
	} {
		report, err := record.Decode[Report]([]byte(`{"version":1,"data":{"quota":[` + windows + `]}}`))
		testenv.Check(t, err)
		reports = append(reports, report)
	}
	if got := quota(reports, time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC)); len(got) != 1 || got[0].PercentUsed != 11 {
		t.Errorf("the quota is %+v", got)
	}
}
