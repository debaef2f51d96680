package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine/local"
	"fleettop/internal/lists"
)

// step is an action on one target, worked out but not yet taken.
type step struct {
	target   string   // for the log
	question string   // what to ask, should anything be asked
	ask      bool     // it needs a yes even where the hook is installed
	notes    []string // consequences
	roots    []string // the Claude folders in which it needs the hook
	take     func(ctx context.Context) (fleet.Outcome, error)
}

// planner works out the steps of one action from one snapshot.
type planner struct {
	engine    *Engine
	installer install.Installer
	snapshot  *fleet.Snapshot
	action    fleet.Action
	// installFaults holds, by Claude folder, why the hook could not be installed. It is filled before any step is taken.
	installFaults map[string]error
}

// Confirm says what to ask before an action, or why it cannot be taken. It changes nothing.
func (e *Engine) Confirm(action fleet.Action) (fleet.Confirmation, error) {
	p := e.planner(action)
	steps, err := p.plan()
	if err != nil {
		return fleet.Confirmation{}, err
	}
	var confirmation fleet.Confirmation
	var questions []string
	for _, s := range steps {
		confirmation.Needed = confirmation.Needed || s.ask
		questions = lists.AddNew(questions, s.question)
		confirmation.Notes = lists.AddNew(confirmation.Notes, s.notes...)
	}
	confirmation.Question = strings.Join(questions, "\n")
	if action.Kind == fleet.ActKillAll && !action.Process {
		confirmation.Question = p.killAllQuestion()
	}
	for _, root := range rootsOf(steps) {
		if status, _ := p.installer.Status(root); !status.Consented { // a step says if broken settings keep it from working
			confirmation.Needed, confirmation.Consent = true, append(confirmation.Consent, p.consent(root)...)
		}
	}
	return confirmation, nil
}

// Do takes an action that the user has confirmed, installing the hook first if it needs one.
func (e *Engine) Do(ctx context.Context, action fleet.Action) (fleet.Outcome, error) {
	p := e.planner(action)
	steps, err := p.plan()
	if err != nil {
		return fleet.Outcome{}, err
	}
	defer e.Refresh()
	return p.takeAll(ctx, steps)
}

// snapshotFor returns the fleet to act on. An order to stop everything can come before the
// engine has read every live session, so then it reads those by itself.
func (e *Engine) snapshotFor(action fleet.Action) *fleet.Snapshot {
	snapshot := e.Snapshot()
	if action.Kind == fleet.ActKillAll && snapshot.Loading {
		return e.readAfresh(local.LiveTrees)
	}
	if action.Kind == fleet.ActBudget && snapshot.Loading { // what is spent so far decides what it means
		return e.readAfresh(local.Today)
	}
	return snapshot
}

func (e *Engine) readAfresh(scope local.Scope) *fleet.Snapshot {
	opts := e.opts
	opts.Scope = scope
	snapshot, _ := New(opts).Load(context.Background()) // only a context's end fails it
	return snapshot
}

func (e *Engine) planner(action fleet.Action) planner {
	installer := e.Installer()
	if action.Kind == fleet.ActInstallHooks {
		installer = e.installerWithOwnConfig()
	}
	return planner{e, installer, e.snapshotFor(action), action, map[string]error{}}
}

// takeAll takes every step that it can. Neither the failure nor the slowness of one holds up another.
func (p planner) takeAll(ctx context.Context, steps []step) (fleet.Outcome, error) {
	outcomes, faults := make([]fleet.Outcome, len(steps)), make([]error, len(steps))
	var taking sync.WaitGroup
	take := func(wanted func(step) bool) {
		for i, s := range steps {
			if wanted(s) {
				taking.Go(func() {
					outcomes[i], faults[i] = s.take(ctx)
					p.record(s.target, outcomes[i], faults[i])
				})
			}
		}
	}
	take(func(s step) bool { return len(s.roots) == 0 })
	for _, root := range rootsOf(steps) {
		p.installFaults[root] = p.install(root)
	}
	take(func(s step) bool { return len(s.roots) > 0 })
	taking.Wait()

	var total fleet.Outcome
	var messages, hints, failures []string
	for i, outcome := range outcomes {
		messages, hints = lists.AddNew(messages, outcome.Message), lists.AddNew(hints, outcome.Hint)
		total.Stopping = append(total.Stopping, outcome.Stopping...)
		if faults[i] != nil && slices.Contains(failures, faults[i].Error()) {
			faults[i] = nil
		} else if faults[i] != nil {
			failures = append(failures, faults[i].Error())
		}
	}
	total.Message, total.Hint = strings.Join(messages, "\n"), strings.Join(hints, "\n")
	return total, errors.Join(faults...)
}

// plan is the one gate of every action.
func (p planner) plan() ([]step, error) {
	if p.engine.opts.ReadOnly {
		return nil, ErrReadOnly
	}
	if p.engine.opts.ByAgent && loosens(p.action.Kind) {
		return nil, ErrByAgent
	}
	switch kind := p.action.Kind; {
	case kind == fleet.ActInstallHooks:
		return p.installSteps()
	case kind == fleet.ActUninstallHooks:
		return p.uninstallSteps(), nil
	case kind == fleet.ActEndShells:
		return p.endShellsSteps()
	case kind == fleet.ActKillAll:
		return p.killAllSteps(), nil
	case kind == fleet.ActRelease, p.action.All && len(liftedBy(kind)) > 0:
		return []step{p.liftEverywhereStep()}, nil
	case len(p.action.IDs) == 0:
		return nil, fmt.Errorf("%s needs the id of something to act on", kind)
	}
	return p.stepsOnIDs()
}

// stepsOnIDs plans nothing if an id is wrong. A target that is known, and cannot be acted on, spares no other.
func (p planner) stepsOnIDs() ([]step, error) {
	var steps []step
	var faults []error
	for _, id := range p.action.IDs {
		var s step
		var err error
		if p.action.Kind == fleet.ActBudget && strings.EqualFold(id, fleet.BudgetDay) {
			s, err = p.dayBudgetStep()
		} else if node, unknown := p.snapshot.Find(id); unknown != nil {
			return nil, unknown
		} else {
			s, err = p.stepOn(node)
			s.target = node.ID()
		}
		if slices.ContainsFunc(steps, func(other step) bool { return other.target == s.target }) {
			continue
		}
		if err != nil {
			s, faults = failing(s.target, err), append(faults, err)
		}
		steps = append(steps, s)
	}
	if len(faults) == len(steps) {
		return nil, errors.Join(faults...)
	}
	return steps, nil
}

func (p planner) stepOn(node fleet.Node) (step, error) {
	if node.Sweep != nil || node.IsSession() && node.Session.SweepID != "" {
		return p.sweepStep(node)
	}
	switch p.action.Kind {
	case fleet.ActKill:
		return p.killStep(node)
	case fleet.ActHalt:
		return p.haltStep(node)
	case fleet.ActPause:
		return p.markStep(node, fleet.MarkPause)
	case fleet.ActFreeze:
		return p.markStep(node, fleet.MarkFreeze)
	case fleet.ActUnkill, fleet.ActResume, fleet.ActUnfreeze:
		return p.liftStep(node)
	case fleet.ActBudget:
		return p.nodeBudgetStep(node)
	case fleet.ActEndProcess:
		return p.endProcessStep(node)
	}
	return step{}, fmt.Errorf("%s does not apply to %s", p.action.Kind, node.Label())
}

func (p planner) record(target string, outcome fleet.Outcome, err error) {
	entry := fleet.LogEntry{By: p.action.By, Action: p.action.Kind, Target: target, Reason: "asked for by the user", Outcome: outcome.Message}
	if p.engine.opts.ByAgent {
		entry.Reason = "asked for by an agent"
	}
	if err != nil {
		entry.Outcome = "failed: " + err.Error()
	}
	p.installer.Record(entry)
	p.engine.FollowStops(entry, outcome.Stopping)
}

func (p planner) state() control.State { return p.installer.Reader(p.installer.Dirs().Config).Read() }

func rootsOf(steps []step) []string {
	var roots []string
	for _, s := range steps {
		roots = lists.AddNew(roots, s.roots...)
	}
	return roots
}

// says is the work of a step that has nothing to do.
func says(message string) func(context.Context) (fleet.Outcome, error) {
	return func(context.Context) (fleet.Outcome, error) { return fleet.Outcome{Message: message}, nil }
}

// failing is the step for a target that cannot be acted on, among others that can.
func failing(target string, err error) step {
	fail := func(context.Context) (fleet.Outcome, error) { return fleet.Outcome{}, err }
	return step{target: target, notes: []string{err.Error()}, take: fail}
}
