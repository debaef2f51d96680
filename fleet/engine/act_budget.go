package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/humanize"
)

// budgetStep sets, changes or removes the budget on a target.
func (p planner) budgetStep(budget control.Budget, label string, roots []string) (step, error) {
	state := p.state()
	accounts := new(tally).accounts(p.snapshot, state)
	// A budget set before /clear names the earlier session, and this one replaces it.
	replaced := slices.DeleteFunc(state.Budgets, func(old control.Budget) bool {
		return old.Target != budget.Target && accounts.ofBudget(old).target != budget.Target
	})
	if p.action.USD == nil {
		if len(replaced) == 0 {
			return step{target: budget.Target, take: says(label + " has no budget; a rule in " + p.engine.configPath() + " is changed there")}, nil
		}
		return step{target: budget.Target, take: func(context.Context) (fleet.Outcome, error) {
			return fleet.Outcome{Message: "removed the budget on " + label}, p.dropBudgets(replaced, "")
		}}, nil
	}

	budget.USD, budget.Then = *p.action.USD, cmp.Or(p.action.Then, fleet.ThenKill)
	if !(budget.USD >= 0) || math.IsInf(budget.USD, 0) {
		return step{}, fmt.Errorf("%v is not a budget; give an amount in dollars, or off", budget.USD)
	}
	if !slices.Contains(fleet.BudgetActions(), budget.Then) {
		return step{}, fmt.Errorf("a budget cannot %q; use kill, pause, freeze or warn", budget.Then)
	}
	l := accounts.ofBudget(budget)
	terms := fmt.Sprintf("a budget of %s on %s (%s spent), then %s", humanize.USD(budget.USD), label, humanize.USD(l.used), budget.Then)
	s := step{target: budget.Target, question: "Set " + terms + "?", ask: l.reached, roots: roots}
	if l.reached {
		s.notes = []string{fmt.Sprintf("That is already spent, so it will %s at once.", budget.Then)}
	}
	var warnings []string
	for _, node := range l.nodes {
		if route, warning := routeOf(node.Session); route == fleet.RouteNone {
			warnings = addNew(warnings, fmt.Sprintf("It cannot hold %s. %s", node.Label(), warning))
		}
	}
	s.notes = append(s.notes, warnings...)
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		if err := p.installer.SetBudget(budget); err != nil {
			return fleet.Outcome{}, err
		}
		if l.reached { // the guard replaces what the old one set, with no gap
			replaced = slices.DeleteFunc(replaced, func(old control.Budget) bool { return old.Target == budget.Target })
		}
		faults := []error{p.dropBudgets(replaced, budget.Target), p.installer.StartGuard(ctx, p.engine.opts.Dirs, p.engine.opts.Roots)}
		for _, warning := range warnings {
			faults = append(faults, errors.New(warning))
		}
		return fleet.Outcome{Message: "set " + terms}, errors.Join(faults...)
	}
	return s, nil
}

// dropBudgets removes budgets, other than the one on keep, and lifts all that they set except the kills.
func (p planner) dropBudgets(budgets []control.Budget, keep string) error {
	var faults []error
	for _, budget := range budgets {
		if budget.Target != keep {
			faults = append(faults, p.installer.RemoveBudget(budget.Target))
		}
		faults = append(faults, p.installer.Lift(func(mark control.Mark, order control.Order) bool {
			return mark.Kind != fleet.MarkKill && order.Limit == budget.Key()
		}))
	}
	return errors.Join(faults...)
}
