package limit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/config"
	"fleettop/internal/humanize"
)

// Terms are the limits that the user has set, and the plan's quota that some are on.
type Terms struct {
	Budgets []fleet.Budget
	Rules   []config.Rule
	Quota   []fleet.QuotaWindow
}

// OnTheDay reports whether any limit counts the day's spend.
func (t Terms) OnTheDay() bool {
	return slices.ContainsFunc(t.Budgets, func(budget fleet.Budget) bool { return budget.Target == fleet.BudgetDay }) ||
		slices.ContainsFunc(t.Rules, func(rule config.Rule) bool { return rule.DayUSD != nil })
}

// OnSessions reports whether any limit counts a session's spend.
func (t Terms) OnSessions() bool {
	return slices.ContainsFunc(t.Budgets, func(budget fleet.Budget) bool { return budget.OnSession() }) ||
		slices.ContainsFunc(t.Rules, func(rule config.Rule) bool { return rule.SessionUSD != nil })
}

// Measurer keeps each unchanged session's spend for the day from one snapshot to the next. Its zero value is ready.
type Measurer struct {
	midnight time.Time
	today    map[*fleet.Session]float64
}

// measuring is one snapshot being measured.
type measuring struct {
	*Measurer
	snapshot *fleet.Snapshot
	accounts fleet.Accounts
	terms    Terms
	now      time.Time
}

// Measure sets every budget and rule against a snapshot. A budget of a session, an agent or a
// workflow run takes the place of the rules on that same spend.
func (m *Measurer) Measure(snapshot *fleet.Snapshot, terms Terms, now time.Time) []Limit {
	if len(terms.Budgets) == 0 && len(terms.Rules) == 0 {
		return nil
	}
	at := measuring{m, snapshot, snapshot.Accounts(), terms, now}
	var limits []Limit
	overridden := map[Scope]bool{}
	for _, budget := range terms.Budgets {
		if !budget.Lapsed(now) {
			l := at.ofBudget(budget)
			limits = append(limits, l)
			overridden[l.Scope] = !l.Everything() || budget.HasAllowance(now)
		}
	}
	for _, rule := range terms.Rules {
		for _, l := range at.ofRule(rule) {
			if !l.Dollars || !overridden[l.Scope] {
				limits = append(limits, l)
			}
		}
	}
	return limits
}

func (m measuring) ofBudget(budget fleet.Budget) Limit {
	var l Limit
	switch {
	case budget.HasAllowance(m.now):
		l = m.day(budget.Today.USD)
	case budget.Target == fleet.BudgetDay:
		l = m.day(budget.USD)
	case budget.OnSession():
		l = m.session(m.snapshot.Clears.Account(budget.Target), budget.USD)
	default:
		l = m.subtree(budget.Target, budget.USD)
	}
	l.Target = cmp.Or(l.Target, budget.Target)
	l.Key = BudgetKey(budget)
	l.By = fleet.BudgetPrefix + humanize.USD(l.Max)
	l.Then = budget.Then
	l.Remedy = fmt.Sprintf(
		"The user can raise it with `fleettop budget %s +USD`, or remove it with `fleettop budget %[1]s off`.",
		fleet.ShortID(l.Target))
	return l
}

func spendLimit(what string, used, usd float64) Limit {
	return Limit{
		Limit: fleet.Limit{Used: used, Max: usd}, Dollars: true, Reached: used >= usd-fleet.RoundingUSD,
		Fact: fmt.Sprintf("The %s budget %s is spent.", humanize.USD(usd), what),
	}
}

func (m measuring) subtree(id string, usd float64) Limit {
	for node := range m.snapshot.Nodes() {
		if node.Sweep == nil && node.ID() == id {
			return m.subtreeOf(node, usd)
		}
	}
	return Limit{Limit: fleet.Limit{Max: usd}, Scope: Scope{Subtree: id}, Dollars: true}
}

func (m measuring) subtreeOf(node fleet.Node, usd float64) Limit {
	l := spendLimit("of "+node.ID()+" and the agents under it", m.accounts.Of(node).SafeUSD, usd)
	l.Subtree = node.ID()
	l.Target = node.ID()
	l.Undecided = node.Session.Loading
	if node.Session.Live() {
		l.Nodes = []fleet.Node{node}
	}
	return l
}

// session measures the sessions that /clear has joined as one.
func (m measuring) session(account string, usd float64) Limit {
	spend := m.accounts.OfAccount(account)
	for _, session := range m.snapshot.Sessions { // the live ones come first
		if session.ID == account {
			spend = m.accounts.Of(fleet.Node{Session: session})
			break
		}
	}
	l := spendLimit("of this session", spend.SafeUSD, usd)
	l.Halts = true
	m.holdAccount(&l, account)
	return l
}

// holdAccount gives a limit the live sessions of an account, and its agents that work on in other sessions.
func (m measuring) holdAccount(l *Limit, account string) {
	l.Account = account
	for session := range m.snapshot.Live() {
		before := len(l.Nodes)
		if session.Account == account {
			l.Target = session.ID
			l.Nodes = append(l.Nodes, fleet.Node{Session: session})
		} else if session.Linked {
			for _, top := range (fleet.Node{Session: session}).Children() {
				if accountOf(top) == account {
					l.Nodes = append(l.Nodes, top)
				}
			}
		}
		l.Undecided = l.Undecided || session.Loading && len(l.Nodes) > before
	}
}

// accountOf is the account of a workflow run or an agent.
func accountOf(top fleet.Node) string {
	if agents := top.Agents(); len(agents) > 0 {
		return agents[0].Account
	}
	return top.Session.Account
}

func (m measuring) day(usd float64) Limit {
	midnight := fleet.Midnight(m.now)
	l := spendLimit("for today", m.spentSince(midnight), usd)
	l.Target = fleet.BudgetDay
	m.holdEverything(&l)
	// What is still to be read can add to the day. It can also show that a session's responses are copies.
	mayFall := slices.ContainsFunc(m.snapshot.Sessions, func(session *fleet.Session) bool {
		return session.Loading && session.TreeLastActive.After(midnight)
	})
	l.Undecided = mayFall && l.Reached || m.snapshot.Loading && !l.Reached
	return l
}

func (m measuring) spentSince(midnight time.Time) float64 {
	if !m.midnight.Equal(midnight) {
		m.midnight = midnight
		m.today = map[*fleet.Session]float64{}
	}
	var sum float64
	var counted int
	for _, session := range m.snapshot.Sessions {
		if session.TreeLastActive.Before(midnight) {
			continue
		}
		if _, known := m.today[session]; !known {
			m.today[session] = session.SpendSince(midnight).SafeUSD
		}
		sum += m.today[session]
		counted++
	}
	if len(m.today) > counted {
		current := make(map[*fleet.Session]bool, len(m.snapshot.Sessions))
		for _, session := range m.snapshot.Sessions {
			current[session] = true
		}
		maps.DeleteFunc(m.today, func(session *fleet.Session, _ float64) bool { return !current[session] })
	}
	return sum
}

func (m measuring) holdEverything(l *Limit) {
	l.Halts = true
	for session := range m.snapshot.Live() {
		if session.SweepID == "" {
			l.Nodes = append(l.Nodes, fleet.Node{Session: session})
		}
	}
}
