package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/limit"
	"fleettop/fleet/sweep"
)

// Sweeps returns the store of sweeps, to read from.
func (e *Engine) Sweeps() sweep.Store { return sweep.NewStore(e.opts.Dirs.State) }

// sweepStep hands an action on a sweep, or on one of its workers, to the sweep's runner.
func (p planner) sweepStep(node fleet.Node) (step, error) {
	request := sweep.Request{Kind: p.action.Kind}
	if request.Kind == fleet.ActEndProcess || request.Kind == fleet.ActHalt {
		request.Kind = fleet.ActKill
	}
	id := node.ID()
	if node.Sweep == nil {
		id, request.Session = node.Session.SweepID, node.Session.ID
	}
	view, err := p.engine.Sweeps().Read(id)
	if err != nil {
		return step{}, err
	}
	if request.Session == "" && request.Kind == fleet.ActKill {
		return p.stopSweepStep(view), nil
	}
	if err := p.setSweepBudget(view, &request); err != nil {
		return step{}, err
	}
	s := p.tellSweepStep(view, request, node.ID())
	if s.ask {
		s.question = fmt.Sprintf("Kill the worker %q of sweep %q?", node.Session.Title, view.Plan.Name)
	} else if view.Exited && p.action.By == fleet.ByUI && request.Kind != fleet.ActBudget && view.ResumedBy(request) {
		s.ask = true // a command says what it wants, and one key may be a slip
		s.question, s.notes = view.AskResume(request)
	}
	return s, nil
}

func (p planner) stopSweepStep(view sweep.View) step {
	s := p.tellSweepStep(view, sweep.Request{Kind: fleet.ActKill}, view.ID)
	s.question = fmt.Sprintf("Stop sweep %q and all its workers?", view.Plan.Name)
	s.notes = []string{"A stopped sweep keeps its results and can be resumed."}
	return s
}

func (p planner) tellSweepStep(view sweep.View, request sweep.Request, target string) step {
	stops := request.Kind == fleet.ActKill
	return step{target: target, ask: stops, take: func(ctx context.Context) (fleet.Outcome, error) {
		message, err := p.engine.tellSweep(ctx, view, request)
		if err != nil || !stops {
			return fleet.Outcome{Message: message}, err
		}
		return fleet.Outcome{Message: message, Stopping: []string{target}}, nil
	}}
}

func (p planner) setSweepBudget(view sweep.View, request *sweep.Request) error {
	action := p.action
	switch {
	case action.Then != "" && action.Then != fleet.ThenKill:
		return errors.New("a sweep's budget always stops it, resumably; leave out --then")
	case action.USD != nil && *action.USD <= 0:
		return errors.New("a sweep's budget must be above zero; to have it spend no more, stop it")
	case action.USD == nil && action.Kind != fleet.ActBudget:
		return nil
	}
	request.Limits = new(view.Limits)
	request.Limits.Budget = 0
	if action.USD != nil {
		request.Limits.Budget = *action.USD
	}
	if action.More {
		request.Limits.Budget += view.Cost().SafeUSD
	}
	return nil
}

// TellSweep is Do for a sweep, without the need to read the fleet first.
func (e *Engine) TellSweep(ctx context.Context, view sweep.View, request sweep.Request) (string, error) {
	if e.opts.ReadOnly {
		return "", ErrReadOnly
	}
	message, err := e.tellSweep(ctx, view, request)
	e.logSweep(request.Kind, view.ID, message, err)
	return message, err
}

func (e *Engine) tellSweep(ctx context.Context, view sweep.View, request sweep.Request) (string, error) {
	if e.opts.ByAgent && view.LoosenedBy(request) {
		return "", ErrByAgent
	}
	if view.ResumedBy(request) {
		if err := e.checkUnspent(); err != nil {
			return "", err
		}
	}
	return view.Tell(ctx, request)
}

// checkUnspent refuses to set a sweep going under a limit that would hold it from its first request.
func (e *Engine) checkUnspent() error {
	installer := e.Installer()
	if !installer.Guarded() {
		return nil
	}
	state := installer.Reader(installer.Dirs().Config).Read()
	snapshot, terms := &fleet.Snapshot{}, state.Terms()
	if terms.OnTheDay() {
		snapshot = e.readAfresh(local.Today)
	}
	for _, l := range new(limit.Measurer).Measure(snapshot, terms, time.Now()) {
		if l.Everything() && l.Reached && l.Then != fleet.ThenWarn {
			return errors.New("no worker can start. " + l.Reason())
		}
	}
	return nil
}

// WorkerCommands returns the commands that resume and fork a session of a sweep.
func (e *Engine) WorkerCommands(id, sessionID string) (fleet.WorkerCommands, error) {
	view, err := e.Sweeps().Read(id)
	if err != nil {
		return fleet.WorkerCommands{}, err
	}
	return view.Commands(sessionID)
}
