package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/humanize"
	"fleettop/internal/lists"
)

// KilledByUser is the reason that an agent is given.
const KilledByUser = "The user killed it."

func sizeOf(kill control.KillPlan) string {
	if kill.Runs > 0 {
		return humanize.Plural(kill.Agents, "running agent") + " and " + humanize.Plural(kill.Runs, "workflow")
	}
	return humanize.Plural(kill.Agents, "running agent")
}

func frozenByUser(id string) control.Order {
	return control.Order{
		Reason: fmt.Sprintf("The user ordered this, and can lift the freeze with `fleettop unfreeze %s`.",
			fleet.ShortID(id)),
	}
}

func (p planner) killStep(node fleet.Node) (step, error) {
	session := node.Session
	if !session.Live() {
		return step{}, fmt.Errorf("there is nothing to kill: the session of %s has ended", node.Label())
	}
	kill := control.PlanKill(node, control.Order{Reason: KilledByUser})
	freeze := p.action.Freeze || p.action.Kind == fleet.ActKillAll
	idle := node.IsSession() && len(kill.Stopping) == 0
	var question, frozen string
	switch {
	case idle && !freeze:
		if err := unreachable(node.Session); err != nil {
			return step{}, fmt.Errorf("%s has no running agent, and %w", node.Label(), err)
		}
		return step{take: says(node.Label() + " has no running agent; `fleettop halt` stops its main thread")}, nil
	case node.IsSession():
		question = fmt.Sprintf("Kill the %s of %s", sizeOf(kill), node.Label())
	default:
		question = fmt.Sprintf("Kill %s with all under it (%s)", node.Label(), sizeOf(kill))
	}
	if freeze {
		order := frozenByUser(session.ID)
		order.KillsAll = node.IsSession()
		kill.Marks = slices.Concat(control.MarksOn(fleet.Node{Session: session}, fleet.MarkFreeze, order), kill.Marks)
		question = question + " and freeze the session"
		frozen = "; spawning is frozen"
	}
	s := step{ask: true, question: question + "?", roots: []string{session.Root}, notes: routeWarnings(session)}
	outcome := fleet.Outcome{Message: node.Label() + ": no agent is running" + frozen}
	if idle {
		s.question = "No agent is running. Freeze " + node.Label() + "?"
	} else {
		s.notes = append(s.notes, routeNotes(session, kill)...)
		outcome.Message = fmt.Sprintf("%s: stopping %s by the %s%s",
			node.Label(), sizeOf(kill), plannedRoute(session), frozen)
		outcome.Stopping = kill.Stopping
		outcome.Hint = hastening(session)
	}
	s.take = func(context.Context) (fleet.Outcome, error) {
		// The marks are placed in any case, and hold from when the session can be reached.
		if err := errors.Join(p.installer.Place(kill.Marks...), p.unreached(session)); err != nil {
			return fleet.Outcome{}, fmt.Errorf("the kill did not take: %w", err)
		}
		return outcome, nil
	}
	return s, nil
}

func routeNotes(session *fleet.Session, kill control.KillPlan) []string {
	switch plannedRoute(session) {
	case fleet.RouteNone:
		return nil
	case fleet.RoutePlugin:
		return []string{"By the plugin: replies and commands under way are cut at once."}
	}
	notes := lists.AddNew(nil, "By the hook: a reply or a command under way runs to its end, and nothing more is sent.",
		hastening(session))
	if kill.Asking {
		notes = append(notes, "An agent that waits on a permission prompt is past the hook: "+
			"answer No in Claude Code, or its call still runs.")
	}
	return notes
}
