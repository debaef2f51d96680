package gauges

import (
	"math"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// CountedSpend is a node's spend as a budget counts it.
func CountedSpend(snapshot *fleet.Snapshot, node fleet.Node) fleet.Spend {
	if !node.Session.Linked {
		return node.Spend()
	}
	return snapshot.Accounts().Of(node)
}

// spendGauge shows the budget of the selected agent if it has one, and otherwise whole's spend.
func spendGauge(s kit.Scene, whole, selected fleet.Node) draw.Line {
	var parts []draw.Line
	caps := &whole.Session.Caps
	budget := s.Snapshot.Control.BudgetOn(whole.Ref())
	label := "Spend  "
	if own := s.Snapshot.Control.BudgetOn(selected.Ref()); own != nil && selected.Agent != nil {
		whole = selected
		budget = own
		label = "Subtree"
	}
	counted := CountedSpend(s.Snapshot, whole)
	switch {
	case budget != nil:
		parts = append(parts, Dollars(label, budget.Used, budget.Max, barWidth(s)))
		if budget.Fired {
			parts = append(parts, draw.Text(theme.Danger, "spent: "+string(budget.Then)))
		} else {
			then := draw.Text(theme.Muted, "then "+string(budget.Then))
			parts = append(parts, timeLeft(s, whole, budget.Max-budget.Used), then)
		}
	case caps.BudgetUSD.Limit != nil && whole.Run == nil:
		limit := *caps.BudgetUSD.Limit
		parts = append(parts, Dollars(label, caps.BudgetUsed, limit, barWidth(s)),
			timeLeft(s, whole, limit-caps.BudgetUsed), draw.Text(theme.Muted, caps.BudgetUSD.Source))
	default:
		parts = append(parts, unlimited(counted))
	}
	if math.Abs(counted.SafeUSD-whole.Spend().SafeUSD) >= 0.005 {
		parts = append(parts, draw.Text(theme.Muted, "across /clear and /resume"))
	}
	if whole.Session.Loading {
		parts = slices.Insert(parts, 1, draw.Text(theme.Info, "loading, may fall"))
	}
	if reported := whole.Session.ReportedCostUSD; reported != nil && whole.IsSession() {
		parts = append(parts, draw.Text(theme.Muted, "Claude Code's own total "+humanize.USD(*reported)))
	}
	return draw.JoinWithin(s.Width, " · ", parts...)
}

func unlimited(spend fleet.Spend) draw.Line {
	return withLabel("Spend", draw.Text(theme.Bold, humanize.Spend(spend))).Add(theme.Muted, " (no budget)")
}

func timeLeft(s kit.Scene, node fleet.Node, dollars float64) draw.Line {
	const longest = 99 * 24 * 60 // minutes
	if !node.Session.Live() || dollars <= 0 {
		return nil
	}
	minutes := dollars / dollarsPerMinute(node, s.Clock.Now)
	if minutes > longest {
		return nil
	}
	s.Clock.RedrawIn(5 * time.Second)
	style := theme.Text
	if minutes < 5 {
		style = theme.Warn
	}
	return draw.Text(style, humanize.Duration(time.Duration(minutes*float64(time.Minute)))+" left at this rate")
}

// dollarsPerMinute is a node's rate of spend over the last minute or, if younger, over its life.
func dollarsPerMinute(node fleet.Node, now time.Time) float64 {
	window := 5 * time.Second
	total := 0.0
	add := func(thread *fleet.Thread) {
		total += thread.OwnSpendSince(now.Add(-time.Minute)).SafeUSD
		window = max(window, min(time.Minute, now.Sub(thread.Started)))
	}
	if node.IsSession() {
		add(node.Thread())
	}
	for _, agent := range node.Agents() {
		add(&agent.Thread)
	}
	return total / window.Minutes()
}
