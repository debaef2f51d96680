package limit

import (
	"slices"
	"time"

	"fleettop/fleet"
)

// BudgetKey names a budget in the orders that it gives.
func BudgetKey(budget fleet.Budget) string { return fleet.BudgetPrefix + budget.Target }

// Scope is what a limit holds. The zero value is every session and sweep.
type Scope struct {
	Account string // a session's, as in fleet.Session
	Subtree string // an agent or a workflow run
}

// Limit is a fleet.Limit with all that enforcing it takes.
type Limit struct {
	fleet.Limit
	Scope
	Key   string       // names it in the orders that it gives
	Nodes []fleet.Node // what is live under it, other than sweeps

	Dollars   bool
	Halts     bool // its kill also stops main threads
	Reached   bool
	Undecided bool      // its figures are still loading, so it neither acts nor lets go
	Deadline  time.Time // of its wrap-up, once the guard has set that
	Dormant   bool      // it is a rule on agents that have ended, and matters only if one is revived
	Fact      string    // what was reached, as a sentence
	Remedy    string
}

// Everything reports whether the scope is every session and sweep.
func (s Scope) Everything() bool { return s == Scope{} }

// Covers reports whether a request is made inside the scope.
func (s Scope) Covers(request Request) bool {
	if s.Subtree != "" {
		return slices.Contains(request.Lineage, s.Subtree)
	}
	return s.Account == "" || slices.Contains(request.Accounts, s.Account)
}

// Acts reports whether the limit is known to be reached.
func (l *Limit) Acts() bool { return l.Reached && !l.Undecided }

// Reason is what a thread that meets the limit is told.
func (l *Limit) Reason() string { return l.Fact + " " + l.Remedy }

// orders returns what a reached limit means for a request that it covers.
func (l *Limit) orders(request Request) []Order {
	order := Order{ByLimit: true, Reason: l.Reason()}
	as := func(kind fleet.MarkKind) Order {
		order.Kind = kind
		return order
	}
	switch l.Then {
	case fleet.ThenKill:
		order.KillsAll = true
		if l.Halts {
			return []Order{as(fleet.MarkFreeze), as(fleet.MarkHalt)}
		}
		return []Order{as(fleet.MarkFreeze)}
	case fleet.ThenPause:
		return []Order{as(fleet.MarkPause)}
	case fleet.ThenWrapUp: // its marks have the agents report, and the guard makes it a kill at the deadline
		if request.First && l.Halts {
			return []Order{as(fleet.MarkHalt)}
		}
		return []Order{as(fleet.MarkFreeze)}
	case fleet.ThenFreeze:
		if request.Sweep != "" && request.First && l.Everything() { // a new worker is a sweep's spawn
			return []Order{as(fleet.MarkPause)}
		}
		return []Order{as(fleet.MarkFreeze)}
	}
	return nil
}

// StopsSpending reports whether the limit, once reached, lets no request be sent.
func (l *Limit) StopsSpending() bool { return l.Then == fleet.ThenKill || l.Then == fleet.ThenPause }

// mustWait reports whether a budget may have nothing left for one more request.
func (l *Limit) mustWait(reserved []Reservation) bool {
	if !l.Dollars || !l.StopsSpending() {
		return false
	}
	taken := l.Used
	for i := range reserved {
		if l.Covers(reserved[i].Request) {
			taken += reserved[i].USD
		}
	}
	return l.Undecided || taken >= l.Max-fleet.RoundingUSD
}
