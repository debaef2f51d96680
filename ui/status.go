package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// statusDialog tells in full what the header and the gauges have room only to hint at.
func statusDialog(node fleet.Node) dialog {
	return factsDialog("Status", 16, func(s scene, f *facts) {
		writeFaults(s.snapshot, f)
		if node.Session != nil {
			writeCaps(s.snapshot, cmp.Or(sessionByID(s.snapshot, node.Session.ID), node.Session), runOf(node), f)
		}
		writeControl(s, f)
		writeReading(s.snapshot, f)
	})
}

func writeFaults(snapshot *fleet.Snapshot, f *facts) {
	problems := slices.Concat(snapshot.Control.Alerts, snapshot.Problems)
	if len(problems) > 0 {
		f.heading("Alerts")
	}
	for _, problem := range problems {
		f.text("Fault", theme.Danger, problem.What)
		f.text("Fix", theme.Text, problem.Fix)
	}
}

func writeCaps(snapshot *fleet.Snapshot, session *fleet.Session, run *fleet.Run, f *facts) {
	f.heading("Caps of " + tree.Name(fleet.Node{Session: session}))
	write := func(name string, limit fleet.Cap, unit string) {
		value := "no cap"
		if limit.Limit != nil {
			value = unit + strconv.FormatFloat(*limit.Limit, 'f', -1, 64)
		}
		f.block(name, draw.Hang(draw.Text(theme.Bold, value).Fit(8), draw.Wrap(theme.Muted, cmp.Or(limit.Source, "–"), f.room()-8)))
	}
	caps := &session.Caps
	write("Running", caps.Concurrency, "")
	write("Depth", caps.Depth, "")
	write("Spawned", caps.PerSession, "")
	write("Spend", caps.BudgetUSD, "$")
	if run != nil {
		write("Run, at once", run.Concurrency, "")
		write("Run, in all", run.Total, "")
	}
	if model := caps.AgentModel; model.Model != "" {
		f.text("Agents' model", theme.Text, overrideText(model)+", by "+model.Source)
	}
	if cause := session.Unreachable; cause != "" {
		f.text("Route", theme.Warn, "none: "+cause+". E ends the session")
	} else if session.Live() {
		f.text("Route", theme.Text, map[fleet.Route]string{
			fleet.RouteNone:   "none yet: the first action asks to install the hook",
			fleet.RouteHook:   "hook: a reply or a command under way runs to its end",
			fleet.RoutePlugin: "plugin: an agent's stream and shell are cut at once",
			fleet.RouteWorker: "runner: the sweep stops its own workers",
		}[session.Route])
	}
}

func writeControl(s scene, f *facts) {
	control := &s.snapshot.Control
	f.heading("Control")
	f.text("Hook", theme.Text, hintIf(!control.HookInstalled, "not ")+"installed")
	f.text("Guard", theme.Text, hintIf(!control.GuardRunning, "not ")+"running")
	names := targetNames(s.snapshot)
	for _, budget := range control.Budgets {
		target := cmp.Or(names[budget.Target], budget.Target)
		text := fmt.Sprintf("%s on %s, then %s (%s)%s", spentOf(budget.SpentUSD, budget.LimitUSD), target, budget.Then, budget.Source, hintIf(budget.Fired, ": spent"))
		f.text("Budget", theme.Text, text)
	}
	for _, rule := range control.Rules {
		if rule.Armed {
			f.text("Rule, armed", theme.Good, rule.Name)
		} else {
			f.text("Rule, not armed", theme.Danger, rule.Name+": "+rule.Why)
		}
	}
	for _, window := range control.Quota {
		f.line("Quota", quotaGauge(s.clock, window, 20))
	}
}

func writeReading(snapshot *fleet.Snapshot, f *facts) {
	const mostFiles = 20
	f.heading("Files")
	for _, root := range snapshot.Roots {
		f.text("Claude folder", theme.Text, root.Path)
		f.text("", theme.Danger, root.Error)
	}
	f.text("Read", theme.Text, humanize.Plural(len(snapshot.Sessions), "session")+", "+tree.Cost(snapshot.Total)+hintIf(snapshot.Loading, " so far"))
	if len(snapshot.Unpriced) > 0 {
		f.text("No price", theme.Warn, strings.Join(snapshot.Unpriced, ", "))
		f.text("", theme.Muted, "Their tokens are counted and their cost is not. Add [prices.MODEL] to config.toml.")
	}
	for _, damage := range snapshot.Damage[:min(mostFiles, len(snapshot.Damage))] {
		f.text("Damaged", theme.Warn, damage.Path+": "+cmp.Or(damage.Reason, humanize.Plural(damage.Lines, "line")+" lost"))
	}
	if more := len(snapshot.Damage) - mostFiles; more > 0 {
		f.text("", theme.Muted, fmt.Sprintf("and %d more; see fleettop doctor", more))
	}
}

func logDialog() dialog {
	return factsDialog("Actions, newest first", 14, func(s scene, f *facts) {
		names := targetNames(s.snapshot)
		for _, entry := range slices.Backward(s.snapshot.Control.Log) {
			what := draw.Text(theme.Bold, string(entry.Action)).Add(theme.Muted, " by "+entry.By+": ").Add(theme.Text, cmp.Or(names[entry.Target], entry.Target))
			f.line(s.clock.stamp(entry.At), what)
			f.text("", theme.Muted, entry.Reason)
			f.text("", theme.Text, entry.Outcome)
		}
		if len(f.lines) == 0 {
			f.lines = draw.Wrap(theme.Muted, "No action has been taken, by you or by a rule.", s.width)
		}
	})
}

// targetNames labels, by id, the nodes that budgets and log entries name.
func targetNames(snapshot *fleet.Snapshot) map[string]string {
	names := map[string]string{}
	for _, budget := range snapshot.Control.Budgets {
		names[budget.Target] = ""
	}
	for _, entry := range snapshot.Control.Log {
		names[entry.Target] = ""
	}
	for node := range snapshot.Nodes() {
		if _, named := names[node.ID()]; named {
			names[node.ID()] = node.Label()
		}
	}
	return names
}
