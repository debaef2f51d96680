package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/internal/proc"
)

const haltedByUser = "The user halted this session. It goes on when they type a prompt."

// onlyUnattended reports whether no person sits at any process of a session, so that a halt ends them all.
func onlyUnattended(session *fleet.Session) bool {
	attended := func(process *fleet.Process) bool { return !process.Unattended }
	return session.Process != nil && !slices.ContainsFunc(session.Processes(), attended)
}

// haltStep ends a main thread's turn, and keeps it from being woken. A print run is ended.
func (p planner) haltStep(node fleet.Node) (step, error) {
	session := node.Session
	switch {
	case !node.IsSession():
		return step{}, fmt.Errorf("only a session can be halted; `fleettop kill` stops %s, and its session is %s",
			node.Label(), fleet.ShortID(session.ID))
	case !session.Live():
		return step{}, fmt.Errorf("there is nothing to halt: %s has ended", node.Label())
	case onlyUnattended(session):
		return endPrintRunStep(node), nil
	}
	s := step{
		question: "Halt the main thread of " + node.Label() + "?", roots: []string{session.Root},
		notes: routeWarnings(session),
	}
	outcome := fleet.Outcome{Message: node.Label() + ": its main thread is halted until you type a prompt there"}
	if session.MainAtWork {
		s.ask = true
		s.notes = append(s.notes, routeNotes(session, control.KillPlan{})...)
		outcome.Message = node.Label() + ": halting its main thread until you type a prompt there"
		outcome.Stopping = []fleet.Ref{session.Ref()}
	}
	s.take = func(context.Context) (fleet.Outcome, error) {
		placed := p.installer.Place(control.MarksOn(node, fleet.MarkHalt, control.Order{Reason: haltedByUser})...)
		if err := errors.Join(placed, endPrintRuns(session), p.unreached(session)); err != nil {
			return fleet.Outcome{}, fmt.Errorf("the halt did not take: %w", err)
		}
		return outcome, nil
	}
	return s, nil
}

// endPrintRunStep needs no hook, and so works where none can run.
func endPrintRunStep(node fleet.Node) step {
	return step{
		ask: true, question: fmt.Sprintf("End %s, a print run?", node.Label()),
		notes: []string{
			"A print run is ended by SIGTERM, so that its script sees it fail. `claude --resume` can continue it.",
		},
		take: func(context.Context) (fleet.Outcome, error) {
			if err := endPrintRuns(node.Session); err != nil {
				return fleet.Outcome{}, err
			}
			return fleet.Outcome{
				Message: node.Label() + ": ending the print run", Stopping: []fleet.Ref{node.Ref()},
			}, nil
		},
	}
}

func endPrintRuns(session *fleet.Session) error {
	var faults []error
	for _, process := range session.Processes() {
		if !process.Unattended {
			continue
		}
		err := claude.EndPrintRun(process.ProcessID, process.Started, "The user stopped it.")
		if !errors.Is(err, proc.ErrGone) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}
