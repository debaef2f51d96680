package action

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"fleettop/fleet"
	"fleettop/fleet/engine/usage"
	"fleettop/fleet/history"
	"fleettop/fleet/sweep"
	"fleettop/internal/humanize"
)

// reviewedSweep spares each key of a review the reading of the whole journal.
type reviewedSweep struct {
	mu   sync.Mutex
	view sweep.View
}

func (r *reviewedSweep) with(folder sweep.Folder, use func(sweep.View) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.view.Folder != folder {
		r.view = folder.View()
	}
	if _, err := r.view.Refresh(); err != nil {
		return err
	}
	return use(r.view)
}

// ItemWork is part of fleet.Source.
func (s *Service) ItemWork(ctx context.Context, ref fleet.Ref, index int) (work fleet.ItemWork, err error) {
	err = s.reviewed.with(s.opts.Sweeps().Folder(filepath.Base(ref.ID)), func(view sweep.View) error {
		work, err = view.Work(ctx, index)
		return err
	})
	return work, err
}

func (p planner) judgeStep(folder sweep.Folder) (step, error) {
	items := p.action.Items
	s := step{unlogged: true} // the sweep keeps its own verdicts
	s.take = func(context.Context) (fleet.Outcome, error) {
		record := func(view sweep.View) error { return view.Review(items, p.action.Verdict) }
		if err := p.reviewed.with(folder, record); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: fmt.Sprint(p.action.Verdict, " ", humanize.Plural(len(items), "item"))}, nil
	}
	return s, p.reviewed.with(folder, func(view sweep.View) error { return view.CheckEnded(items) })
}

func (p planner) retryStep(view sweep.View) (step, error) {
	retry, err := view.CheckRetry(p.action.Retry)
	if err != nil {
		return step{}, err
	}
	s := asking(view.AskRetry(retry))
	s.terms = []string{fmt.Sprint("for the rest too: ", retry.Rest)}
	items := view.Sweep().Items
	for _, index := range retry.Items { // a retry sets their work and verdicts aside
		s.terms = append(s.terms, fmt.Sprint(items[index].Review, " ", items[index].Commit))
	}
	s.loosens = view.LoosenedBy(sweep.Request{Kind: fleet.ActResume, Limits: p.action.Limits})
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		if err := p.checkUnspent(ctx); err != nil {
			return fleet.Outcome{}, err
		}
		if err := view.Retry(ctx, retry, p.action.Limits); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: "running " + humanize.Plural(len(retry.Items), "item") + " again"}, nil
	}
	return s, nil
}

func (p planner) applyStep(view sweep.View) (step, error) {
	items, err := view.ToApply(p.action.OnlyAccepted)
	if err != nil {
		return step{}, err
	}
	const harmless = "Your checkout is not touched. An item that conflicts is left out and named."
	s := step{
		ask:      p.action.By == fleet.ByUI,
		question: fmt.Sprintf("Gather the changes of %s onto one new branch?", humanize.Plural(len(items), "item")),
		notes:    append(view.Sweep().ApplyNotes(p.action.OnlyAccepted), harmless),
	}
	for _, item := range items {
		s.terms = append(s.terms, item.Branch+" "+item.Commit)
	}
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		applied, err := view.Apply(ctx, items)
		if err != nil {
			return fleet.Outcome{}, err
		}
		leftOut := len(applied.Conflicts) + len(applied.Missing)
		message := fmt.Sprintf("%d on %s, %d left out", len(applied.Items), applied.Branch, leftOut)
		return fleet.Outcome{Message: message, Applied: &applied}, nil
	}
	return s, nil
}

func (p planner) removeStep(view sweep.View) (step, error) {
	question, err := view.AskRemove()
	s := asking(question)
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		// Without it, what the workers spent is only listed under their own folders.
		_ = history.NewStore(p.opts.Dirs.State).Keep(ctx, history.News{Worktrees: usage.OfSweep(view)})
		if err := view.Remove(ctx); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: fmt.Sprintf("deleted sweep %s, %q", view.ID, view.Plan.Name)}, nil
	}
	return s, err
}

func asking(plan fleet.Plan) step {
	return step{ask: true, question: plan.Question, notes: plan.Notes, terms: plan.Terms}
}
