package control

import (
	"errors"
	"time"

	"fleettop/fleet"
)

// Budget is a spend limit that a person set.
type Budget struct {
	Target string             `json:"target"` // a session, an agent, a workflow run, or fleet.BudgetDay
	Host   Host               `json:"host,omitzero"`
	USD    float64            `json:"usd"`
	Then   fleet.BudgetAction `json:"then"`
	At     time.Time          `json:"at"`
}

// Key names the budget in the orders that it gives.
func (b Budget) Key() string { return "budget " + b.Target }

// SetBudget stores a budget in place of any on the same target.
func (s Store) SetBudget(budget Budget) error {
	budget.At = time.Now()
	return s.locked(func() error {
		return errors.Join(s.unwritable(keepRecord(s.path(budgetsDir, fileName(budget.Target)), budget)), s.updateFlags())
	})
}

// RemoveBudget removes the budget on a target.
func (s Store) RemoveBudget(target string) error {
	return s.locked(func() error { return errors.Join(remove(s.path(budgetsDir, fileName(target))), s.updateFlags()) })
}
