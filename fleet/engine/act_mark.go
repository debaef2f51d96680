package engine

import (
	"context"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
)

// markStep pauses or freezes a node.
func (p planner) markStep(node fleet.Node, kind fleet.MarkKind) (step, error) {
	if !node.Session.Live() {
		return step{}, fmt.Errorf("there is nothing to %s: the session of %s has ended", kind, node.Label())
	}
	order, question, message := frozenByUser(node.ID()), "Freeze spawning in %s?", "%s is frozen: it can start no more agents"
	if kind == fleet.MarkPause {
		order, question, message = control.Order{Reason: "The user paused it."}, "Pause %s with all under it?", "pausing %s: each agent holds at its next tool call"
	}
	route, warning := routeOf(node.Session)
	s := step{question: fmt.Sprintf(question, node.Label()), notes: addNew(nil, warning), roots: []string{node.Session.Root}}
	if route == fleet.RouteNone {
		return step{}, fmt.Errorf("cannot %s %s. %s", kind, node.Label(), warning)
	}
	message = fmt.Sprintf(message, node.Label())
	if kind == fleet.MarkFreeze && route == fleet.RouteHook && slices.ContainsFunc(node.Session.Runs, func(run *fleet.Run) bool { return !run.Status.Ended() }) {
		message += ", except that a running workflow goes on starting them; kill the workflow to stop those"
	}
	s.take = func(context.Context) (fleet.Outcome, error) {
		if err := p.installer.Place(markOn(node, kind, order)); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: message}, nil
	}
	return s, nil
}

// liftStep lifts the marks of one kind from a node and from everything under it.
func (p planner) liftStep(node fleet.Node, kind fleet.MarkKind) (step, error) {
	inside, above := markScopes(node)
	state := p.state()
	holding := map[string]bool{}
	for _, l := range new(tally).limits(p.snapshot, state) {
		// The guard may have read more of the day than this snapshot has.
		holding[l.key] = l.reached || l.sweeps && p.engine.opts.Scope == LiveProjects && slices.Contains(state.Ledger.Fired, l.key)
	}
	found := false
	for _, mark := range state.Marks {
		if mark.Kind != kind || !inside(mark) && !above(mark) {
			continue
		}
		for _, order := range mark.Orders {
			if holding[order.Limit] { // the guard would only put it back
				return step{}, fmt.Errorf("cannot %s %s. %s", p.action.Kind, node.Label(), order.Reason)
			}
		}
		if above(mark) {
			return step{}, fmt.Errorf("the %s is on something above %s; lift it there with `fleettop %s %s`", kind, node.Label(), p.action.Kind, fleet.ShortID(mark.Target))
		}
		found = true
	}
	if !found {
		return step{take: says(fmt.Sprintf("%s has no %s to lift", node.Label(), kind))}, nil
	}
	message := map[fleet.MarkKind]string{
		fleet.MarkKill:   "the kill of %s is lifted: ask its session to continue it",
		fleet.MarkPause:  "%s is resumed",
		fleet.MarkFreeze: "%s can start agents again",
	}[kind]
	if kind == fleet.MarkKill && node.Session.Frozen {
		message += ", once `fleettop unfreeze " + fleet.ShortID(node.Session.ID) + "` has lifted the freeze"
	}
	return step{take: func(context.Context) (fleet.Outcome, error) {
		err := p.installer.Revise(func(mark control.Mark) []control.Order {
			if mark.Kind == kind && inside(mark) {
				return nil
			}
			for i := range mark.Orders {
				if kind == fleet.MarkKill && mark.Host.Is(node.Session) {
					mark.Orders[i].KillsAll = false // or the freeze would kill it again
				}
			}
			return mark.Orders
		})
		if err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: fmt.Sprintf(message, node.Label())}, nil
	}}, nil
}

func (p planner) state() control.State { return p.installer.Reader(nil).Read() }

// markScopes tells the marks on or under a node, and those further up that cover it.
func markScopes(node fleet.Node) (inside, above func(control.Mark) bool) {
	session := node.Session
	under, over := map[string]bool{node.ID(): true}, map[string]bool{}
	parents := map[string]string{}
	for _, agent := range session.Agents { // parents come first
		parents[agent.ID] = agent.ParentID
		if isSession(node) || under[agent.ParentID] || under[agent.RunID] {
			under[agent.ID] = true
		}
	}
	if node.Agent != nil {
		over[node.Agent.RunID] = true
		for id := node.Agent.ParentID; id != "" && !over[id]; id = parents[id] {
			over[id] = true
		}
	}
	inside = func(mark control.Mark) bool { return under[mark.Target] || isSession(node) && mark.Host.Is(session) }
	above = func(mark control.Mark) bool {
		return over[mark.Target] || !isSession(node) && mark.OnSession() && mark.Host.Is(session)
	}
	return inside, above
}
