package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/sweep"
	"fleettop/internal/humanize"
	"fleettop/internal/lists"
)

// everything is all that is spending, or could go on by itself.
type everything struct {
	sessions []*fleet.Session // the live ones that no runner speaks for
	sweeps   []sweep.View
}

func (p planner) everything() everything {
	var all everything
	own := p.opts.Sweeps()
	all.sweeps = sweep.Active(own, p.opts.Roots)
	add := func(store sweep.Store, id string) {
		if slices.ContainsFunc(all.sweeps, func(view sweep.View) bool { return view.ID == id }) {
			return
		}
		if view, err := store.Read(id); err == nil && view.Status == fleet.SweepPaused {
			all.sweeps = append(all.sweeps, view)
		}
	}
	for _, each := range p.snapshot.Sweeps {
		if each.Status == fleet.SweepPaused {
			add(own, each.ID)
		}
	}
	for _, pause := range p.installer.GuardMemory().Paused {
		add(cmp.Or(sweep.Store(pause.Store), sweep.NewStore(p.installer.StateDir())), pause.Sweep)
	}
	for session := range p.snapshot.Live() {
		hasRunner := slices.ContainsFunc(all.sweeps, func(view sweep.View) bool {
			return slices.Contains(view.Sessions, session.ID)
		})
		if !hasRunner && (session.SweepID == "" || session.Process != nil) {
			all.sessions = append(all.sessions, session)
		}
	}
	if confirmed := p.action.Targets; len(confirmed) > 0 { // a process is ended only if it was named
		all.sessions = slices.DeleteFunc(all.sessions, func(session *fleet.Session) bool {
			return !slices.Contains(confirmed, session.Ref())
		})
	}
	return all
}

// killAllSteps kills, freezes and halts every live session, or ends it, and stops every sweep.
func (p planner) killAllSteps() []step {
	var steps []step
	all := p.everything()
	for _, session := range all.sessions {
		plan := p.stopSessionStep
		if p.action.Process {
			plan = p.endProcessStep
		}
		s, err := plan(fleet.Node{Session: session})
		if err != nil {
			s = failing(session.Ref(), err)
		}
		s.target = session.Ref()
		steps = append(steps, s)
	}
	for _, view := range all.sweeps {
		steps = append(steps, p.stopSweepStep(view))
	}
	if len(steps) == 0 {
		return []step{{take: says("nothing is running")}}
	}
	return steps
}

// stopSessionStep halts first, or the ends of the agents would wake the main thread.
func (p planner) stopSessionStep(node fleet.Node) (step, error) {
	halt, err := p.haltStep(node)
	if err != nil || onlyUnattended(node.Session) {
		return halt, err
	}
	kill, err := p.killStep(node)
	if err != nil {
		return step{}, err
	}
	both := kill
	both.notes = lists.AddNew(kill.notes, halt.notes...)
	both.take = func(ctx context.Context) (fleet.Outcome, error) {
		halted, haltFault := halt.take(ctx)
		outcome, killFault := kill.take(ctx)
		if fault := cmp.Or(killFault, haltFault); fault != nil { // they have one cause
			return fleet.Outcome{}, fault
		}
		// The halt takes the place of a pause, which would hold the prompt that is to lift it.
		p.installer.Fault("lift a pause", p.installer.Lift(func(mark control.Mark, order control.Order) bool {
			return mark.Kind == fleet.MarkPause && order.ByPerson() && mark.Owner.Is(node.Session)
		}))
		outcome.Message += ", and the main thread halted"
		outcome.Stopping = append(outcome.Stopping, halted.Stopping...)
		return outcome, nil
	}
	return both, nil
}

func (p planner) killAllQuestion() string {
	all := p.everything()
	agents := 0
	for _, session := range all.sessions {
		agents += session.Active
	}
	return fmt.Sprintf("Kill %s, halt and freeze %s, and stop %s?",
		humanize.Plural(agents, "running agent"), humanize.Plural(len(all.sessions), "session"),
		humanize.Plural(len(all.sweeps), "sweep"))
}
