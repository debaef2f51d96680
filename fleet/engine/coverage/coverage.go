// Package coverage says where a limit or a stop does not hold, and what the user can do about it.
package coverage

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/limit"
	"fleettop/internal/humanize"
	"fleettop/internal/lists"
)

// Gap is a live session in which a limit or a stop does not hold.
type Gap struct {
	SessionID string
	fleet.Problem
}

// Gaps says, for each session that nothing can reach, which of these limits do not cover it.
func Gaps(limits []limit.Limit) []Gap {
	var sessions []*fleet.Session
	names := map[*fleet.Session][]string{}
	for i := range limits {
		for _, node := range limits[i].Nodes {
			if session := node.Session; session.Unreachable != "" && limits[i].Then != fleet.ThenWarn {
				if names[session] == nil {
					sessions = append(sessions, session)
				}
				names[session] = lists.AddNew(names[session], limitName(&limits[i]))
			}
		}
	}
	gaps := make([]Gap, len(sessions))
	for i, session := range sessions {
		what := fmt.Sprintf("%s cannot hold session %s: %s",
			strings.Join(names[session], " and "), fleet.ShortID(session.ID), session.Unreachable)
		gaps[i] = Gap{session.ID, fleet.Problem{What: what, Fix: claude.WayOut(session)}}
	}
	return gaps
}

func limitName(l *limit.Limit) string {
	if l.Target == fleet.BudgetDay && strings.HasPrefix(l.By, fleet.BudgetPrefix) {
		return "the day's " + l.By
	}
	return "the " + l.By
}

// IgnoredStops names the sessions in which something goes on under a kill or a halt.
func IgnoredStops(snapshot *fleet.Snapshot) []Gap {
	var gaps []Gap
	for session := range snapshot.Live() {
		ignoring := fleet.Node{Session: session}
		at := slices.IndexFunc(session.Agents, func(agent *fleet.Agent) bool {
			return fleet.Node{Session: session, Agent: agent}.IgnoresStop()
		})
		if at >= 0 {
			ignoring.Agent = session.Agents[at]
		}
		if ignoring.IgnoresStop() {
			gaps = append(gaps, Gap{session.ID, DidNotTake(ignoring)})
		}
	}
	return gaps
}

// DidNotTake says that the stop of a node has failed, and what else can be done.
func DidNotTake(node fleet.Node) fleet.Problem {
	return fleet.Problem{
		What: fmt.Sprintf("the kill did not take: %s goes on calling tools, so hooks must be off in its session",
			node.Label()),
		Fix: claude.WayOut(node.Session),
	}
}

// RuleStates says whether each rule would act if its limit were reached now.
func RuleStates(state control.State) []fleet.RuleState {
	var states []fleet.RuleState
	for _, rule := range state.Config.Rules {
		var why string
		switch {
		case !anyRoute(state):
			why = install.ErrNotInstalled.Error()
		case state.GuardFailed:
			why = "the guard cannot be reached; `fleettop log --debug` says why"
		case rule.QuotaPercent != nil && len(state.Quota) == 0:
			why = "no session reports a quota; that takes a subscription, and a session that has loaded the plugin"
		}
		states = append(states, fleet.RuleState{Name: rule.Title(), Armed: why == "", Why: why})
	}
	return states
}

// anyRoute reports whether a limit can reach anything: the plugin works even where the settings have lost the hook.
func anyRoute(state control.State) bool {
	return len(state.Evidence.HookedRoots) > 0 || len(state.Evidence.Plugins) > 0
}

// Alerts are the faults that the user should see without asking.
func Alerts(snapshot *fleet.Snapshot, state control.State) []fleet.Problem {
	var problems []fleet.Problem
	if state.ConfigFault != nil {
		fix := "correct it; until then no rule is in force"
		if count := len(state.Config.Rules); count > 0 {
			fix = fmt.Sprintf("correct it; until then the last good config is in force, with its %s",
				humanize.Plural(count, "rule"))
		}
		problems = append(problems, fleet.Problem{What: state.ConfigFault.Error(), Fix: fix})
	}
	for _, path := range state.Damaged {
		problems = append(problems,
			fleet.Problem{What: path + " is damaged, so it is not in force", Fix: "delete it and repeat the action"})
	}
	if len(state.Budgets) > 0 && !anyRoute(state) {
		problems = append(problems, fleet.Problem{
			What: "a budget is set, but the hook that enforces it is not installed",
			Fix:  "run `fleettop hooks install`",
		})
	}
	if state.GuardFailed && (len(state.Budgets) > 0 || len(state.Config.Rules) > 0) {
		problems = append(problems, fleet.Problem{
			What: "the guard could not be reached, so requests pass whatever the limits",
			Fix:  "`fleettop log --debug` says why; `fleettop hooks install` repairs it",
		})
	}
	for _, gap := range IgnoredStops(snapshot) {
		problems = append(problems, gap.Problem)
	}
	return problems
}
