package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/engine/coverage"
	"fleettop/fleet/limit"
	"fleettop/internal/humanize"
	"fleettop/internal/lists"
	claudefs "fleettop/sessionfs/claude"
)

// budgeting is a change to the budget on one target.
type budgeting struct {
	planner
	budget   fleet.Budget
	label    string
	roots    []string
	measured limit.Limit    // the target, with what it has spent
	replaced []fleet.Budget // one set before /clear names the earlier session
	standing []limit.Limit  // the budgets and rules on the same spend
}

func (p planner) dayBudgetStep() (step, error) {
	day := fleet.Budget{Target: fleet.BudgetDay}
	s, err := p.budgetStep(day, "today's spend", p.readableRoots())
	s.target = fleet.Ref{ID: fleet.BudgetDay}
	return s, err
}

func (p planner) nodeBudgetStep(node fleet.Node) (step, error) {
	budget := fleet.Budget{Target: node.ID(), Owner: node.Session.Owner()}
	return p.budgetStep(budget, node.Label(), []string{node.Session.Root})
}

func (p planner) measureOne(budget fleet.Budget) limit.Limit {
	return p.measure(limit.Terms{Budgets: []fleet.Budget{budget}})[0]
}

// budgetStep sets, changes or removes the budget on a target.
func (p planner) budgetStep(budget fleet.Budget, label string, roots []string) (step, error) {
	b := budgeting{planner: p, budget: budget, label: label, roots: roots, measured: p.measureOne(budget)}
	state := p.state()
	b.standing = slices.DeleteFunc(p.measure(state.Terms()), func(l limit.Limit) bool {
		return !l.Dollars || l.Scope != b.measured.Scope
	})
	b.replaced = slices.DeleteFunc(state.Budgets, func(old fleet.Budget) bool {
		return p.measureOne(old).Scope != b.measured.Scope
	})
	if p.action.Amount.Off {
		return b.removal()
	}
	if err := b.setTerms(); err != nil {
		return step{}, err
	}
	return b.setting()
}

func (b *budgeting) removal() (step, error) {
	if len(b.replaced) == 0 {
		return step{take: says(b.label + " has no budget; a rule in " + b.opts.ConfigPath() + " is changed there")}, nil
	}
	return step{loosens: true, take: func(ctx context.Context) (fleet.Outcome, error) {
		return fleet.Outcome{Message: "removed the budget on " + b.label}, errors.Join(b.dropReplaced(""),
			b.applyLimits(ctx))
	}}, nil
}

// setTerms fills in the amount and the action. More from now keeps the action of the limit that it raises.
func (b *budgeting) setTerms() error {
	amount := b.action.Amount
	usd := amount.USD
	then := b.action.Then
	if !fleet.IsUSD(usd) {
		return fleet.Invalid.With(fmt.Sprintf("%v is not a budget; give an amount in dollars, or off", usd))
	}
	if amount.More {
		usd += *cmp.Or(amount.Spent, &b.measured.Used)
		acting := slices.DeleteFunc(slices.Clone(b.standing), func(l limit.Limit) bool {
			return l.Then == fleet.ThenWarn
		})
		if len(acting) > 0 {
			byMax := func(x, y limit.Limit) int { return cmp.Compare(x.Max, y.Max) }
			then = cmp.Or(then, slices.MinFunc(acting, byMax).Then)
		} else if len(b.replaced) > 0 {
			then = cmp.Or(then, b.replaced[0].Then)
		}
	}
	b.budget.USD = usd
	b.budget.Then = cmp.Or(then, fleet.ThenKill)
	if !slices.Contains(fleet.BudgetActions(), b.budget.Then) {
		return fmt.Errorf("a budget cannot %q; use kill, pause, freeze, warn or wrap-up", b.budget.Then)
	}
	if amount.More && b.measured.Everything() && len(b.standing) > 0 { // tomorrow is held as it would have been
		b.budget.Today = &fleet.Allowance{USD: usd, Until: fleet.Midnight(time.Now().AddDate(0, 0, 1)), Alone: true}
		if len(b.replaced) > 0 {
			old := b.replaced[0]
			b.budget.USD = old.USD
			b.budget.Today.Alone = old.Today != nil && old.Today.Alone
		}
	}
	return nil
}

func (b *budgeting) setting() (step, error) {
	l := b.measureOne(b.budget)
	loosened := func(old limit.Limit) bool {
		return old.Then != fleet.ThenWarn && (l.Max > old.Max || l.Then != old.Then && l.Then != fleet.ThenKill)
	}
	terms := fmt.Sprintf("a budget of %s on %s (%s spent), then %s",
		humanize.USD(l.Max), b.label, humanize.USD(l.Used), l.Then)
	terms += b.besideRules()
	s := step{question: "Set " + terms + "?", ask: l.Reached, roots: b.roots, spent: &b.measured.Used}
	s.loosens = slices.ContainsFunc(b.standing, loosened)
	if l.Reached {
		s.notes = []string{fmt.Sprintf("That is already spent, so it will %s at once.", l.Then)}
	}
	for _, gap := range coverage.Gaps([]limit.Limit{l}) {
		s.notes = append(s.notes, gap.What+".")
	}
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		if err := b.installer.SetBudget(b.budget); err != nil {
			return fleet.Outcome{}, err
		}
		faults := []error{b.dropReplaced(b.budget.Target), b.applyLimits(ctx)}
		for _, node := range l.Nodes {
			if err := b.unreached(node.Session); err != nil && l.Then != fleet.ThenWarn {
				faults = append(faults, fmt.Errorf("the budget does not hold while %w", err))
			}
		}
		for _, root := range b.roots {
			if claudefs.IsDesktopRoot(root) { // its sessions are named above
				continue
			}
			if err := barredByAdministrator(root); err != nil && l.Then != fleet.ThenWarn && l.Everything() {
				faults = append(faults, fmt.Errorf("the budget does not hold, since %w", err))
			} else if status, _ := b.installer.Status(root); !status.Hook && !status.Plugin {
				faults = append(faults, fmt.Errorf("the budget does not hold in %s: %w",
					root, cmp.Or(b.installFaults[root], install.ErrNotInstalled)))
			}
		}
		return fleet.Outcome{Message: "set " + terms}, errors.Join(faults...)
	}
	return s, nil
}

// besideRules says what becomes of the rules on the same spend.
func (b *budgeting) besideRules() string {
	var rules []string
	for _, l := range b.standing {
		if strings.HasPrefix(l.By, fleet.RulePrefix) {
			rules = lists.AddNew(rules, "the "+l.By)
		}
	}
	var text string
	switch {
	case len(rules) > 0 && b.measured.Everything() && b.budget.Today == nil:
		text = ", beside " + strings.Join(rules, " and ")
	case len(rules) > 0:
		text = ", in place of " + strings.Join(rules, " and ")
	}
	if b.budget.Today != nil {
		text += ", until midnight"
	}
	return text
}

// dropReplaced removes the budgets that were on the target, other than the one on keep.
func (b *budgeting) dropReplaced(keep string) error {
	var faults []error
	for _, old := range b.replaced {
		if old.Target != keep {
			faults = append(faults, b.installer.RemoveBudget(old.Target))
		}
	}
	return errors.Join(faults...)
}

// applyLimits returns once the guard holds to the limits as they now are, and has lifted what no longer applies.
func (p planner) applyLimits(ctx context.Context) error {
	err := gate.NewClient(p.installer.Store).Apply(ctx, p.opts.GuardSetup(p.installer))
	if err != nil {
		return fmt.Errorf("no limit holds, since the guard cannot be started: %w", err)
	}
	return nil
}
