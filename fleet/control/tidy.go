package control

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/meter"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

const (
	// longGone is how long a session's marks and budgets wait for it to be resumed.
	longGone   = 7 * 24 * time.Hour
	clearsLast = 90 * 24 * time.Hour
	seenLasts  = 30 * 24 * time.Hour
	tidyEvery  = 24 * time.Hour
)

const tidiedFile = "tidied"

// TidyDaily is Tidy for the gate, which is run far more often than that is needed.
func (s Store) TidyDaily() {
	if age(s.Path(tidiedFile)) > tidyEvery {
		s.Fault("tidy the store", s.Tidy())
	}
}

// Tidy clears away what belongs to long-gone sessions, and what crashed processes left.
func (s Store) Tidy() error {
	if _, err := os.Stat(s.dir); err != nil {
		return nil
	}
	faults := []error{s.createEmpty(tidiedFile), touch(s.Path(tidiedFile))}
	clearAway := func(dir string, stale func(path string) bool) {
		for _, name := range record.Names(s.Path(dir)) {
			if path := s.Path(dir, name); stale(path) {
				faults = append(faults, record.Remove(path))
			}
		}
	}
	clears := s.clears()
	clearAway(budgetsDir, func(path string) bool {
		budget, err := record.Read[fleet.Budget](path)
		return err == nil && (budget.Lapsed(time.Now()) || budget.Owner.Session != "" && budgetLongGone(budget, clears))
	})
	clearAway(MarksDir, func(path string) bool {
		_, err := record.Read[Mark](path)
		return err != nil && age(path) > longGone
	})
	clearAway(heldDir, func(path string) bool {
		held, _ := record.Read[hold](path)
		return proc.Check(held.Hook, time.Time{}) != proc.Alive
	})
	for _, dir := range []string{askingDir, attendedDir, mailDir, endedDir, spawnsDir, leavingDir, missedDir} {
		clearAway(dir, func(path string) bool { return age(path) > longGone })
	}
	clearAway(openDir, func(path string) bool {
		prompt, _ := record.Read[openPrompt](path)
		return !prompt.awaited()
	})
	clearAway(seenDir, func(path string) bool { return age(path) > seenLasts })
	clearAway(clearsDir, func(path string) bool { return age(path) > clearsLast })
	faults = append(faults, s.DropStaleReports(), meter.NewStore(s.StateDir()).Tidy())
	if s.Has(setupFile) {
		faults = append(faults, s.KeepSpareSpace())
	}
	lapsed := func(mark Mark, _ Order) bool { return !mark.inForce() || ownerLongGone(mark.Owner, mark.Renewed) }
	return errors.Join(append(faults, s.Lift(lapsed))...)
}

func ownerLongGone(owner fleet.Owner, since time.Time) bool {
	return time.Since(since) > longGone && age(owner.Transcript) > longGone && !Running(owner)
}

// budgetLongGone reports whether the budget's session is, and so are those that followed it by /clear.
func budgetLongGone(b fleet.Budget, clears []fleet.Clear) bool {
	chain := chainOf(clears)
	for later := range chain {
		transcript := filepath.Join(filepath.Dir(b.Owner.Transcript), later+".jsonl")
		if chain.Account(later) == chain.Account(b.Owner.Session) && age(transcript) <= longGone {
			return false
		}
	}
	return ownerLongGone(b.Owner, b.At)
}
