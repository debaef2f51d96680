// Package report writes what came of a sweep: as Markdown, JSON or CSV.
package report

import (
	"encoding/json"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
)

// Outcome is a sweep as `--json` prints it.
type Outcome struct {
	Schema    int                    `json:"schema"`
	ID        string                 `json:"id"`
	Name      string                 `json:"name"`
	Status    fleet.SweepStatus      `json:"status"`
	Reason    *string                `json:"reason"`
	Started   time.Time              `json:"started"`
	ResetsAt  time.Time              `json:"resets_at,omitzero"`
	Total     int                    `json:"total"`
	Succeeded int                    `json:"succeeded"`
	Unchanged int                    `json:"unchanged"`
	Failed    int                    `json:"failed"`
	Count     *int64                 `json:"count"`
	Totals    map[string]json.Number `json:"totals"`
	CostUSD   float64                `json:"cost_usd"`
	Unpriced  bool                   `json:"unpriced"`
	BudgetUSD *float64               `json:"budget_usd"`
	Projected *float64               `json:"projected_cost_usd"`
	Report    *string                `json:"report"`
	Summary   *string                `json:"summary"`
	Items     []Item                 `json:"items"`
}

// Item is one item of an Outcome.
type Item struct {
	Item       string           `json:"item"`
	Status     fleet.ItemStatus `json:"status"`
	Wave       int              `json:"wave"`
	Attempts   int              `json:"attempts"`
	SessionID  *string          `json:"session_id"`
	CostUSD    float64          `json:"cost_usd"`
	Result     journal.Result   `json:"result"`
	Error      *string          `json:"error"`
	LastAnswer journal.Result   `json:"last_answer,omitempty"`
	Branch     string           `json:"branch,omitempty"`
	Diff       string           `json:"diff,omitempty"`
	Files      []string         `json:"files"`
	Notes      []string         `json:"notes"`
	Review     *string          `json:"review"`
}

// NewOutcome reads every result of a sweep.
func NewOutcome(j *journal.Reader) (Outcome, error) {
	s := j.Sweep()
	out := Outcome{
		Schema: 1, ID: s.ID, Name: s.Name, Status: s.Status, Reason: orNull(s.Reason), Started: s.Started, ResetsAt: s.ResetsAt,
		Total: len(s.Items), Succeeded: s.Succeeded, Unchanged: s.Unchanged, Failed: s.Failed, Count: s.Count, Totals: j.Totals().Numbers(),
		CostUSD: s.CostUSD, Unpriced: s.Unpriced, BudgetUSD: s.BudgetUSD, Report: orNull(s.Report), Items: make([]Item, len(s.Items)),
	}
	if s.ToGo != nil {
		out.Projected = new(j.Cost().SafeUSD + s.ToGo.USD)
	}
	for i, item := range s.Items {
		result, err := resultOf(j, &j.Jobs[i])
		if err != nil {
			return Outcome{}, err
		}
		last, err := j.LastAnswer(&j.Jobs[i])
		if err != nil {
			return Outcome{}, err
		}
		out.Items[i] = Item{
			Item: item.Item, Status: item.Status, Wave: item.Wave, Attempts: item.Attempts, SessionID: orNull(item.SessionID),
			CostUSD: item.CostUSD, Result: result, Error: orNull(item.Error), Branch: item.Branch, Diff: item.Diff, LastAnswer: last,
			Files: append([]string{}, item.Files...), Notes: append([]string{}, item.Notes...), Review: orNull(string(item.Review)),
		}
	}
	summary, err := resultOf(j, j.Summary())
	out.Summary = orNull(journal.Text(summary))
	return out, err
}

// resultOf returns the result of a job that has one, and otherwise nil.
func resultOf(j *journal.Reader, job *journal.Job) (journal.Result, error) {
	if job == nil || !job.Status.Answered() {
		return nil, nil
	}
	return j.Result(job)
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
