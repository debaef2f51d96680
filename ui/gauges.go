package ui

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

const (
	gaugeLines = 3
	gaugeLabel = 8
	gaugeGap   = "   "
)

// drawGauges is the box above the tree: the selection's session, run or sweep against its limits.
func drawGauges(s scene, node fleet.Node) []draw.Line {
	inner := s.sized(s.width-draw.BoxMargin, gaugeLines)
	box, lines := draw.Box{Style: theme.Border}, []draw.Line(nil)
	switch {
	case node.Sweep != nil:
		box.Title, lines = sweepTitle(node.Sweep), sweepGauges(inner, node.Sweep)
	case node.Session != nil:
		box.Title, box.Corner = sessionTitle(node.Session), sessionState(node.Session)
		if run := runOf(node); run != nil {
			box.Title = draw.Text(theme.Bold, "workflow "+tree.Name(fleet.Node{Run: run})).Add(theme.Muted, " · "+tree.Project(node.Session))
			lines = runGauges(inner, fleet.Node{Session: node.Session, Run: run}, node)
		} else {
			lines = sessionGauges(inner, node)
		}
	}
	return box.Around(draw.Fill(lines, inner.width, gaugeLines), s.width)
}

func runOf(node fleet.Node) *fleet.Run {
	if node.Agent == nil {
		return node.Run
	}
	if at := slices.IndexFunc(node.Session.Runs, func(r *fleet.Run) bool { return r.ID == node.Agent.RunID }); at >= 0 {
		return node.Session.Runs[at]
	}
	return nil
}

func sessionTitle(session *fleet.Session) draw.Line {
	name := draw.Text(theme.Bold, tree.Name(fleet.Node{Session: session})).Clip(60)
	return draw.Join(" · ", draw.Text(theme.Accent|theme.Bold, tree.Project(session)), name, draw.Text(theme.Muted, session.Version))
}

// sessionState names the marks on a session, and the route by which an action reaches it.
func sessionState(session *fleet.Session) draw.Line {
	if !session.Live() {
		return draw.Text(theme.Muted, "ended")
	}
	route := draw.Text(theme.Muted, routeName(session.Route))
	if session.Unreachable != "" {
		route = draw.Text(theme.Warn, "cannot be reached")
	}
	return draw.Join(" · ", sessionMarks(session), route)
}

func sessionMarks(session *fleet.Session) draw.Line {
	var marks draw.Line
	add := func(marked bool, style theme.Style, word string) {
		if marked && session.Live() {
			marks = draw.Join(" ", marks, draw.Text(style, word))
		}
	}
	add(session.Halted, theme.Danger, "halted")
	add(session.Pausing, theme.Info, "paused")
	add(session.Frozen, theme.Info, "frozen")
	return marks
}

func routeName(route fleet.Route) string {
	if route == fleet.RouteNone {
		return "no hook yet"
	}
	return "route: " + string(route)
}

func barWidth(s scene) int { return max(6, min(30, (s.width-44)/2)) }

func sessionGauges(s scene, node fleet.Node) []draw.Line {
	session, caps := node.Session, &node.Session.Caps
	refused := draw.Text(theme.Muted, "Refused 0")
	if session.RefusedSpawns > 0 {
		refused = draw.Text(theme.Muted, "Refused ").Add(theme.Danger|theme.Bold, strconv.Itoa(session.RefusedSpawns))
	}
	var counts draw.Line
	for _, bar := range []int{barWidth(s), barWidth(s) / 2, 0} {
		spawned := draw.Text(theme.Muted, "Spawned ").Add(theme.Bold, strconv.Itoa(len(session.Agents)))
		if caps.PerSession.Limit != nil {
			spawned = capGauge("Spawned", len(session.Agents), caps.PerSession, bar/3)
		}
		counts = draw.Join(gaugeGap, capGauge("Running", session.Running, caps.Concurrency, bar), capGauge("Depth", session.Depth, caps.Depth, bar/3), spawned, refused)
		if counts.Width() <= s.width {
			break
		}
	}
	return []draw.Line{counts, spendGauge(s, fleet.Node{Session: session}, node), capSources(s, session)}
}

func runGauges(s scene, node, selected fleet.Node) []draw.Line {
	run, started := node.Run, 0
	for range threadsUnder(node) {
		started++
	}
	counts := draw.JoinWithin(s.width, gaugeGap,
		capGauge("Running", run.Running, run.Concurrency, barWidth(s)), capGauge("Started", started, run.Total, barWidth(s)/2),
		draw.Text(theme.Muted, "running: "+run.Concurrency.Source))
	return []draw.Line{counts, spendGauge(s, node, selected), labelled("Phases", phases(run))}
}

func phases(run *fleet.Run) draw.Line {
	var line draw.Line
	for _, phase := range run.Phases {
		style := theme.Muted
		if phase.Ended < phase.Agents {
			style = theme.Good
		}
		line = draw.Join(" → ", line, draw.Text(style, fmt.Sprintf("%s %d/%d", phase.Title, phase.Ended, phase.Agents)))
	}
	return line
}

func labelled(label string, value draw.Line) draw.Line {
	if len(value) == 0 {
		return nil
	}
	return draw.Text(theme.Muted, label).Fit(gaugeLabel).Then(value)
}

func gauge(label string, share float64, width int, reading string) draw.Line {
	return draw.Join(" ", draw.Text(theme.Muted, label), draw.Gauge(share, width), draw.Text(theme.Bold, reading))
}

func capGauge(label string, used int, limit fleet.Cap, width int) draw.Line {
	if limit.Limit == nil {
		return draw.Text(theme.Muted, label+" ").Add(theme.Bold, strconv.Itoa(used)).Add(theme.Muted, " (no cap)")
	}
	return gauge(label, float64(used) / *limit.Limit, width, fmt.Sprintf("%d/%.0f", used, *limit.Limit))
}

func spentOf(spent, limit float64) string { return humanize.USD(spent) + "/" + humanize.USD(limit) }

func budgetOn(snapshot *fleet.Snapshot, id string) *fleet.BudgetState {
	var tightest *fleet.BudgetState
	for i := range snapshot.Control.Budgets {
		if budget := &snapshot.Control.Budgets[i]; budget.Target == id && (tightest == nil || budget.LimitUSD < tightest.LimitUSD) {
			tightest = budget
		}
	}
	return tightest
}

// countedSpend is a node's spend as a budget counts it.
func countedSpend(snapshot *fleet.Snapshot, node fleet.Node) fleet.Spend {
	if !node.Session.Linked {
		return tree.Spend(node)
	}
	return snapshot.Accounts().Of(node)
}

// spendGauge shows the budget of the selected agent if it has one, and otherwise whole's spend.
func spendGauge(s scene, whole, selected fleet.Node) draw.Line {
	var parts []draw.Line
	caps := &whole.Session.Caps
	budget := budgetOn(s.snapshot, whole.ID())
	label := "Spend  "
	if own := budgetOn(s.snapshot, selected.ID()); own != nil && selected.Agent != nil {
		whole, budget, label = selected, own, "Subtree"
	}
	counted := countedSpend(s.snapshot, whole)
	switch {
	case budget != nil:
		parts = append(parts, gauge(label, budget.SpentUSD/budget.LimitUSD, barWidth(s), spentOf(budget.SpentUSD, budget.LimitUSD)))
		if budget.Fired {
			parts = append(parts, draw.Text(theme.Danger, "spent: "+string(budget.Then)))
		} else {
			parts = append(parts, timeLeft(s, whole, budget.LimitUSD-budget.SpentUSD), draw.Text(theme.Muted, "then "+string(budget.Then)))
		}
	case caps.BudgetUSD.Limit != nil && whole.Run == nil:
		limit := *caps.BudgetUSD.Limit
		parts = append(parts, gauge(label, caps.BudgetUsed/limit, barWidth(s), spentOf(caps.BudgetUsed, limit)),
			timeLeft(s, whole, limit-caps.BudgetUsed), draw.Text(theme.Muted, caps.BudgetUSD.Source))
	default:
		parts = append(parts, labelled("Spend", draw.Text(theme.Bold, tree.Cost(counted))).Add(theme.Muted, " (no budget)"))
	}
	if math.Abs(counted.SafeUSD-tree.Spend(whole).SafeUSD) >= 0.005 {
		parts = append(parts, draw.Text(theme.Muted, "across /clear and /resume"))
	}
	if whole.Session.Loading {
		parts = slices.Insert(parts, 1, draw.Text(theme.Info, "loading, may fall"))
	}
	if reported := whole.Session.ReportedCostUSD; reported != nil && whole.Agent == nil && whole.Run == nil {
		parts = append(parts, draw.Text(theme.Muted, "Claude Code's own total "+humanize.USD(*reported)))
	}
	return draw.JoinWithin(s.width, " · ", parts...)
}

func timeLeft(s scene, node fleet.Node, dollars float64) draw.Line {
	const longest = 99 * 24 * 60 // minutes
	if !node.Session.Live() || dollars <= 0 {
		return nil
	}
	minutes := dollars / dollarsPerMinute(node, s.clock.now)
	if minutes > longest {
		return nil
	}
	s.clock.redrawIn(5 * time.Second)
	style := theme.Text
	if minutes < 5 {
		style = theme.Warn
	}
	return draw.Text(style, humanize.Duration(time.Duration(minutes*float64(time.Minute)))+" left at this rate")
}

// capSources says where the limits came from, naming each source once.
func capSources(s scene, session *fleet.Session) draw.Line {
	caps := &session.Caps
	var sources []string
	names := map[string][]string{}
	note := func(name string, limit fleet.Cap) {
		if !slices.Contains(sources, limit.Source) && limit.Source != "" {
			sources = append(sources, limit.Source)
		}
		names[limit.Source] = append(names[limit.Source], name)
	}
	note("running", caps.Concurrency)
	note("depth", caps.Depth)
	if caps.PerSession.Limit != nil {
		note("spawned", caps.PerSession)
	}
	var line draw.Line
	if model := caps.AgentModel; model.Model != "" {
		line = draw.Text(theme.Info, overrideText(model))
	}
	if session.ForkedFrom != "" {
		line = draw.Join(" · ", line, draw.Text(theme.Info, "fork of "+originName(s.snapshot, session)).Clip(s.width/2))
	}
	for _, source := range sources {
		line = draw.Join(" · ", line, draw.Text(theme.Muted, strings.Join(names[source], ", ")+": "+source))
	}
	return labelled("Caps", line)
}

func overrideText(model fleet.ModelOverride) string {
	if model.Forced {
		return "agents forced to " + fleet.ShortModel(model.Model)
	}
	return "agents default to " + fleet.ShortModel(model.Model)
}

func originName(snapshot *fleet.Snapshot, fork *fleet.Session) string {
	name := fmt.Sprintf("%.8s", fork.ForkedFrom)
	if origin := sessionByID(snapshot, fork.ForkedFrom); origin != nil {
		name += " " + origin.Title
	}
	return name
}

func sessionByID(snapshot *fleet.Snapshot, id string) *fleet.Session {
	if at := slices.IndexFunc(snapshot.Sessions, func(s *fleet.Session) bool { return s.ID == id }); at >= 0 {
		return snapshot.Sessions[at]
	}
	return nil
}
