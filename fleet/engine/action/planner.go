package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine/local"
	"fleettop/internal/lists"
	claudefs "fleettop/sessionfs/claude"
)

// step is an action on one target, worked out but not yet taken.
type step struct {
	target   fleet.Ref
	question string   // what to ask, should anything be asked
	ask      bool     // it needs a yes even where the hook is installed
	notes    []string // consequences
	terms    []string // what must still be so when it is taken
	need     string   // the item of the inbox that it answers
	shown    string   // what is to be approved
	spent    *float64 // what a budget of so much more starts from
	roots    []string // the Claude folders in which it needs the hook
	loosens  bool     // it lifts a mark or raises a limit
	unlogged bool
	take     func(ctx context.Context) (fleet.Outcome, error)
}

// planner works out the steps of one action from one snapshot.
type planner struct {
	*Service
	installer install.Installer
	snapshot  *fleet.Snapshot
	action    fleet.Action
	// installFaults holds, by Claude folder, why the hook could not be installed. It is filled before
	// any step that needs the hook is taken.
	installFaults map[string]error
}

func (s *Service) newPlanner(ctx context.Context, action fleet.Action) (p planner, err error) {
	p = planner{s, s.opts.Installer(), s.fleet.Snapshot(), action, map[string]error{}}
	switch {
	case action.Kind == fleet.ActInstallHooks:
		p.installer = s.opts.InstallerWithOwnConfig()
	case action.Kind == fleet.ActKillAll && p.snapshot.Loading: // it cannot wait for the history
		p.snapshot, err = s.fleet.ReadNow(ctx, local.LiveTrees)
	case action.Kind == fleet.ActBudget && p.snapshot.Loading: // what is spent so far decides what it means
		p.snapshot, err = s.fleet.ReadNow(ctx, local.Today)
	}
	return p, err
}

func (p planner) steps() ([]step, error) {
	switch kind := p.action.Kind; {
	case kind == fleet.ActInstallHooks:
		return p.installSteps()
	case kind == fleet.ActUninstallHooks:
		return p.uninstallSteps(), nil
	case kind == fleet.ActEndShells:
		return p.endShellsSteps()
	case kind == fleet.ActSetCap:
		s, err := p.capStep()
		return []step{s}, err
	case kind == fleet.ActForget:
		return []step{p.forgetStep()}, nil
	case kind == fleet.ActDismiss:
		return p.dismissSteps()
	case p.action.Need != "":
		s, err := p.answerStep()
		return []step{s}, err
	case kind == fleet.ActKillAll:
		return p.killAllSteps(), nil
	case kind == fleet.ActRelease, p.action.All && len(liftedBy(kind)) > 0:
		return []step{p.liftEverywhereStep()}, nil
	case len(p.action.Targets) == 0:
		return nil, fleet.Invalid.With(string(kind) + " needs the id of something to act on")
	}
	return p.stepsOnTargets()
}

// stepsOnTargets plans nothing if an id is wrong. A target that is known, and cannot be acted on, spares no other.
func (p planner) stepsOnTargets() ([]step, error) {
	var steps []step
	var faults []error
	for _, ref := range p.action.Targets {
		s, err := p.stepOnTarget(ref)
		if s.target == (fleet.Ref{}) {
			return nil, err
		}
		if slices.ContainsFunc(steps, func(other step) bool { return other.target == s.target }) {
			continue
		}
		if err != nil {
			s = failing(s.target, err)
			faults = append(faults, err)
		}
		steps = append(steps, s)
	}
	if len(faults) == len(steps) {
		return nil, errors.Join(faults...)
	}
	return steps, nil
}

// stepOnTarget gives the step a target if the ref names one, even with an error.
func (p planner) stepOnTarget(ref fleet.Ref) (s step, err error) {
	if p.action.Kind == fleet.ActBudget && strings.EqualFold(ref.ID, fleet.BudgetDay) {
		return p.dayBudgetStep()
	}
	// A sweep that is named in full need not be in the snapshot, so its commands read no transcript.
	if folder := p.opts.Sweeps().Folder(filepath.Base(ref.ID)); ref == folder.Ref() && !folder.Written().IsZero() {
		s, err = p.sweepStep(folder)
		s.target = ref
		return s, err
	}
	node, err := p.snapshot.Find(ref)
	if err != nil {
		return step{}, err
	}
	node = p.inBackground(node)
	s, err = p.stepOn(node)
	s.target = node.Ref()
	return s, err
}

// inBackground follows a session that has ended to the one that runs its work in the background, if one does.
func (p planner) inBackground(node fleet.Node) fleet.Node {
	if node.IsSession() && !node.Live() {
		for later := range p.snapshot.Live() {
			if later.Process != nil && later.Process.JobID != "" && p.snapshot.Clears[later.ID] == node.ID() {
				return fleet.Node{Session: later}
			}
		}
	}
	return node
}

func (p planner) stepOn(node fleet.Node) (step, error) {
	switch {
	case p.action.Kind == fleet.ActJump:
		return p.jumpStep(node)
	case (node.Sweep != nil || node.IsSession() && node.Session.SweepID != "") &&
		(p.action.Kind == fleet.ActSay || p.action.Kind == fleet.ActWrapUp):
		return step{}, fmt.Errorf(
			"%s does not apply to a sweep or its worker, whose answer would count as the item's; "+
				"`fleettop pause` lets the running items finish and starts no more", p.action.Kind)
	case node.Sweep != nil:
		return p.sweepStep(p.opts.Sweeps().Folder(node.Sweep.ID))
	case node.IsSession() && node.Session.SweepID != "":
		return p.workerStep(node.Session)
	}
	switch p.action.Kind {
	case fleet.ActKill:
		return p.killStep(node)
	case fleet.ActWrapUp:
		return p.wrapUpStep(node)
	case fleet.ActSay:
		return p.sayStep(node)
	case fleet.ActHalt:
		return p.haltStep(node)
	case fleet.ActPause:
		return p.markStep(node, fleet.MarkPause)
	case fleet.ActFreeze:
		return p.markStep(node, fleet.MarkFreeze)
	case fleet.ActUnkill, fleet.ActResume, fleet.ActUnfreeze:
		s, err := p.liftStep(node)
		s.loosens = true
		return s, err
	case fleet.ActBudget:
		return p.nodeBudgetStep(node)
	case fleet.ActEndProcess:
		return p.endProcessStep(node)
	}
	return step{}, fleet.Invalid.With(fmt.Sprintf("%s does not apply to %s", p.action.Kind, node.Label()))
}

// describe gives the steps as a plan, whose action names their very targets.
func (p planner) describe(steps []step) fleet.Plan {
	plan := fleet.Plan{Action: p.action}
	var questions []string
	var targets []fleet.Ref
	for _, s := range steps {
		plan.Ask = plan.Ask || s.ask
		plan.Notes = lists.AddNew(plan.Notes, s.notes...)
		plan.Terms = append(plan.Terms, s.terms...)
		plan.Action.Need = cmp.Or(s.need, plan.Action.Need)
		plan.Shown = cmp.Or(s.shown, plan.Shown)
		plan.Action.Amount.Spent = cmp.Or(plan.Action.Amount.Spent, s.spent)
		questions = lists.AddNew(questions, s.question)
		targets = append(targets, s.target)
	}
	plan.Question = strings.Join(questions, "\n")
	if len(p.action.Targets) > 0 || p.action.Process {
		plan.Action.Targets = targets
	} else if p.action.Kind == fleet.ActKillAll && plan.Ask {
		plan.Question = p.killAllQuestion()
		plan.Notes = append(plan.Notes, "Whatever starts before you answer is stopped too.")
	}
	for _, root := range rootsOf(steps) {
		// A step says by itself if broken settings keep it from working.
		if status, _ := p.installer.Status(root); !status.Consented {
			plan.Ask = true
			plan.Consent = lists.AddNew(plan.Consent, consent(root)...)
			plan.Details = append(plan.Details, p.consentDetails(root)...)
		}
	}
	return plan
}

func (p planner) state() control.State { return p.installer.Reader(p.installer.Dirs().Config).Read() }

func rootsOf(steps []step) []string {
	var roots []string
	for _, s := range steps {
		roots = lists.AddNew(roots, s.roots...)
	}
	return slices.DeleteFunc(roots, claudefs.IsDesktopRoot) // those are Claude Desktop's to write
}

// says is the work of a step that has nothing to do.
func says(message string) func(context.Context) (fleet.Outcome, error) {
	return func(context.Context) (fleet.Outcome, error) { return fleet.Outcome{Message: message}, nil }
}

// failing is the step for a target that cannot be acted on, among others that can.
func failing(target fleet.Ref, err error) step {
	fail := func(context.Context) (fleet.Outcome, error) { return fleet.Outcome{}, err }
	return step{target: target, notes: []string{err.Error()}, take: fail}
}
