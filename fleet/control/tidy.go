package control

import (
	"errors"
	"os"
	"slices"
	"time"

	"fleettop/internal/proc"
)

const (
	// longGone is how long a session's marks and budgets wait for it to be resumed.
	longGone  = 7 * 24 * time.Hour
	tidyEvery = 24 * time.Hour
)

// Tidy clears away what belongs to long-gone sessions, and what crashed processes left.
func (s Store) Tidy() error {
	if _, err := os.Stat(s.dir); err != nil {
		return nil
	}
	_ = touch(s.path(armedFlag))
	var faults []error
	clearAway := func(dir string, stale func(path string) bool) {
		for _, name := range names(s.path(dir)) {
			if path := s.path(dir, name); stale(path) {
				faults = append(faults, remove(path))
			}
		}
	}
	ledger := s.Ledger()
	clearAway(budgetsDir, func(path string) bool {
		budget, err := readRecord[Budget](path)
		return err == nil && budget.Host.Session != "" && budget.Host.longGone(budget.At) &&
			!slices.ContainsFunc(ledger.Related(budget.Host), func(entry LedgerEntry) bool { return !entry.longGone(entry.At) })
	})
	clearAway(marksDir, func(path string) bool {
		_, err := readRecord[Mark](path)
		return err != nil && age(path) > longGone
	})
	clearAway(heldDir, func(path string) bool {
		held, _ := readRecord[hold](path)
		return proc.Check(held.Hook, time.Time{}) != proc.Alive
	})
	clearAway(pluginsDir, func(path string) bool {
		report, _ := readRecord[Report](path)
		return !report.current()
	})
	for _, dir := range []string{askingDir, spawnsDir} {
		clearAway(dir, func(path string) bool { return age(path) > longGone })
	}
	return errors.Join(append(faults, s.Lift(func(mark Mark, _ Order) bool {
		return !mark.inForce() || mark.Host.longGone(mark.Renewed)
	}))...)
}

func (h Host) longGone(since time.Time) bool {
	return time.Since(since) > longGone && age(h.Transcript) > longGone && !h.alive()
}
