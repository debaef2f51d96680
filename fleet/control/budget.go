package control

import (
	"errors"
	"time"

	"fleettop/fleet"
	"fleettop/internal/record"
)

func (s Store) budgetPath(target string) string { return s.Path(budgetsDir, record.FileName(target)) }

// SetBudget stores a budget in place of any on the same target.
func (s Store) SetBudget(budget fleet.Budget) error {
	budget.At = time.Now()
	return s.Locked(func() error {
		keep := func() error { return record.Keep(s.budgetPath(budget.Target), budget) }
		return errors.Join(s.writeFreeingSpace(keep), s.updateFlags())
	})
}

// RemoveBudget removes the budget on a target.
func (s Store) RemoveBudget(target string) error {
	return s.Locked(func() error { return errors.Join(record.Remove(s.budgetPath(target)), s.updateFlags()) })
}
