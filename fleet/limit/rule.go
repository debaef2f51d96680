package limit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/config"
)

// ofRule measures a rule against everything that it holds.
func (m measuring) ofRule(rule config.Rule) []Limit {
	measure, most := rule.Limit()
	then := fleet.BudgetAction(rule.Action())
	var limits []Limit
	switch measure {
	case config.DayUSD:
		limits = []Limit{m.day(most)}
	case config.QuotaPercent:
		limits = []Limit{m.quota(most, rule.Window)}
	case config.SubtreeUSD:
		limits = m.subtrees(most)
	case config.SessionUSD:
		for _, account := range m.liveAccounts() {
			limits = append(limits, m.session(account, most))
		}
	case config.Agents, config.SpawnsPerMinute:
		for _, account := range m.liveAccounts() {
			limits = append(limits, m.agents(account, measure, most, then))
		}
	}
	for i := range limits {
		l := &limits[i]
		l.By = fleet.RulePrefix + rule.Title()
		l.Then = then
		l.Target = cmp.Or(l.Target, l.Account)
		l.Key = fmt.Sprintf("%s, %s %v %s, on %s", l.By, measure, most, then, cmp.Or(l.Account, l.Target))
		l.Remedy = fmt.Sprintf("The user can change the rule %q in fleettop's config.toml.", rule.Title())
		if l.Dollars {
			l.Remedy = fmt.Sprintf("The user can allow more with `fleettop budget %s +USD`, or change the rule %q.",
				fleet.ShortID(l.Target), rule.Title())
		}
	}
	return limits
}

// liveAccounts lists the accounts on which anything can still spend.
func (m measuring) liveAccounts() []string {
	var accounts []string
	for session := range m.snapshot.Live() {
		accounts = append(accounts, session.Account)
		if !session.Linked {
			continue
		}
		for _, top := range (fleet.Node{Session: session}).Children() {
			if atWork(top) {
				accounts = append(accounts, accountOf(top))
			}
		}
	}
	slices.Sort(accounts)
	return slices.Compact(accounts)
}

func (m measuring) subtrees(most float64) []Limit {
	var limits []Limit
	for session := range m.snapshot.Live() {
		for _, top := range (fleet.Node{Session: session}).Children() {
			working := atWork(top)
			if !working && m.accounts.Of(top).SafeUSD < most-fleet.RoundingUSD {
				continue
			}
			l := m.subtreeOf(top, most)
			if !working {
				l.Dormant = true
				l.Nodes = nil
			}
			limits = append(limits, l)
		}
	}
	return limits
}

func atWork(top fleet.Node) bool {
	if top.Run != nil {
		return !top.Run.Status.Ended()
	}
	return slices.ContainsFunc(top.Agents(), func(agent *fleet.Agent) bool { return !agent.Status.Ended() })
}

func (m measuring) agents(account string, measure config.Measure, most float64, then fleet.BudgetAction) Limit {
	l := Limit{Fact: fmt.Sprintf("This session has reached its limit of %v agents.", most)}
	l.Max = most
	m.holdAccount(&l, account)
	var since time.Time
	if measure == config.SpawnsPerMinute {
		since = m.now.Add(-time.Minute)
		l.Fact = fmt.Sprintf("This session has reached its limit of %v spawns a minute.", most)
	}
	for _, session := range m.snapshot.Sessions {
		if !session.Linked && session.Account != account {
			continue
		}
		for _, agent := range session.Agents {
			if agent.Account == account && !agent.Started.Before(since) {
				l.Used++
			}
		}
	}
	// A freeze keeps the count at the limit; anything else answers its being passed.
	l.Reached = l.Used > most || l.Used == most && then == fleet.ThenFreeze
	return l
}

func (m measuring) quota(percent float64, window string) Limit {
	l := Limit{Limit: fleet.Limit{Max: percent}}
	for _, known := range m.terms.Quota {
		if (window == "" || window == known.Kind) && known.PercentUsed >= l.Used {
			l.Used = known.PercentUsed
			l.Fact = fmt.Sprintf("The plan's %s quota has reached the limit of %v%%.", known.Kind, percent)
		}
	}
	l.Reached = l.Used >= percent
	m.holdEverything(&l)
	return l
}
