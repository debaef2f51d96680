package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control"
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
	installer control.Installer
	snapshot  *fleet.Snapshot
	action    fleet.Action
}

// Confirm says what to ask before an action, or why it cannot be taken. It changes nothing.
func (e *Engine) Confirm(action fleet.Action) (fleet.Confirmation, error) {
	p := e.planner(e.snapshotFor(action), action)
	steps, err := p.plan()
	if err != nil {
		return fleet.Confirmation{}, err
	}
	var confirmation fleet.Confirmation
	var questions []string
	for _, s := range steps {
		confirmation.Needed = confirmation.Needed || s.ask
		questions = addNew(questions, s.question)
		confirmation.Notes = addNew(confirmation.Notes, s.notes...)
	}
	confirmation.Question = strings.Join(questions, "\n")
	if action.Kind == fleet.ActKillAll && !action.Process {
		confirmation.Question = p.killAllQuestion()
	}
	for _, root := range rootsOf(steps) {
		status, err := p.installer.Status(root)
		if err != nil {
			return fleet.Confirmation{}, fmt.Errorf("%w (`fleettop kill --process SESSION` needs no hook)", err)
		}
		if !status.Consented {
			confirmation.Needed, confirmation.Consent = true, append(confirmation.Consent, p.consent(root)...)
		}
	}
	return confirmation, nil
}

// Do takes an action that the user has confirmed, installing the hook first if it needs one.
func (e *Engine) Do(ctx context.Context, action fleet.Action) (fleet.Outcome, error) {
	return e.planner(e.snapshotFor(action), action).do(ctx)
}

// snapshotFor returns the fleet to act on. An order to stop everything can come before the
// engine has read every live session, so then it reads those by itself.
func (e *Engine) snapshotFor(action fleet.Action) *fleet.Snapshot {
	snapshot := e.Snapshot()
	if action.Kind == fleet.ActKillAll && snapshot.Loading {
		opts := e.opts
		opts.Scope = LiveTrees
		snapshot, _ = New(opts).Load(context.Background()) // only a context's end fails it
	}
	return snapshot
}

func (e *Engine) planner(snapshot *fleet.Snapshot, action fleet.Action) planner {
	return planner{e, control.NewInstaller(e.opts.Dirs), snapshot, action}
}

// do takes every step that it can: one that fails does not keep the others from being taken.
func (p planner) do(ctx context.Context) (fleet.Outcome, error) {
	steps, err := p.plan()
	if err != nil {
		return fleet.Outcome{}, err
	}
	defer p.engine.Refresh()
	installFaults := map[string]error{}
	for _, root := range rootsOf(steps) {
		installFaults[root] = p.install(root)
	}
	var total fleet.Outcome
	var messages []string
	var faults []error
	for _, s := range steps {
		var outcome fleet.Outcome
		var err error
		for _, root := range s.roots {
			err = cmp.Or(err, installFaults[root])
		}
		if err == nil {
			outcome, err = s.take(ctx)
			p.record(s.target, outcome, err)
		}
		messages = addNew(messages, outcome.Message)
		total.Stopping = append(total.Stopping, outcome.Stopping...)
		if !slices.Contains(faults, err) {
			faults = append(faults, err)
		}
	}
	total.Message = strings.Join(messages, "\n")
	return total, errors.Join(faults...)
}

// plan is the one gate of every action.
func (p planner) plan() ([]step, error) {
	if p.engine.opts.ReadOnly {
		return nil, ErrReadOnly
	}
	switch kind := p.action.Kind; {
	case kind == fleet.ActInstallHooks:
		return p.installSteps()
	case kind == fleet.ActUninstallHooks:
		return p.uninstallSteps(), nil
	case kind == fleet.ActEndShells:
		return p.endShellsSteps()
	case kind == fleet.ActKillAll:
		return p.killAllSteps()
	case len(p.action.IDs) == 0:
		return nil, fmt.Errorf("%s needs the id of something to act on", kind)
	}
	var steps []step
	for _, id := range p.action.IDs {
		s, err := p.stepFor(id)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(steps, func(other step) bool { return other.target == s.target }) {
			steps = append(steps, s)
		}
	}
	return steps, nil
}

func (p planner) stepFor(id string) (step, error) {
	if p.action.Kind == fleet.ActBudget && strings.EqualFold(id, fleet.BudgetDay) {
		return p.budgetStep(control.Budget{Target: fleet.BudgetDay}, "today's spend", p.engine.readableRoots(p.snapshot))
	}
	node, err := p.snapshot.Find(id)
	if err != nil {
		return step{}, err
	}
	s, err := p.stepOn(node)
	s.target = node.ID()
	return s, err
}

func (p planner) stepOn(node fleet.Node) (step, error) {
	if node.Sweep != nil || isSession(node) && node.Session.SweepID != "" {
		return p.sweepStep(node)
	}
	switch p.action.Kind {
	case fleet.ActKill:
		return p.killStep(node)
	case fleet.ActPause:
		return p.markStep(node, fleet.MarkPause)
	case fleet.ActFreeze:
		return p.markStep(node, fleet.MarkFreeze)
	case fleet.ActUnkill:
		return p.liftStep(node, fleet.MarkKill)
	case fleet.ActResume:
		return p.liftStep(node, fleet.MarkPause)
	case fleet.ActUnfreeze:
		return p.liftStep(node, fleet.MarkFreeze)
	case fleet.ActBudget:
		return p.budgetStep(control.Budget{Target: node.ID(), Host: control.HostOf(node.Session)}, node.Label(), []string{node.Session.Root})
	case fleet.ActEndProcess:
		return p.endProcessStep(node)
	}
	return step{}, fmt.Errorf("%s does not apply to %s", p.action.Kind, node.Label())
}

// sweepStep hands an action on a sweep, or on one of its workers, to the sweep's runner.
func (p planner) sweepStep(node fleet.Node) (step, error) {
	action, sweep, worker := p.action, node.Sweep, ""
	if action.Kind == fleet.ActKillAll || action.Kind == fleet.ActEndProcess {
		action.Kind = fleet.ActKill
	}
	if sweep == nil {
		owner, err := p.snapshot.Find(node.Session.SweepID)
		if err != nil {
			return step{}, err
		}
		sweep, worker = owner.Sweep, node.Session.ID
	}
	s := step{target: node.ID(), ask: action.Kind == fleet.ActKill}
	switch {
	case s.ask && worker != "":
		s.question = fmt.Sprintf("Kill the worker %q of sweep %q?", node.Session.Title, sweep.Name)
	case s.ask:
		s.question = fmt.Sprintf("Stop %s and all its workers?", node.Label())
		s.notes = []string{"A stopped sweep keeps its results and can be resumed."}
	}
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		message, err := p.engine.actOnSweep(ctx, action, sweep, worker)
		if err != nil || action.Kind != fleet.ActKill {
			return fleet.Outcome{Message: message}, err
		}
		return fleet.Outcome{Message: message, Stopping: []string{node.ID()}}, nil
	}
	return s, nil
}

// record logs a step. A log that cannot be written never fails the action.
func (p planner) record(target string, outcome fleet.Outcome, err error) {
	entry := fleet.LogEntry{By: p.action.By, Action: p.action.Kind, Target: target, Reason: "asked for by the user", Outcome: outcome.Message}
	if err != nil {
		entry.Outcome = "failed: " + err.Error()
	}
	_ = p.installer.Record(entry)
	p.engine.supervisor.stops.follow(entry, outcome.Stopping)
}

func isSession(node fleet.Node) bool {
	return node.Sweep == nil && node.Agent == nil && node.Run == nil
}

func rootsOf(steps []step) []string {
	var roots []string
	for _, s := range steps {
		roots = addNew(roots, s.roots...)
	}
	return roots
}

// addNew appends the texts that are neither empty nor in the list already.
func addNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// says is the work of a step that has nothing to do.
func says(message string) func(context.Context) (fleet.Outcome, error) {
	return func(context.Context) (fleet.Outcome, error) { return fleet.Outcome{Message: message}, nil }
}
