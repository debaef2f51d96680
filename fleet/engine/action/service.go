// Package action plans and takes every action on this machine, through one gate.
package action

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/proc"
)

// Fleet is what a Service acts on.
type Fleet interface {
	Snapshot() *fleet.Snapshot
	// ReadNow reads a scope by itself, for an action that cannot wait until the fleet is loaded.
	ReadNow(ctx context.Context, scope local.Scope) (*fleet.Snapshot, error)
	// FollowStops has it log, beside an entry, how some stops turn out.
	FollowStops(entry fleet.LogEntry, stopping []fleet.Ref)
	Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error)
	Refresh()
}

// Service plans and takes every action. It is safe for several goroutines.
type Service struct {
	opts     local.Options
	fleet    Fleet
	reviewed reviewedSweep
}

// NewService returns the service for a fleet on this machine.
func NewService(opts local.Options, on Fleet) *Service { return &Service{opts: opts, fleet: on} }

// The refusals of permit.
var (
	ErrReadOnly = fleet.Forbidden.With("fleettop was started with --read-only, which allows no action")
	ErrByAgent  = fleet.Forbidden.With("this runs inside an agent's tool call, and an agent may not lift a mark " +
		"or raise a limit; the user can, from a terminal of their own")
	ErrNotTheUser = fleet.Forbidden.With("this runs inside an agent's tool call, and an agent may not approve, " +
		"answer or speak for the user; they can, from a terminal of their own")
)

// permit is the one gate that every action passes, both when it is planned and when it is taken.
func (s *Service) permit(kind fleet.ActionKind, steps []step) error {
	loosens := kind == fleet.ActUninstallHooks || slices.ContainsFunc(steps, func(s step) bool { return s.loosens })
	switch {
	case s.opts.ReadOnly && kind != fleet.ActJump:
		return ErrReadOnly
	case (kind.SpeaksForTheUser() || kind == fleet.ActDismiss) && (s.opts.ByAgent || s.underASession()):
		return ErrNotTheUser
	case s.opts.ByAgent && loosens:
		return ErrByAgent
	}
	return nil
}

// Permit is the part of that gate which needs no plan, for an action that another machine is to take.
func (s *Service) Permit(kind fleet.ActionKind) error { return s.permit(kind, nil) }

// underASession reports whether a live session started this process, whatever became of its environment.
func (s *Service) underASession() bool {
	above := map[int]bool{}
	for pid := os.Getppid(); pid > 1 && !above[pid]; {
		above[pid] = true
		process, _ := proc.Describe(pid)
		pid = process.Parent
	}
	for session := range s.fleet.Snapshot().Live() {
		if slices.ContainsFunc(session.Processes(), func(process *fleet.Process) bool { return above[process.PID] }) {
			return true
		}
	}
	return false
}

// Attend is part of fleet.Source. A UI that cannot answer keeps no prompt waiting, and leaves no trace.
func (s *Service) Attend(_ context.Context, longer time.Duration) error {
	if s.opts.ReadOnly || s.opts.ByAgent {
		return nil
	}
	return s.opts.Installer().Attend(longer)
}

// Plan is part of fleet.Source.
func (s *Service) Plan(ctx context.Context, action fleet.Action) (fleet.Plan, error) {
	p, steps, err := s.prepare(ctx, action)
	if err != nil {
		return fleet.Plan{}, err
	}
	return p.describe(steps), nil
}

// Do is part of fleet.Source. It works the steps out again, since a kill must reach the agents that
// were born while the user read the question, and then holds them to the plan.
func (s *Service) Do(ctx context.Context, plan fleet.Plan) (fleet.Outcome, error) {
	p, steps, err := s.prepare(ctx, plan.Action)
	if err != nil {
		return fleet.Outcome{}, err
	}
	if !within(p.describe(steps), plan) {
		return fleet.Outcome{}, fleet.Outdated.With("that has changed since it was planned, so nothing was done")
	}
	return p.takeAll(ctx, steps)
}

// within reports whether a yes to one plan covers a later one for the same action.
func within(now, confirmed fleet.Plan) bool {
	isNew := func(line string) bool { return !slices.Contains(confirmed.Consent, line) }
	return (confirmed.Ask || !now.Ask) && slices.Equal(now.Terms, confirmed.Terms) &&
		!slices.ContainsFunc(now.Consent, isNew)
}

func (s *Service) prepare(ctx context.Context, action fleet.Action) (planner, []step, error) {
	if err := s.permit(action.Kind, nil); err != nil {
		return planner{}, nil, err
	}
	p, err := s.newPlanner(ctx, action)
	if err != nil {
		return p, nil, err
	}
	steps, err := p.steps()
	return p, steps, cmp.Or(err, s.permit(action.Kind, steps))
}

// perform takes an action of one step that its caller has already had confirmed.
func (s *Service) perform(ctx context.Context, kind fleet.ActionKind, only step) error {
	if err := s.permit(kind, []step{only}); err != nil {
		return err
	}
	p, err := s.newPlanner(ctx, fleet.Action{Kind: kind, By: fleet.ByUser})
	if err == nil {
		_, err = p.takeAll(ctx, []step{only})
	}
	return err
}
