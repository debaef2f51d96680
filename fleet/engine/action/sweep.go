package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/limit"
	"fleettop/fleet/sweep"
)

// sweepStep works out an action on a sweep. Its runner does what concerns its workers.
func (p planner) sweepStep(folder sweep.Folder) (step, error) {
	if p.action.Kind == fleet.ActJudge {
		return p.judgeStep(folder)
	}
	view := folder.View()
	if _, err := view.Refresh(); err != nil {
		return step{}, err
	}
	switch p.action.Kind {
	case fleet.ActKill, fleet.ActHalt, fleet.ActEndProcess:
		return p.stopSweepStep(view), nil
	case fleet.ActRetry:
		return p.retryStep(view)
	case fleet.ActApply:
		return p.applyStep(view)
	case fleet.ActRemove:
		return p.removeStep(view)
	case fleet.ActBudget:
		return p.sweepBudgetStep(view)
	}
	request := sweep.Request{Kind: p.action.Kind, Limits: p.action.Limits}
	s := p.tellStep(view, request)
	if view.ResumedBy(request) {
		s.question, s.notes = view.AskResume(request)
	}
	if view.ResumedBy(request) && view.Exited {
		s.terms = []string{s.question}
		s.ask = p.action.By == fleet.ByUI // a command says what it wants, and one key may be a slip
	}
	return s, nil
}

func (p planner) workerStep(worker *fleet.Session) (step, error) {
	view, err := p.opts.Sweeps().Read(worker.SweepID)
	if err != nil {
		return step{}, err
	}
	request := sweep.Request{Kind: p.action.Kind, Session: worker.ID}
	if request.Kind == fleet.ActEndProcess || request.Kind == fleet.ActHalt {
		request.Kind = fleet.ActKill
	}
	s := p.tellStep(view, request)
	s.question = fmt.Sprintf("Kill the worker %q of sweep %q?", worker.Title, view.Plan.Name)
	return s, nil
}

func (p planner) stopSweepStep(view sweep.View) step {
	s := p.tellStep(view, sweep.Request{Kind: fleet.ActKill})
	s.question = fmt.Sprintf("Stop sweep %q and all its workers?", view.Plan.Name)
	s.notes = []string{"A stopped sweep keeps its results and can be resumed."}
	return s
}

func (p planner) sweepBudgetStep(view sweep.View) (step, error) {
	amount := p.action.Amount
	switch {
	case p.action.Then != "" && p.action.Then != fleet.ThenKill:
		return step{}, fleet.Invalid.With("a sweep's budget always stops it, resumably; leave out --then")
	case !amount.Off && amount.USD <= 0:
		return step{}, fleet.Invalid.With("a sweep's budget must be above zero; to have it spend no more, stop it")
	}
	limits := view.Limits
	limits.Budget = amount.USD
	spent := cmp.Or(amount.Spent, new(view.Cost().SafeUSD))
	if amount.More {
		limits.Budget += *spent
	}
	s := p.tellStep(view, sweep.Request{Kind: fleet.ActBudget, Limits: &limits})
	s.spent = spent
	return s, nil
}

// tellStep passes a request to the sweep's runner.
func (p planner) tellStep(view sweep.View, request sweep.Request) step {
	target := view.Folder.Ref()
	target.ID = cmp.Or(request.Session, target.ID)
	stops := request.Kind == fleet.ActKill
	tell := func(ctx context.Context) (outcome fleet.Outcome, err error) {
		if view.ResumedBy(request) {
			if err := p.checkUnspent(ctx); err != nil {
				return outcome, err
			}
		}
		if outcome.Message, err = view.Tell(ctx, request); err == nil && stops {
			outcome.Stopping = []fleet.Ref{target}
		}
		return outcome, err
	}
	return step{target: target, ask: stops, loosens: view.LoosenedBy(request), take: tell}
}

// checkUnspent refuses to set a sweep going under a limit that would hold it from its first request.
func (s *Service) checkUnspent(ctx context.Context) (err error) {
	installer := s.opts.Installer()
	if !installer.Guarded() {
		return nil
	}
	state := installer.Reader(installer.Dirs().Config).Read()
	snapshot := &fleet.Snapshot{}
	if state.Terms().OnTheDay() {
		if snapshot, err = s.fleet.ReadNow(ctx, local.Today); err != nil {
			return err
		}
	}
	for _, l := range new(limit.Measurer).Measure(snapshot, state.Terms(), time.Now()) {
		if l.Everything() && l.Reached && l.Then != fleet.ThenWarn {
			return errors.New("no worker can start. " + l.Reason())
		}
	}
	return nil
}
