package journal

import (
	"slices"
	"time"

	"fleettop/fleet"
)

// Sweep returns the state as a value that shares nothing that changes with it.
func (s *State) Sweep() *fleet.Sweep {
	cost := s.Cost()
	sweep := &fleet.Sweep{
		ID: s.ID, Name: s.Plan.Name, Status: s.Status, Reason: s.Reason, Dir: s.Plan.Dir, Model: s.Plan.Models(),
		Started: s.Started, Wave: s.Wave, Waves: s.Plan.Waves(), Rolling: s.Plan.Spec.Rolling, Width: s.Width,
		Running:   CountWith(s.Items(), fleet.ItemRunning),
		Succeeded: CountWith(s.Items(), fleet.ItemSucceeded),
		Unchanged: CountWith(s.Items(), fleet.ItemUnchanged),
		Failed:    CountWith(s.Items(), fleet.ItemFailed),
		Count:     s.Count(), CostUSD: cost.USD, Unpriced: cost.Unpriced, Report: s.Report,
		Items: make([]fleet.SweepItem, len(s.Plan.Items)), Sessions: slices.Clip(s.Sessions),
		ToGo: s.ToGo(), Piloted: s.Piloted, ResetsAt: s.ResetsAt, Edits: s.Plan.Repo != nil,
		Abandoned: s.Abandoned,
	}
	sweep.Provider = fleet.Claude
	if s.Exited {
		sweep.Ended = s.Latest
	}
	if s.Limits.Budget > 0 {
		sweep.BudgetUSD = new(s.Limits.Budget)
	}
	if summary := s.Summary(); summary != nil {
		sweep.Summary = summary.Preview
	}
	for i := range sweep.Items {
		sweep.Items[i] = s.Item(i)
	}
	return sweep
}

// Item returns the item at an index.
func (s *State) Item(index int) fleet.SweepItem {
	job := &s.Jobs[index]
	return fleet.SweepItem{
		Item: s.Plan.Items[index], Status: job.Status, Wave: s.Plan.WaveOf(index), Attempts: job.Attempts,
		SessionID: job.Session().ID, CostUSD: job.Cost().USD, Result: job.Preview, Error: job.Error,
		Took: job.Took, Branch: job.Branch, Diff: job.Diff,
		Commit: job.Commit, Files: job.Files, Notes: job.Notes(), Review: job.Review,
	}
}

// ToGo projects the rest of the items from those that have ended, or returns nil if there are
// none of either. Items that failed at no cost say nothing of the rest, and are left out.
func (s *State) ToGo() *fleet.SweepEstimate {
	var samples, left int
	var took time.Duration
	var sampled, sunk float64
	for i := range s.Items() {
		switch job, usd := &s.Jobs[i], s.Jobs[i].Cost().SafeUSD; {
		case !job.Ended():
			left++
			sunk += usd
		case job.Status.Answered() || usd > 0:
			samples++
			sampled += usd
			took += job.Took
		}
	}
	if samples == 0 || left == 0 {
		return nil
	}
	width := max(1, s.Width)
	return &fleet.SweepEstimate{
		Time: took / time.Duration(samples) * time.Duration((left+width-1)/width),
		USD:  max(0, sampled/float64(samples)*float64(left)-sunk),
	}
}
