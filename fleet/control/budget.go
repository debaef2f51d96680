package control

import (
	"errors"
	"time"

	"fleettop/fleet/limit"
	"fleettop/internal/record"
)

// Budget is a spend limit as it is stored.
type Budget struct {
	limit.Budget
	Owner Owner     `json:"host,omitzero"`
	At    time.Time `json:"at"`
}

// Terms returns the budget as it is measured.
func (b Budget) Terms() limit.Budget {
	b.OnSession = b.Target == b.Owner.Session
	return b.Budget
}

func (s Store) budgetPath(target string) string { return s.Path(budgetsDir, record.FileName(target)) }

// SetBudget stores a budget in place of any on the same target.
func (s Store) SetBudget(budget Budget) error {
	budget.At = time.Now()
	return s.Locked(func() error {
		return errors.Join(s.writeFreeingSpace(func() error { return record.Keep(s.budgetPath(budget.Target), budget) }), s.updateFlags())
	})
}

// RemoveBudget removes the budget on a target.
func (s Store) RemoveBudget(target string) error {
	return s.Locked(func() error { return errors.Join(record.Remove(s.budgetPath(target)), s.updateFlags()) })
}
