package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

// fakeEngine serves fixed data, and records what it is asked to do.
type fakeEngine struct {
	snapshot  *fleet.Snapshot
	published chan *fleet.Snapshot
	details   fleet.Details
	entries   []fleet.Entry // every thread's transcript; a cursor is an index
	shells    []fleet.Shell
	ask       fleet.Confirmation
	outcome   fleet.Outcome
	refusal   error
	items     []string
	work      fleet.ItemWork
	slow      time.Duration // what an action takes

	done    []fleet.Action
	planned []spec.Spec
	started []spec.Plan
	judged  []string
	retried []fleet.Retry
	served  int // transcript entries
}

func (e *fakeEngine) Snapshot() *fleet.Snapshot { return e.snapshot }

func (e *fakeEngine) Next(ctx context.Context, _ *fleet.Snapshot) (*fleet.Snapshot, error) {
	select {
	case next := <-e.published:
		return next, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *fakeEngine) Details(string) (fleet.Details, error) { return e.details, nil }
func (e *fakeEngine) Shells(string) ([]fleet.Shell, error)  { return e.shells, nil }
func (e *fakeEngine) Jump(context.Context, string) error    { return e.refusal }

func (e *fakeEngine) Transcript(_ context.Context, q fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	at := int(q.Cursor)
	if q.Cursor == fleet.TranscriptEnd {
		at = len(e.entries)
	}
	misses := func(i int) bool { return !strings.Contains(strings.ToLower(e.entries[i].Text), q.Search) }
	for q.Backward && at > 0 && misses(at-1) {
		at--
	}
	for !q.Backward && at < len(e.entries) && misses(at) {
		at++
	}
	start, end := at, min(at+q.Limit, len(e.entries))
	if q.Backward {
		start, end = max(0, at-q.Limit), at
	}
	e.served += end - start
	return fleet.TranscriptPage{Entries: slices.Clone(e.entries[start:end]), Start: int64(start), End: int64(end)}, nil
}

func (e *fakeEngine) Confirm(fleet.Action) (fleet.Confirmation, error) { return e.ask, e.refusal }

func (e *fakeEngine) Do(_ context.Context, action fleet.Action) (fleet.Outcome, error) {
	if e.slow > 0 {
		time.Sleep(e.slow)
	}
	e.done = append(e.done, action)
	return e.outcome, nil
}

func (e *fakeEngine) PlanSweep(_ context.Context, s spec.Spec) (spec.Plan, error) {
	e.planned = append(e.planned, s)
	if strings.Contains(s.Glob, "nothing") {
		return spec.Plan{}, spec.Errorf("glob", "%q matches nothing", s.Glob)
	}
	plan := spec.Plan{Spec: s, Dir: "/home/dev/shop", Workers: []spec.Worker{{Model: s.Model, Preset: s.Preset}}}
	if !plan.NeedsItems() {
		plan.Items = e.items
	}
	return plan, nil
}

func (e *fakeEngine) ProposeItems(_ context.Context, plan spec.Plan) (spec.Plan, error) {
	plan.Items, plan.Proposal = e.items, &spec.Cost{USD: 0.02}
	return plan, nil
}

func (e *fakeEngine) StartSweep(_ context.Context, plan spec.Plan) (string, error) {
	e.started = append(e.started, plan)
	return "sw-new", nil
}

func (e *fakeEngine) SweepSpec(string) (spec.Spec, error) {
	s := spec.Default()
	s.Glob, s.Prompt, s.Rolling = "packages/*", "Count uses in {item}", true
	return s, nil
}

func (e *fakeEngine) LoadSweepSpec(path string) (spec.Spec, error) { return e.SweepSpec(path) }

func (e *fakeEngine) SaveSweepSpec(s spec.Spec, _ string) (string, error) {
	return fmt.Sprintf("sweep.toml (%s)", s.Glob), nil
}

func (e *fakeEngine) WorkerCommands(_, session string) (fleet.WorkerCommands, error) {
	return fleet.WorkerCommands{Resume: "claude --resume " + session, Fork: "claude --resume " + session + " --fork-session"}, nil
}

func (e *fakeEngine) ItemWork(string, int) (fleet.ItemWork, error) { return e.work, nil }

func (e *fakeEngine) JudgeItems(_ string, items []int, verdict fleet.Verdict) error {
	e.judged = append(e.judged, fmt.Sprint(items, verdict))
	return e.refusal
}

func (e *fakeEngine) ItemRevision(string, int) (fleet.Override, error) {
	return fleet.Override{Prompt: "Move {item}", Model: "sonnet"}, nil
}

func (e *fakeEngine) ConfirmRetry(_ string, retry fleet.Retry) (fleet.Confirmation, error) {
	return fleet.Confirmation{Needed: true, Question: "Run it again?", Notes: []string{retry.Prompt}}, nil
}

func (e *fakeEngine) RetryItems(_ context.Context, _ string, retry fleet.Retry, _ *fleet.SweepLimits) error {
	e.retried = append(e.retried, retry)
	return e.refusal
}

func (e *fakeEngine) ConfirmRemoval(string) (fleet.Confirmation, error) { return e.ask, e.refusal }
func (e *fakeEngine) RemoveSweep(context.Context, string) error         { return e.refusal }

func (e *fakeEngine) ApplySweep(context.Context, string, bool) (fleet.Applied, error) {
	return fleet.Applied{Branch: "sweep/all", Items: e.items[:2], Conflicts: []fleet.Conflict{{Item: e.items[2], Branch: "sweep/3", Files: e.items[2:3]}}}, nil
}
