// Package fleet is the values that the rest of fleettop passes around: snapshots, actions and errors.
// They are plain, so that they survive a wire, and it imports only the standard library.
package fleet

import (
	"cmp"
	"iter"
	"time"
)

// Snapshot is the fleet at one moment. Nothing reachable from it ever changes.
type Snapshot struct {
	Revision  Revision
	Reordered Revision // at which a session or a sweep last came, went or moved

	At       time.Time
	Loading  bool       // history is still being read, so totals are too low
	Roots    []Root     // where the files were looked for
	Hosts    []Host     // the other machines; empty if this one alone is shown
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
	Host  string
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

// UnreadRoots counts the Claude folders that cannot be read.
func (s *Snapshot) UnreadRoots() (count int) {
	for _, root := range s.Roots {
		if root.Error != "" {
			count++
		}
	}
	return count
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

// SpendOn is SpendSince for the sessions of one host.
func (s *Snapshot) SpendOn(host string, since time.Time) (sum Spend) {
	for _, session := range s.Sessions {
		if session.Host == host {
			sum.Add(session.SpendSince(since))
		}
	}
	return sum
}

// CompareSessions is the order of a snapshot's sessions.
func CompareSessions(a, b *Session) int {
	switch {
	case a.Live() == b.Live():
		if order := b.Started.Compare(a.Started); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Host, b.Host))
	case a.Live():
		return -1
	}
	return 1
}

// CompareSweeps is the order of a snapshot's sweeps.
func CompareSweeps(a, b *Sweep) int {
	return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.ID, b.ID))
}

// SpendSince adds up, over all sessions, the responses given at or after t.
func (s *Snapshot) SpendSince(t time.Time) Spend {
	var sum Spend
	for _, session := range s.Sessions {
		sum.Add(session.SpendSince(t))
	}
	return sum
}
