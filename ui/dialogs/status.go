package dialogs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/gauges"
	"fleettop/ui/kit"
)

// Status tells in full what the header and the gauges have room only to hint at.
func Status(node fleet.Node, ownFaults []fleet.Problem) kit.Dialog {
	return kit.FactsDialog("Status", 16, func(s kit.Scene, f *draw.Facts) {
		writeFaults(slices.Concat(s.Snapshot.Control.Alerts, s.Snapshot.Problems, ownFaults), f)
		if node.Session != nil {
			session := cmp.Or(s.Snapshot.Session(node.Origin(), node.Session.ID), node.Session)
			writeCaps(s, session, node.WorkflowRun(), f)
		}
		writeControl(s, node.Ref().Host, f)
		writeReading(s.Snapshot, f)
	})
}

func writeFaults(problems []fleet.Problem, f *draw.Facts) {
	if len(problems) > 0 {
		f.Heading("Alerts")
	}
	for _, problem := range problems {
		f.Text("Fault", theme.Danger, problem.What)
		f.Text("Fix", theme.Text, problem.Fix)
	}
}

func writeCaps(s kit.Scene, session *fleet.Session, run *fleet.Run, f *draw.Facts) {
	f.Heading("Caps of " + fleet.Node{Session: session}.Name())
	write := func(name string, limit fleet.Cap, unit string) {
		value := "no cap"
		if limit.Limit != nil {
			value = unit + strconv.FormatFloat(*limit.Limit, 'f', -1, 64)
		}
		source := draw.Wrap(theme.Muted, cmp.Or(limit.Source, "–"), f.Room()-8)
		f.Block(name, draw.Hang(draw.Text(theme.Bold, value).Fit(8), source))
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
		f.Text("Agents' model", theme.Text, describe.AgentModel(model)+", by "+model.Source)
	}
	if cause := session.Unreachable; cause != "" {
		f.Text("Route", theme.Warn, "none: "+cause+". "+s.Keys.Label(kit.KeyEnd)+" ends the session")
	} else if session.Live() {
		f.Text("Route", theme.Text, map[fleet.Route]string{
			fleet.RouteNone:   "none yet: the first action asks to install the hook",
			fleet.RouteHook:   "hook: a reply or a command under way runs to its end",
			fleet.RoutePlugin: "plugin: an agent's stream and shell are cut at once",
			fleet.RouteWorker: "runner: the sweep stops its own workers",
		}[session.Route])
	}
}

func writeControl(s kit.Scene, hostName string, f *draw.Facts) {
	control := &s.Snapshot.Control
	f.Heading("Control")
	host := fleet.Host{HookInstalled: control.HookInstalled, GuardRunning: control.GuardRunning}
	if hostName != "" {
		host = s.Snapshot.Host(hostName)
	}
	f.Text("Hook", theme.Text, fleet.OnHost(hostName, kit.If(!host.HookInstalled, "not ")+"installed"))
	f.Text("Guard", theme.Text, fleet.OnHost(hostName, kit.If(!host.GuardRunning, "not ")+"running"))
	names := targetNames(s.Snapshot)
	for _, budget := range control.Budgets {
		target := cmp.Or(names[budget.Target], budget.Target)
		text := fmt.Sprintf("%s on %s, then %s (%s)",
			gauges.SpentOf(budget.Used, budget.Max), target, budget.Then, budget.By)
		f.Text("Budget", theme.Text, fleet.OnHost(budget.Host, text)+kit.If(budget.Fired, ": spent"))
	}
	for _, rule := range control.Rules {
		if rule.Armed {
			f.Text("Rule, armed", theme.Good, fleet.OnHost(rule.Host, rule.Name))
		} else {
			f.Text("Rule, not armed", theme.Danger, fleet.OnHost(rule.Host, rule.Name)+": "+rule.Why)
		}
	}
	for _, window := range control.Quota {
		f.Line("Quota", gauges.Quota(s.Clock, window, 20))
	}
}

func writeReading(snapshot *fleet.Snapshot, f *draw.Facts) {
	const mostFiles = 20
	f.Heading("Files")
	for _, root := range snapshot.Roots {
		f.Text("Claude folder", theme.Text, fleet.OnHost(root.Host, root.Path))
		f.Text("", theme.Danger, root.Error)
	}
	read := humanize.Plural(len(snapshot.Sessions), "session") + ", " + humanize.Spend(snapshot.Total)
	f.Text("Read", theme.Text, read+kit.If(snapshot.Loading, " so far"))
	if len(snapshot.Unpriced) > 0 {
		f.Text("No price", theme.Warn, strings.Join(snapshot.Unpriced, ", "))
		f.Text("", theme.Muted, "Their tokens are counted and their cost is not. Add [prices.MODEL] to config.toml.")
	}
	for _, damage := range snapshot.Damage[:min(mostFiles, len(snapshot.Damage))] {
		reason := cmp.Or(damage.Reason, humanize.Plural(damage.Lines, "line")+" lost")
		f.Text("Damaged", theme.Warn, damage.Path+": "+reason)
	}
	if more := len(snapshot.Damage) - mostFiles; more > 0 {
		f.Text("", theme.Muted, fmt.Sprintf("and %d more; see fleettop doctor", more))
	}
}
