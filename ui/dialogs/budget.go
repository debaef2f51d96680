// Package dialogs has the dialogs that open over any view: budget, copy, help, log, shells, status and warnings.
package dialogs

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/gauges"
	"fleettop/ui/kit"
)

// budgetTarget is something that a budget can be set on.
type budgetTarget struct {
	ref   fleet.Ref
	label string
	spent fleet.Spend
}

// budgetTargets lists the selection and what holds it, narrowest first.
func budgetTargets(h kit.Host, node fleet.Node) (targets []budgetTarget) {
	add := func(node fleet.Node) {
		targets = append(targets, budgetTarget{node.Ref(), node.Label(), gauges.CountedSpend(h.Snapshot(), node)})
	}
	if node.Session != nil && node.Session.Live() {
		add(node)
		if !node.IsSession() {
			add(fleet.Node{Session: node.Session})
		}
	}
	machines := h.Snapshot().Machines()
	if own := slices.Index(machines, node.Ref().Host); own > 0 {
		machines = slices.Concat(machines[own:], machines[:own])
	}
	for _, host := range machines {
		label := "each day, all sessions together"
		if len(h.Snapshot().Hosts) > 0 {
			label = "each day on " + fleet.HostLabel(host) + " alone, as every machine has its own"
		}
		today := h.Snapshot().SpendOn(host, fleet.Midnight(h.Clock().Now))
		targets = append(targets, budgetTarget{fleet.DayOn(host), label, today})
	}
	return targets
}

// budgetChoice is what a budget is to be on, and what is to happen when it is spent.
type budgetChoice struct {
	targets []budgetTarget
	target  int
	then    int // in fleet.BudgetActions
}

// turn goes to another target. One that has a limit starts with that limit's action.
func (c *budgetChoice) turn(snapshot *fleet.Snapshot, by int) {
	c.target = (c.target + len(c.targets) + by) % len(c.targets)
	if budget := snapshot.Control.BudgetOn(c.targets[c.target].ref); budget != nil {
		c.then = slices.Index(fleet.BudgetActions(), budget.Then)
	}
}

func (c *budgetChoice) action() fleet.Action {
	action := fleet.ActBudget.On(c.targets[c.target].ref)
	action.Then = fleet.BudgetActions()[c.then]
	return action
}

func (c *budgetChoice) draw(s kit.Scene) []draw.Line {
	target := c.targets[c.target]
	spent := draw.Text(theme.Text, humanize.Spend(target.spent))
	if budget := s.Snapshot.Control.BudgetOn(target.ref); budget != nil {
		limit := fmt.Sprintf(" of a budget of %s, then %s", humanize.USD(budget.Max), budget.Then)
		spent = draw.Text(theme.Text, humanize.USD(budget.Used)).Add(theme.Muted, limit)
	}
	f := draw.Facts{Width: s.Width, Label: 7}
	f.Line("On", draw.Text(theme.Bold, target.label))
	f.Line("Spent", spent)
	f.Line("Then", draw.Choices(fleet.BudgetActions(), c.action().Then))
	return f.Lines
}

// Budget asks for a budget on a node, on what holds it, or on the day.
func Budget(h kit.Host, node fleet.Node) kit.Dialog {
	if node.Sweep != nil {
		return sweepBudget(h, node)
	}
	c := &budgetChoice{targets: budgetTargets(h, node)}
	c.turn(h.Snapshot(), 0)
	d := askAmount(h, c.action)
	d.Above = c.draw
	d.Keys = []kit.Binding{
		kit.Fixed("tab").Does(func() { c.then = (c.then + 1) % len(fleet.BudgetActions()) }).As("then"),
		kit.Fixed("down").Does(func() { c.turn(h.Snapshot(), 1) }).As(kit.If(len(c.targets) > 1, "target")),
		kit.Fixed("up").Does(func() { c.turn(h.Snapshot(), -1) }),
	}
	return d
}

func sweepBudget(h kit.Host, node fleet.Node) kit.Dialog {
	about := fmt.Sprintf("The %s has spent %s.", node.Label(), humanize.Spend(node.Spend()))
	about += kit.If(node.Sweep.Status == fleet.SweepOverBudget, " A higher budget resumes it.")
	d := askAmount(h, func() fleet.Action { return fleet.ActBudget.On(node.Ref()) })
	d.Above = func(s kit.Scene) []draw.Line { return draw.Wrap(theme.Text, about, s.Width) }
	return d
}

func askAmount(h kit.Host, chosen func() fleet.Action) *kit.LineDialog {
	submit := func(text string) (tea.Cmd, error) {
		amount, err := fleet.ParseAmount(text)
		if err != nil {
			return nil, err
		}
		action := chosen()
		action.Amount = amount
		return kit.Act(h, action), nil
	}
	const example = "dollars in all; +20 for $20 more than is spent; off removes it"
	return &kit.LineDialog{Title: "Budget", Example: example, Submit: submit}
}
