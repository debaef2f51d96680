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
	session := node.Session
	if !session.Live() {
		return step{}, fmt.Errorf("there is nothing to %s: the session of %s has ended", kind, node.Label())
	}
	if err := unreachable(session); err != nil {
		return step{}, fmt.Errorf("cannot %s: %w", kind, err)
	}
	s := step{question: "Freeze spawning in " + node.Label() + "?", notes: routeWarnings(session), roots: []string{session.Root}}
	order, message := frozenByUser(node.ID()), node.Label()+" is frozen: it can start no more agents"
	running := func(run *fleet.Run) bool { return !run.Status.Ended() }
	if kind == fleet.MarkPause {
		s.question = "Pause " + node.Label() + " with all under it?"
		order, message = control.Order{Reason: "The user paused it."}, "pausing "+node.Label()+": each thread holds at its next request or tool call"
	} else if routeOf(session) == fleet.RouteHook && slices.ContainsFunc(session.Runs, running) {
		message += ", except that a running workflow goes on starting them; kill the workflow to stop those"
	}
	s.take = func(context.Context) (fleet.Outcome, error) {
		if err := p.unreached(session); err != nil {
			return fleet.Outcome{}, fmt.Errorf("cannot %s: %w", kind, err)
		}
		if err := p.installer.Place(control.MarksOn(node, kind, order)...); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: message}, nil
	}
	return s, nil
}

// markScopes tells the marks on or under a node, and those further up that cover it.
func markScopes(node fleet.Node) (inside, above func(control.Mark) bool) {
	session := node.Session
	under, over := map[string]bool{node.ID(): true}, map[string]bool{}
	parents := map[string]string{}
	for _, agent := range session.Agents { // parents come first
		parents[agent.ID] = agent.ParentID
		if node.IsSession() || under[agent.ParentID] || under[agent.RunID] {
			under[agent.ID] = true
		}
	}
	if node.Agent != nil {
		over[node.Agent.RunID] = true
		for id := node.Agent.ParentID; id != "" && !over[id]; id = parents[id] {
			over[id] = true
		}
	}
	inside = func(mark control.Mark) bool { return under[mark.Target] || node.IsSession() && mark.Owner.Is(session) }
	above = func(mark control.Mark) bool {
		return over[mark.Target] || !node.IsSession() && mark.OnSession() && mark.Owner.Is(session)
	}
	return inside, above
}
