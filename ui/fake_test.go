package ui

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

// fakeFleet serves fixed data, and records what it is asked to do.
type fakeFleet struct {
	snapshot  *fleet.Snapshot // the first
	latest    *fleet.Snapshot
	published chan *fleet.Snapshot // nil for a failure
	details   fleet.Details
	entries   []fleet.Entry // every thread's transcript; a cursor is an index
	shells    []fleet.Shell
	ask       fleet.Plan
	outcome   fleet.Outcome
	refusal   error // of Plan
	failure   error // of the next Do
	items     []string
	work      fleet.ItemWork
	slow      time.Duration // what an action takes

	done     []fleet.Action
	planned  []spec.Spec
	started  []spec.Plan
	attended []time.Duration
	served   int // transcript entries
}

func refs(ids ...string) []fleet.Ref { return fleet.ParseRefs(ids) }

// follow makes a snapshot the latest, and gives a new revision to just the sessions that differ.
func (e *fakeFleet) follow(snapshot *fleet.Snapshot) *fleet.Snapshot {
	last := cmp.Or(e.latest, &fleet.Snapshot{})
	next := *snapshot
	next.Sessions, next.Sweeps = nil, nil
	for _, session := range snapshot.Sessions {
		fresh := *session
		if old := last.Session(session.Origin, session.ID); old != nil {
			fresh.Revision = old.Revision
			if !reflect.DeepEqual(&fresh, old) {
				fresh.Revision = 0
			}
		}
		next.Sessions = append(next.Sessions, &fresh)
	}
	for _, sweep := range snapshot.Sweeps {
		next.Sweeps = append(next.Sweeps, new(*sweep))
	}
	next.Follow(last)
	e.latest = &next
	return e.latest
}

func (e *fakeFleet) Changes(ctx context.Context, since fleet.Revision) (fleet.Changes, error) {
	if e.latest == nil {
		return e.follow(e.snapshot).Since(since), nil
	}
	select {
	case next := <-e.published:
		if next == nil {
			return fleet.Changes{}, fleet.Unreachable.With("the line is down")
		}
		return e.follow(next).Since(since), nil
	case <-ctx.Done():
		return fleet.Changes{}, ctx.Err()
	}
}

func (e *fakeFleet) Details(context.Context, fleet.Ref) (fleet.Details, error) { return e.details, nil }
func (e *fakeFleet) Shells(context.Context, fleet.Ref) ([]fleet.Shell, error)  { return e.shells, nil }

func (e *fakeFleet) Salvage(context.Context, fleet.Ref) (string, error) {
	return "# Salvage\n\n- found **the leak**\n", nil
}

func (e *fakeFleet) Usage(_ context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	tally := fleet.NewTally(query)
	for node := range e.latest.Nodes() {
		if node.Thread() == nil {
			continue
		}
		session := node.Session
		spender := fleet.Spender{
			Origin: session.Origin, SessionID: session.ID, Project: session.Cwd, Name: session.Title,
		}
		if node.Agent != nil {
			spender.AgentID = node.Agent.ID
			spender.AgentType = node.Agent.Type
			if query.By == fleet.ByThread {
				spender.Name = node.Agent.Description
			}
		}
		for _, charge := range node.Thread().Charges {
			tally.Add(&spender, &charge)
		}
	}
	return tally.Usage(), nil
}

// Search gives one hit on each page.
func (e *fakeFleet) Search(_ context.Context, query fleet.SearchQuery) (page fleet.SearchPage, _ error) {
	from, _ := strconv.Atoi(query.After)
	for i := from; i < len(e.entries); i++ {
		if entry := e.entries[i]; strings.Contains(strings.ToLower(entry.Text), strings.ToLower(query.Text)) {
			session := e.snapshot.Sessions[0]
			page.Next = strconv.Itoa(i + 1)
			page.Hits = []fleet.Hit{{
				Thread: session.Ref(), SessionID: session.ID, Folder: session.Cwd, At: entry.At, Kind: entry.Kind,
				Tool: entry.Tool, Text: entry.Text, Entry: page.Next, Place: fleet.Place{File: "it", Offset: int64(i)},
			}}
			break
		}
	}
	return page, nil
}

func (e *fakeFleet) Attend(_ context.Context, longer time.Duration) error {
	e.attended = append(e.attended, longer)
	return nil
}

func (e *fakeFleet) ItemWork(context.Context, fleet.Ref, int) (fleet.ItemWork, error) {
	return e.work, nil
}

func (e *fakeFleet) Transcript(_ context.Context, q fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	at := int(q.Cursor + q.From.Offset)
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

func (e *fakeFleet) Plan(_ context.Context, action fleet.Action) (fleet.Plan, error) {
	plan := e.ask
	switch action.Kind {
	case fleet.ActJump, fleet.ActJudge, fleet.ActDismiss, fleet.ActAnswer, fleet.ActDeny, fleet.ActSay:
		plan = fleet.Plan{}
	case fleet.ActRetry:
		plan = fleet.Plan{Ask: true, Question: "Run it again?", Notes: []string{action.Retry.Prompt}}
	case fleet.ActApply:
		plan = fleet.Plan{Ask: true, Question: "Gather the changes?"}
	}
	plan.Action = action
	return plan, e.refusal
}

func (e *fakeFleet) Do(_ context.Context, plan fleet.Plan) (fleet.Outcome, error) {
	if e.slow > 0 {
		time.Sleep(e.slow)
	}
	if failure := e.failure; failure != nil {
		e.failure = nil
		return fleet.Outcome{}, failure
	}
	e.done = append(e.done, plan.Action)
	if plan.Action.Kind != fleet.ActApply {
		return e.outcome, nil
	}
	items := packages()
	conflict := fleet.Conflict{Item: items[2], Branch: "sweep/3", Files: items[2:3]}
	return fleet.Outcome{
		Applied: &fleet.Applied{Branch: "sweep/all", Items: items[:2], Conflicts: []fleet.Conflict{conflict}},
	}, nil
}

func (e *fakeFleet) PlanSweep(_ context.Context, s spec.Spec) (spec.Plan, error) {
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

func (e *fakeFleet) ProposeItems(_ context.Context, plan spec.Plan) (spec.Plan, error) {
	plan.Items, plan.Proposal = e.items, &spec.Cost{USD: 0.02}
	return plan, nil
}

func (e *fakeFleet) StartSweep(_ context.Context, plan spec.Plan) (fleet.Ref, error) {
	e.started = append(e.started, plan)
	return fleet.Ref{ID: "sw-new"}, e.refusal
}

func (e *fakeFleet) SweepSpec(context.Context, fleet.Ref) (spec.Spec, error) {
	s := spec.Default()
	s.Glob, s.Prompt, s.Rolling = "packages/*", "Count uses in {item}", true
	return s, nil
}

func (e *fakeFleet) LoadSpec(ctx context.Context, _ string) (spec.Spec, error) {
	return e.SweepSpec(ctx, fleet.Ref{})
}

func (e *fakeFleet) SaveSpec(_ context.Context, s spec.Spec, _ string) (string, error) {
	return fmt.Sprintf("sweep.toml (%s)", s.Glob), nil
}
