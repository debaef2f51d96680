// Package fleet is the model of a user's Claude Code agents, without I/O: the tree, status,
// prices, spend, caps and warnings. It publishes them as immutable snapshots.
package fleet

import (
	"iter"
	"time"
)

// Snapshot is the fleet at one moment. Nothing reachable from it ever changes, and a Session
// that did not change between two snapshots is the same pointer in both.
type Snapshot struct {
	At       time.Time
	Loading  bool       // history is still being read, so totals are too low
	Roots    []Root     // where the files were looked for
	Sessions []*Session // live ones first, then by start, newest first
	Sweeps   []*Sweep   // newest first
	Total    Spend
	Unpriced []string // models that have tokens and no price, sorted
	Damage   []Damage
	Problems []Problem // faults of the watching itself
	Control  Control
	Clears   ClearChain
	// MetersRead counts the meters' updates that its figures include.
	MetersRead uint64
}

// Root is one Claude folder.
type Root struct {
	Path  string
	Error string // why it cannot be read; empty if it can
}

// Damage is a file of which something could not be read.
type Damage struct {
	Path   string
	Lines  int    // lines on which a record was lost
	Reason string // set when the fault is something other than lines that do not parse
}

// Problem is a fault to show to the user, with its remedy.
type Problem struct {
	What string
	Fix  string
}

// DamagedLines counts the lines, in all files, on which a record was lost.
func (s *Snapshot) DamagedLines() int {
	lines := 0
	for _, d := range s.Damage {
		lines += d.Lines
	}
	return lines
}

// Live yields the sessions that have not ended.
func (s *Snapshot) Live() iter.Seq[*Session] {
	return func(yield func(*Session) bool) {
		for _, session := range s.Sessions {
			if !session.Live() || !yield(session) {
				return
			}
		}
	}
}

// SpendSince adds up, over all sessions, the responses given at or after t.
func (s *Snapshot) SpendSince(t time.Time) Spend {
	var sum Spend
	for _, session := range s.Sessions {
		sum.Add(session.SpendSince(t))
	}
	return sum
}
