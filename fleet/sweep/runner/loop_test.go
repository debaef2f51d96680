package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/xdg"
)

// rig runs a sweep's loop on a fake clock, with a function in place of each worker's process.
type rig struct {
	t        *testing.T
	loop     *loop
	requests chan sweep.Request
	began    time.Time
	work     func(item string, run int) step

	mu     sync.Mutex
	starts []string // as "a@0s"
	runs   map[string]int
}

// step is what one run of a worker does.
type step struct {
	takes  time.Duration
	usd    float64
	ending worker.Ending
}

func answers(takes time.Duration) step { return step{takes: takes, ending: worker.Answered} }

func withSweep(t *testing.T, items string, change func(*spec.Spec), story func(*rig)) {
	s := spec.Default()
	s.Items, s.Prompt, s.Wave, s.Budget = strings.Fields(items), "{item}", 2, 0
	change(&s)
	dir := t.TempDir()
	folder := sweep.NewStore(dir).Folder("sw01")
	plan := spec.Plan{Spec: s, Dir: dir, Root: dir, Items: s.Items, Workers: []spec.Worker{readOnlyWorker("haiku")}}
	testenv.Check(t, journal.Create(folder.JournalPath(), "sw01", plan))
	synctest.Test(t, func(t *testing.T) {
		writer, err := journal.OpenWriter(folder.JournalPath())
		testenv.Check(t, err)
		defer writer.Close()
		costs, err := NewCostReader(xdg.Dirs{Config: dir, State: dir})
		testenv.Check(t, err)
		r := &rig{t: t, requests: make(chan sweep.Request), began: time.Now(), runs: map[string]int{}}
		r.loop = newLoop(&runner{folder: folder, plan: plan, journal: writer, costs: costs, runWorker: r.runWorker})
		story(r)
	})
}

func (r *rig) runWorker(ctx context.Context, request worker.Request) worker.Outcome {
	item := request.Title
	r.mu.Lock()
	r.runs[item]++
	does := r.work(item, r.runs[item])
	r.starts = append(r.starts, fmt.Sprint(item, "@", time.Since(r.began)))
	r.mu.Unlock()
	if err := request.Started(0); err != nil {
		r.t.Error(err)
	}
	select {
	case <-ctx.Done():
		return worker.Outcome{Ending: worker.Unfinished, Error: "cut short"}
	case <-time.After(does.takes):
	}
	if request.BudgetUSD > 0 && does.usd > request.BudgetUSD+fleet.RoundingUSD {
		does = step{usd: request.BudgetUSD, ending: worker.OutOfMoney}
	}
	cost := spec.Cost{ID: request.SessionID, USD: does.usd, SafeUSD: does.usd}
	index := slices.Index(r.loop.plan.Items, item)
	if err := r.loop.journal.Append(journal.Event{Type: journal.Spent, Job: index, Session: cost}); err != nil {
		r.t.Error(err)
	}
	return worker.Outcome{Ending: does.ending, Result: journal.Result(`"done"`), Error: "it went wrong"}
}

func (r *rig) at(after time.Duration, kind fleet.ActionKind) {
	time.AfterFunc(after, func() { r.requests <- sweep.Request{Kind: kind} })
}

// expect runs the loop to its end. It checks when each run began, unless starts is empty, and the statuses.
func (r *rig) expect(starts, statuses string) {
	r.t.Helper()
	r.loop.resume(sweep.Request{Kind: fleet.ActResume}, r.loop.plan.Spec.Wave)
	r.loop.run(r.t.Context(), r.requests)
	slices.Sort(r.starts)
	if got := strings.Join(r.starts, " "); got != starts && starts != "" {
		r.t.Errorf("the runs began as %s, want %s", got, starts)
	}
	got := string(r.loop.status) + ":"
	for index := range r.loop.plan.Items {
		job := r.loop.journal.Job(index)
		got += " " + map[bool]string{true: string(job.Status), false: "open"}[job.Ended()]
	}
	if got != statuses {
		r.t.Errorf("it ended as %s, want %s", got, statuses)
	}
}

func slowFirstItem(item string, _ int) step {
	if item == "a" {
		return answers(9 * time.Second)
	}
	return answers(2 * time.Second)
}

func TestAWaveWaitsForItsSlowestItemUnlessItRolls(t *testing.T) {
	for rolling, starts := range map[bool]string{false: "a@0s b@0s c@9s d@9s", true: "a@0s b@0s c@2s d@4s"} {
		withSweep(t, "a b c d", func(s *spec.Spec) { s.Rolling = rolling }, func(r *rig) {
			r.work = slowFirstItem
			r.expect(starts, "completed: succeeded succeeded succeeded succeeded")
		})
	}
}

func TestAPassingFaultIsRetriedSoOftenAndARefusalNever(t *testing.T) {
	withSweep(t, "heals stays refused fine", func(s *spec.Spec) { s.Wave, s.Retries = 4, 2 }, func(r *rig) {
		r.work = func(item string, run int) step {
			switch {
			case item == "stays", item == "heals" && run == 1:
				return step{ending: worker.Passing}
			case item == "refused":
				return step{ending: worker.Refused}
			}
			return answers(time.Second)
		}
		r.expect("", "completed: succeeded failed failed succeeded")
		if want := map[string]int{"heals": 2, "stays": 3, "refused": 1, "fine": 1}; !maps.Equal(r.runs, want) {
			r.t.Errorf("they ran %v times", r.runs)
		}
	})
}

func TestAnItemThatTimesOutFailsAlone(t *testing.T) {
	withSweep(t, "a b c", func(s *spec.Spec) { s.Timeout = 5 * time.Second }, func(r *rig) {
		r.work = slowFirstItem
		r.expect("a@0s b@0s c@5s", "completed: failed succeeded succeeded")
	})
}

func TestAPauseLetsWorkersFinishAndStartsNone(t *testing.T) {
	rolling := func(s *spec.Spec) { s.Rolling = true }
	withSweep(t, "a b c", rolling, func(r *rig) {
		r.work = slowFirstItem
		r.at(time.Second, fleet.ActPause)
		r.expect("a@0s b@0s", "paused: succeeded succeeded open")
	})
	withSweep(t, "a b c", rolling, func(r *rig) {
		r.work = slowFirstItem
		r.at(time.Second, fleet.ActPause)
		r.at(6*time.Second, fleet.ActResume)
		r.expect("a@0s b@0s c@6s", "completed: succeeded succeeded succeeded")
	})
}

func TestAStopCutsWorkersShortAndFailsNoItem(t *testing.T) {
	withSweep(t, "a b c", func(*spec.Spec) {}, func(r *rig) {
		r.work = slowFirstItem
		r.at(3*time.Second, fleet.ActKill)
		r.expect("a@0s b@0s", "stopped: open succeeded open")
		if took := time.Since(r.began); took != 3*time.Second {
			r.t.Errorf("it ended after %v", took)
		}
	})
}

func TestWorkersThatKeepToTheirSharesKeepToTheBudget(t *testing.T) {
	withSweep(t, "a b c d e f", func(s *spec.Spec) { s.Budget = 4 }, func(r *rig) {
		r.work = func(string, int) step { return step{takes: time.Second, usd: 1, ending: worker.Answered} }
		r.expect("", "over_budget: succeeded succeeded succeeded succeeded open open")
	})
}

func TestALowerBudgetTakesBackTheShares(t *testing.T) {
	for budget, want := range map[float64][2]string{
		0.5: {"a@0s b@0s", "over_budget: open succeeded"},
		5:   {"a@0s a@3s b@0s", "completed: succeeded succeeded"},
		50:  {"a@0s b@0s", "completed: succeeded succeeded"},
	} {
		withSweep(t, "a b", func(s *spec.Spec) { s.Budget = 10 }, func(r *rig) {
			r.work = func(item string, run int) step {
				does := slowFirstItem(item, run)
				does.usd = 1
				return does
			}
			lower := sweep.Request{Kind: fleet.ActBudget, Limits: &fleet.SweepLimits{Budget: budget}}
			time.AfterFunc(3*time.Second, func() { r.requests <- lower })
			r.expect(want[0], want[1])
		})
	}
}

func TestAPilotPausesTheSweepOrIfMostOfItFailsStopsIt(t *testing.T) {
	for ending, statuses := range map[worker.Ending]string{
		worker.Answered:   "paused: succeeded open open",
		worker.OutOfTurns: "stopped: failed open open",
	} {
		withSweep(t, "a b c", func(s *spec.Spec) { s.Pilot = 1 }, func(r *rig) {
			r.work = func(string, int) step { return step{ending: ending} }
			r.expect("a@0s", statuses)
		})
	}
}

func TestASpentQuotaStopsTheSweepOrIsWaitedFor(t *testing.T) {
	work := func(_ string, run int) step {
		if run == 1 {
			return step{ending: worker.OutOfQuota}
		}
		return answers(0)
	}
	withSweep(t, "a", func(*spec.Spec) {}, func(r *rig) {
		r.work = work
		r.expect("a@0s", "stopped: open")
	})
	withSweep(t, "a", func(s *spec.Spec) { s.WaitForQuota = true }, func(r *rig) {
		r.work = work
		r.expect("a@0s a@1m0s", "completed: succeeded")
	})
}
