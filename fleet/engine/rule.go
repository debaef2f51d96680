package engine

import (
	"fmt"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/config"
)

// The starts of the names under which limits act.
const (
	budgetPrefix = "budget "
	rulePrefix   = "rule "
)

// ofRule measures a rule against everything that it holds.
func (a accounts) ofRule(rule config.Rule) []limit {
	measure, most := rule.Limit()
	then := fleet.BudgetAction(rule.Action())
	var limits []limit
	switch measure {
	case config.DayUSD:
		limits = []limit{a.day(most)}
	case config.QuotaPercent:
		limits = []limit{a.quota(most, rule.Window)}
	default:
		for session := range a.snapshot.Live() {
			limits = append(limits, a.ofSessionRule(session, measure, most, then)...)
		}
	}
	for i := range limits {
		l := &limits[i]
		l.by, l.then = rulePrefix+rule.Title(), then
		l.key = fmt.Sprintf("%s, %s %v %s, on %s", l.by, measure, most, then, l.target)
		l.remedy = fmt.Sprintf("The user can change the rule %q in fleettop's config.toml.", rule.Title())
	}
	return limits
}

func (a accounts) ofSessionRule(session *fleet.Session, measure config.Measure, most float64, then fleet.BudgetAction) []limit {
	family := a.family(control.HostOf(session))
	switch measure {
	case config.SessionUSD:
		l := a.session(family, most)
		l.target = session.ID
		return []limit{l}
	case config.SubtreeUSD:
		var limits []limit
		for _, run := range session.Runs {
			if !run.Status.Ended() {
				limits = append(limits, subtree(fleet.Node{Session: session, Run: run}, most))
			}
		}
		for _, agent := range session.Children {
			if atWork(agent) {
				limits = append(limits, subtree(fleet.Node{Session: session, Agent: agent}, most))
			}
		}
		return limits
	}
	l := limit{target: session.ID, max: most, undecided: session.Loading, nodes: []fleet.Node{{Session: session}}}
	l.fact = fmt.Sprintf("This session has reached its limit of %v agents.", most)
	var since time.Time
	if measure == config.SpawnsPerMinute {
		since, l.fact = a.now.Add(-time.Minute), fmt.Sprintf("This session has reached its limit of %v spawns a minute.", most)
	}
	for _, member := range family {
		for _, agent := range member.Agents {
			if !agent.Started.Before(since) {
				l.used++
			}
		}
	}
	// A freeze keeps the count at the limit; anything else answers its being passed.
	l.reached = l.used > most || l.used == most && then == fleet.ThenFreeze
	return []limit{l}
}

func atWork(top *fleet.Agent) bool {
	for agent := range top.Subtree() {
		if !agent.Status.Ended() {
			return true
		}
	}
	return false
}

func (a accounts) quota(percent float64, window string) limit {
	l := limit{max: percent}
	for _, known := range a.state.Quota {
		if (window == "" || window == known.Kind) && known.PercentUsed >= l.used {
			l.used = known.PercentUsed
			l.fact = fmt.Sprintf("The plan's %s quota has reached the limit of %v%%.", known.Kind, percent)
		}
	}
	l.reached = l.used >= percent
	a.holdEverything(&l)
	return l
}

// ruleStates says whether each rule would act if its limit were reached now.
func ruleStates(snapshot *fleet.Snapshot, state control.State) []fleet.RuleState {
	var states []fleet.RuleState
	live := len(snapshot.Sessions) > 0 && snapshot.Sessions[0].Live()
	for _, rule := range state.Config.Rules {
		var why string
		switch {
		case !state.Evidence.HookInstalled:
			why = "the hook is not installed; run `fleettop hooks install`"
		case rule.QuotaPercent != nil && len(state.Quota) == 0:
			why = "no session reports a quota; that takes a subscription, and a session that has loaded the plugin"
		case live && !state.GuardRunning:
			why = "the guard is not running; the next tool call starts it"
		}
		states = append(states, fleet.RuleState{Name: rule.Title(), Armed: why == "", Why: why})
	}
	return states
}
