package schema

import (
	"encoding/json"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
)

// Sweep is a sweep as `--json` prints it.
type Sweep struct {
	Schema    int                    `json:"schema"`
	ID        string                 `json:"id"`
	Host      *string                `json:"host"`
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
	Items     []SweepItem            `json:"items"`
}

// SweepItem is one item of an Sweep.
type SweepItem struct {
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

// NewSweepSummary leaves out all that takes reading a sweep's results.
func NewSweepSummary(host string, s *fleet.Sweep) Sweep {
	return Sweep{
		Schema: Version, ID: s.ID, Host: OrNull(host), Name: s.Name, Status: s.Status, Reason: OrNull(s.Reason),
		Started: s.Started, ResetsAt: s.ResetsAt,
		Total: len(s.Items), Succeeded: s.Succeeded, Unchanged: s.Unchanged, Failed: s.Failed, Count: s.Count,
		CostUSD: s.CostUSD, Unpriced: s.Unpriced, BudgetUSD: s.BudgetUSD, Report: OrNull(s.Report),
	}
}

// NewSweep reads every result of a sweep. host is what the reader calls the machine, or empty.
func NewSweep(host string, j *journal.Reader) (Sweep, error) {
	s := j.Sweep()
	out := NewSweepSummary(host, s)
	out.Totals = j.Totals().Numbers()
	out.Items = make([]SweepItem, len(s.Items))
	if s.ToGo != nil {
		out.Projected = new(j.Cost().SafeUSD + s.ToGo.USD)
	}
	for i, item := range s.Items {
		result, err := j.Answer(&j.Jobs[i])
		if err != nil {
			return Sweep{}, err
		}
		last, err := j.LastAnswer(&j.Jobs[i])
		if err != nil {
			return Sweep{}, err
		}
		out.Items[i] = SweepItem{
			Item: item.Item, Status: item.Status, Wave: item.Wave, Attempts: item.Attempts,
			SessionID: OrNull(item.SessionID),
			CostUSD:   item.CostUSD, Result: result, Error: OrNull(item.Error), Branch: item.Branch, Diff: item.Diff,
			LastAnswer: last,
			Files:      append([]string{}, item.Files...), Notes: append([]string{}, item.Notes...),
			Review: OrNull(string(item.Review)),
		}
	}
	summary, err := j.Answer(j.Summary())
	out.Summary = OrNull(journal.Text(summary))
	return out, err
}

// Sweeps is what sweep ls prints.
type Sweeps struct {
	Schema int     `json:"schema"`
	Sweeps []Sweep `json:"sweeps"`
}
