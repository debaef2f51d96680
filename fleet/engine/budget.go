package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/humanize"
)

// limit is one budget or rule, measured against one thing that it holds.
type limit struct {
	key    string // names it in the orders that it gives
	by     string // names it to the user
	target string // an id, or fleet.BudgetDay; empty for the plan's quota
	then   fleet.BudgetAction
	nodes  []fleet.Node // what it acts on

	used, max float64
	dollars   bool
	halts     bool // its kill also stops main threads
	sweeps    bool // it holds sweeps too
	reached   bool
	undecided bool   // its figures are still loading, so it neither acts nor lets go
	fact      string // what was reached, as a sentence
	remedy    string
}

// accounts measures spend as budgets count it.
type accounts struct {
	snapshot *fleet.Snapshot
	state    control.State
	now      time.Time
	*tally
}

// tally is what accounts keep from one snapshot to the next, so that their work follows what changed.
type tally struct {
	listed   []*fleet.Session
	sessions map[string]*fleet.Session
	midnight time.Time
	today    map[*fleet.Session]float64 // spend since midnight
}

func (t *tally) accounts(snapshot *fleet.Snapshot, state control.State) accounts {
	if !slices.Equal(t.listed, snapshot.Sessions) {
		t.listed, t.sessions = snapshot.Sessions, make(map[string]*fleet.Session, len(snapshot.Sessions))
		for _, session := range snapshot.Sessions {
			t.sessions[session.ID] = session
		}
		maps.DeleteFunc(t.today, func(session *fleet.Session, _ float64) bool { return t.sessions[session.ID] != session })
	}
	return accounts{snapshot, state, time.Now(), t}
}

func (t *tally) spentSince(midnight time.Time) float64 {
	if !t.midnight.Equal(midnight) {
		t.midnight, t.today = midnight, map[*fleet.Session]float64{}
	}
	var sum float64
	for _, session := range t.listed {
		if session.TreeLastActive.Before(midnight) {
			continue
		}
		if _, known := t.today[session]; !known {
			t.today[session] = session.SpendSince(midnight).SafeUSD
		}
		sum += t.today[session]
	}
	return sum
}

// limits measures every budget and rule.
func (t *tally) limits(snapshot *fleet.Snapshot, state control.State) []limit {
	if len(state.Budgets) == 0 && len(state.Config.Rules) == 0 {
		return nil
	}
	a := t.accounts(snapshot, state)
	var limits []limit
	for _, budget := range state.Budgets {
		limits = append(limits, a.ofBudget(budget))
	}
	for _, rule := range state.Config.Rules {
		limits = append(limits, a.ofRule(rule)...)
	}
	return limits
}

func (a accounts) ofBudget(budget control.Budget) limit {
	var l limit
	family := a.family(budget.Host)
	switch budget.Target {
	case fleet.BudgetDay:
		l = a.day(budget.USD)
	case budget.Host.Session:
		l = a.session(family, budget.USD)
	default:
		for node := range (&fleet.Snapshot{Sessions: family}).Nodes() {
			if node.ID() == budget.Target {
				l = subtree(node, budget.USD)
			}
		}
	}
	if l.target == "" {
		l.target = budget.Target
	}
	l.key, l.by, l.then = budget.Key(), budgetPrefix+humanize.USD(budget.USD), budget.Then
	l.remedy = fmt.Sprintf("The user can raise it with `fleettop budget %s USD`, or remove it with `fleettop budget %[1]s off`.", fleet.ShortID(l.target))
	return l
}

func spendLimit(target, what string, used, usd float64) limit {
	return limit{
		target: target, used: used, max: usd, dollars: true, reached: used >= usd-1e-9, // sums of prices are not exact
		fact: fmt.Sprintf("The %s budget %s is spent.", humanize.USD(usd), what),
	}
}

func subtree(node fleet.Node, usd float64) limit {
	var spend fleet.Spend
	if node.Run != nil {
		spend = node.Run.Tree
	} else {
		spend = node.Agent.Tree
	}
	l := spendLimit(node.ID(), "of "+node.ID()+" and the agents under it", spend.SafeUSD, usd)
	l.undecided = node.Session.Loading
	if node.Session.Live() {
		l.nodes = []fleet.Node{node}
	}
	return l
}

// session measures the sessions of one process as one, so that /clear does not start the count again.
func (a accounts) session(family []*fleet.Session, usd float64) limit {
	used := a.unseen(family, time.Time{})
	for _, session := range family {
		used += session.Tree.SafeUSD
	}
	l := spendLimit("", "of this session", used, usd)
	l.halts, l.reached = true, l.reached && len(family) > 0
	for _, session := range family {
		l.undecided = l.undecided || session.Loading
		if session.Live() {
			l.target, l.nodes = session.ID, append(l.nodes, fleet.Node{Session: session})
		}
	}
	return l
}

func (a accounts) day(usd float64) limit {
	midnight := fleet.Midnight(a.now)
	l := spendLimit(fleet.BudgetDay, "for today", a.spentSince(midnight)+a.unseen(a.snapshot.Sessions, midnight), usd)
	a.holdEverything(&l)
	for _, session := range a.snapshot.Sessions {
		l.undecided = l.undecided || session.Loading && session.TreeLastActive.After(midnight)
	}
	l.undecided = l.undecided || a.snapshot.Loading && !l.reached
	return l
}

func (a accounts) holdEverything(l *limit) {
	l.halts, l.sweeps = true, true
	for session := range a.snapshot.Live() {
		if session.SweepID == "" {
			l.nodes = append(l.nodes, fleet.Node{Session: session})
		}
	}
}

// family returns a session with those that its process ran before and after /clear.
func (a accounts) family(host control.Host) []*fleet.Session {
	var family []*fleet.Session
	add := func(session *fleet.Session) {
		if session != nil && !slices.Contains(family, session) {
			family = append(family, session)
		}
	}
	for _, entry := range append(a.state.Ledger.Related(host), control.LedgerEntry{Host: host}) {
		add(a.sessions[entry.Session])
		for session := range a.snapshot.Live() {
			if entry.Is(session) {
				add(session)
			}
		}
	}
	return family
}

// gap is how far Claude Code's own total for a session is above the transcripts' sum.
func (a accounts) gap(session *fleet.Session) (usd float64, known bool) {
	reported := session.ReportedCostUSD
	for _, plugin := range a.state.Evidence.Plugins {
		if plugin.SessionID == session.ID && plugin.CostUSD != nil && (reported == nil || *plugin.CostUSD > *reported) {
			reported = plugin.CostUSD
		}
	}
	if reported == nil || session.Loading {
		return 0, false
	}
	return *reported - session.Tree.SafeUSD, true
}

// unseen is the spend that left no line in the transcripts, such as titles and cut streams: the
// growth of the gap in those of the sessions that were first seen after since.
func (a accounts) unseen(sessions []*fleet.Session, since time.Time) float64 {
	var sum float64
	counted := map[string]bool{}
	for _, entry := range a.state.Ledger.Sessions {
		session := a.sessions[entry.Session]
		if entry.GapUSD == nil || counted[entry.Session] {
			continue
		}
		counted[entry.Session] = true
		if entry.At.Before(since) || !slices.Contains(sessions, session) {
			continue
		}
		if gap, known := a.gap(session); known {
			sum += gap - *entry.GapUSD
		}
	}
	return max(0, sum)
}

// noteSessions returns the ledger with the live sessions in it, and whether that changed it.
func (a accounts) noteSessions() (control.Ledger, bool) {
	ledger, changed := a.state.Ledger, false
	ledger.Sessions = slices.Clone(ledger.Sessions)
	for session := range a.snapshot.Live() {
		if session.SweepID != "" { // it is never cleared, and there can be very many
			continue
		}
		host := control.HostOf(session)
		at := slices.IndexFunc(ledger.Sessions, func(e control.LedgerEntry) bool { return e.Session == host.Session && e.Process == host.Process })
		if at < 0 {
			at, changed = len(ledger.Sessions), true
			ledger.Sessions = append(ledger.Sessions, control.LedgerEntry{Host: host, At: a.now})
		}
		entry := &ledger.Sessions[at]
		if entry.Transcript != host.Transcript {
			entry.Transcript, changed = host.Transcript, true
		}
		if gap, known := a.gap(session); known && entry.GapUSD == nil {
			entry.GapUSD, changed = new(max(0, gap)), true // below 0 the total is only lagging
		}
	}
	return ledger, changed
}
