package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

const budgetHint = "dollars in all; +20 for $20 more than is spent; off removes it"

// budgetTarget is something that a budget can be set on.
type budgetTarget struct {
	id, label string
	spent     fleet.Spend
}

// budgetTargets lists the selection and what holds it, narrowest first.
func (m *Model) budgetTargets(node fleet.Node) []budgetTarget {
	var targets []budgetTarget
	if node.Session != nil && node.Session.Live() {
		targets = append(targets, budgetTarget{node.ID(), node.Label(), countedSpend(m.snapshot, node)})
		if session := (fleet.Node{Session: node.Session}); session != node {
			targets = append(targets, budgetTarget{session.ID(), session.Label(), countedSpend(m.snapshot, session)})
		}
	}
	return append(targets, budgetTarget{fleet.BudgetDay, "each day, all sessions together", m.snapshot.SpendSince(fleet.Midnight(m.clock.now))})
}

func (m *Model) budgetDialog(node fleet.Node) dialog {
	if node.Sweep != nil {
		return m.sweepBudgetDialog(node)
	}
	targets, thens := m.budgetTargets(node), fleet.BudgetActions()
	var target, then int
	choose := func(next int) { // a target that has a limit starts with that limit's action
		target = next % len(targets)
		if budget := budgetOn(m.snapshot, targets[target].id); budget != nil {
			then = slices.Index(thens, budget.Then)
		}
	}
	choose(0)
	return &promptDialog{
		title: "Budget", hint: budgetHint,
		keys: []binding{
			{keys: "tab", hint: "then", run: do(func() { then = (then + 1) % len(thens) })},
			{keys: "down", hint: hintIf(len(targets) > 1, "target"), run: do(func() { choose(target + 1) })},
			{keys: "up", run: do(func() { choose(target + len(targets) - 1) })},
		},
		above: func(s scene) []draw.Line {
			f := facts{width: s.width, label: 7}
			f.line("On", draw.Text(theme.Bold, targets[target].label))
			spent := draw.Text(theme.Text, tree.Cost(targets[target].spent))
			if budget := budgetOn(s.snapshot, targets[target].id); budget != nil {
				spent = draw.Text(theme.Text, humanize.USD(budget.SpentUSD))
				spent = spent.Add(theme.Muted, fmt.Sprintf(" of a budget of %s, then %s", humanize.USD(budget.LimitUSD), budget.Then))
			}
			f.line("Spent", spent)
			f.line("Then", choices(thens, thens[then]))
			return f.lines
		},
		submit: func(text string) (tea.Cmd, error) {
			amount, err := parseBudget(text)
			if err != nil {
				return nil, err
			}
			action := fleet.Action{Kind: fleet.ActBudget, IDs: []string{targets[target].id}, USD: amount.USD, More: amount.More}
			action.Then = thens[then]
			return m.act(action), nil
		},
	}
}

func (m *Model) sweepBudgetDialog(node fleet.Node) dialog {
	about := fmt.Sprintf("The %s has spent %s.", node.Label(), tree.Cost(tree.Spend(node)))
	return &promptDialog{
		title: "Budget", hint: budgetHint,
		above: func(s scene) []draw.Line {
			return draw.Wrap(theme.Text, about+hintIf(node.Sweep.Status == fleet.SweepOverBudget, " A higher budget resumes it."), s.width)
		},
		submit: func(text string) (tea.Cmd, error) {
			amount, err := parseBudget(text)
			if err != nil {
				return nil, err
			}
			return m.act(fleet.Action{Kind: fleet.ActBudget, IDs: []string{node.ID()}, USD: amount.USD, More: amount.More}), nil
		},
	}
}

func parseBudget(text string) (fleet.Amount, error) {
	amount, err := fleet.ParseAmount(text)
	if err == nil && amount.USD != nil && *amount.USD == 0 {
		err = fmt.Errorf("%q is not an amount above zero; write dollars as in 2.50, or off", strings.TrimSpace(text))
	}
	return amount, err
}

// choices draws options side by side, with the chosen one in brackets.
func choices[T ~string](options []T, chosen T) draw.Line {
	var line draw.Line
	for _, option := range options {
		if option == chosen {
			line = line.Add(theme.Accent|theme.Bold, "["+string(option)+"]")
		} else {
			line = line.Add(theme.Muted, " "+string(option)+" ")
		}
	}
	return line
}
