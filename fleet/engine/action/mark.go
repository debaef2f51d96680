package action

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
	s := step{
		question: "Freeze spawning in " + node.Label() + "?", notes: routeWarnings(session),
		roots: []string{session.Root},
	}
	order := frozenByUser(node.ID())
	message := node.Label() + " is frozen: it can start no more agents"
	running := func(run *fleet.Run) bool { return !run.Status.Ended() }
	if kind == fleet.MarkPause {
		s.question = "Pause " + node.Label() + " with all under it?"
		order = control.Order{Reason: "The user paused it."}
		message = "pausing " + node.Label() + ": each thread holds at its next request or tool call"
	} else if plannedRoute(session) == fleet.RouteHook && slices.ContainsFunc(session.Runs, running) {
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
