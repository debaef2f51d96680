package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/internal/humanize"
)

// wrapUpStep has a node's agents report what they have. A session is frozen too, or it would replace them.
func (p planner) wrapUpStep(node fleet.Node) (step, error) {
	session := node.Session
	within := cmp.Or(p.action.Within, fleet.WrapUpTime)
	if !session.Live() {
		return step{}, fmt.Errorf("the session of %s has ended; `fleettop salvage %s` has what it found",
			node.Label(), fleet.ShortID(node.ID()))
	}
	if err := unreachable(session); err != nil {
		return step{}, fmt.Errorf("cannot wrap up: %w", err)
	}
	const reason = "The user wants it to end."
	plan := control.PlanWrapUp(node, control.Order{Reason: reason}, time.Now().Add(within))
	if len(plan.Stopping) == 0 {
		return step{take: says(node.Label() + " has no running agent")}, nil
	}
	s := step{
		ask: true, roots: []string{session.Root},
		question: fmt.Sprintf("Wrap up %s (%s)?", node.Label(), sizeOf(plan)),
		notes: append(routeWarnings(session), fmt.Sprintf("Each agent stops working and reports what it has, "+
			"leaves first. Whatever has not after %s is killed.", humanize.Duration(within))),
	}
	if node.IsSession() {
		plan.Marks = slices.Concat(control.MarksOn(node, fleet.MarkFreeze, frozenByUser(session.ID)), plan.Marks)
		s.notes = append(s.notes, "The session is frozen, and its main thread goes on.")
	}
	pauses, err := p.pausesToLift(node)
	if err != nil {
		return step{}, err
	} else if s.loosens = len(pauses) > 0; s.loosens {
		s.notes = append(s.notes, "Your pause is lifted, so that they can.")
	}
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		if err := errors.Join(p.installer.Place(plan.Marks...), p.unreached(session)); err != nil {
			return fleet.Outcome{}, fmt.Errorf("the wrap-up did not take: %w", err)
		}
		isPause := func(mark control.Mark, _ control.Order) bool { return slices.ContainsFunc(pauses, mark.Same) }
		if err := p.installer.Lift(isPause); err != nil {
			return fleet.Outcome{}, fmt.Errorf("the pause was not lifted, so they cannot report: %w", err)
		}
		if p.installFaults[session.Root] != nil { // there is no hook to tell them
			for _, agent := range node.Agents() {
				if agent.Status == fleet.Running && !agent.Parked {
					letter := control.Letter{Agent: agent.ID, Text: claude.WrapUpText(reason)}
					p.installer.Fault("have an agent wrap up", p.sayByPlugin(ctx, session, letter))
				}
			}
		}
		const format = "%s: wrapping up %s; what has not reported in %s is killed"
		return fleet.Outcome{
			Message:  fmt.Sprintf(format, node.Label(), sizeOf(plan), humanize.Duration(within)),
			Stopping: plan.Stopping,
		}, nil
	}
	return s, nil
}

// pausesToLift returns the pauses within a node. One that is a limit's, or covers more, would keep its agents
// from reporting, and is not a wrap-up's to lift.
func (p planner) pausesToLift(node fleet.Node) (pauses []control.Mark, err error) {
	for _, mark := range p.installer.Marks() {
		isTarget := func(agent *fleet.Agent) bool { return agent.ID == mark.Target || agent.RunID == mark.Target }
		covers := mark.Plain().Covers(node.Position())
		within := mark.Target == node.ID() || node.IsSession() && covers ||
			!covers && slices.ContainsFunc(node.Agents(), isTarget)
		byLimit := slices.IndexFunc(mark.Orders, func(order control.Order) bool { return !order.ByPerson() })
		switch {
		case mark.Kind != fleet.MarkPause || !within && !covers:
		case byLimit >= 0:
			return nil, errors.New("its agents cannot report while a limit holds them. " + mark.Orders[byLimit].Reason)
		case !within:
			return nil, fmt.Errorf("its agents cannot report while %s is paused; resume that, or wrap it up whole",
				fleet.ShortID(mark.Target))
		default:
			pauses = append(pauses, mark)
		}
	}
	return pauses, nil
}
