package fleet

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// BudgetDay is the id that names the local day in a budget.
const BudgetDay = "day"

// DayOn names the day of a host.
func DayOn(host string) Ref { return Ref{Origin: Origin{Host: host, Provider: Claude}, ID: BudgetDay} }

// RoundingUSD is what sums of prices can differ by and still be the same.
const RoundingUSD = 1e-9

// ParseUSD reads dollars as a person writes them: "2.50" or "$2.50".
func ParseUSD(text string) (usd float64, ok bool) {
	usd, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	return usd, err == nil && IsUSD(usd)
}

// IsUSD reports whether a number can be an amount of dollars.
func IsUSD(usd float64) bool { return usd >= 0 && !math.IsInf(usd, 0) }

// Amount is a budget as a person asks for it: "2.50", "+20" or "off".
type Amount struct {
	USD  float64
	Off  bool
	More bool // it is on top of what is spent
	// Spent is that spend, once a Plan has fixed it.
	Spent *float64
}

// ParseAmount reads an Amount.
func ParseAmount(text string) (Amount, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "off") {
		return Amount{Off: true}, nil
	}
	// The sign may stand on either side of the dollar sign.
	number, more := strings.CutPrefix(strings.TrimPrefix(text, "$"), "+")
	usd, ok := ParseUSD(number)
	if !ok {
		const format = "%q is not an amount; give dollars, as in 2.50, or +20 for that much more, or off"
		return Amount{}, Invalid.With(fmt.Sprintf(format, text))
	}
	return Amount{USD: usd, More: more}, nil
}

// BudgetAction is what happens when a limit is reached.
type BudgetAction string

// The actions of a budget or a rule.
const (
	ThenKill   BudgetAction = "kill"
	ThenPause  BudgetAction = "pause"
	ThenFreeze BudgetAction = "freeze"
	ThenWarn   BudgetAction = "warn"
	ThenWrapUp BudgetAction = "wrap-up"
)

// BudgetActions lists every BudgetAction.
func BudgetActions() []BudgetAction {
	return []BudgetAction{ThenKill, ThenPause, ThenFreeze, ThenWarn, ThenWrapUp}
}

// Budget is a spend limit that a person has set, as it is stored.
type Budget struct {
	Target string       `json:"target"` // a session, an agent, a workflow run, or BudgetDay
	Owner  Owner        `json:"host,omitzero"`
	USD    float64      `json:"usd"`
	Then   BudgetAction `json:"then"`
	Today  *Allowance   `json:"today,omitempty"`
	At     time.Time    `json:"at"`
}

// Allowance stands for one day in place of the day's budget and rules.
type Allowance struct {
	USD   float64   `json:"usd"`
	Until time.Time `json:"until"`
	Alone bool      `json:"alone,omitempty"` // no budget stays behind it, only rules
}

// OnSession reports whether the budget's target is a session.
func (b Budget) OnSession() bool { return b.Target == b.Owner.Session }

// HasAllowance reports whether an allowance stands in for the budget at a time.
func (b Budget) HasAllowance(now time.Time) bool { return b.Today != nil && now.Before(b.Today.Until) }

// Lapsed reports whether the budget was only for a day that is over.
func (b Budget) Lapsed(now time.Time) bool {
	return b.Today != nil && b.Today.Alone && !b.HasAllowance(now)
}

// Limit is a budget or a rule, measured against one thing that it holds.
type Limit struct {
	Host      string
	By        string // names it to the user
	Target    string // an id, or BudgetDay; empty for the plan's quota
	Then      BudgetAction
	Used, Max float64
	Fired     bool // it is reached, and the guard has acted on that
}

// Ref names what the limit holds.
func (l Limit) Ref() Ref { return Ref{Origin: Origin{Host: l.Host}, ID: l.Target} }

// BudgetOn returns the tightest limit on the spend of a node or of a host's day, or nil.
func (c *Control) BudgetOn(ref Ref) *Limit {
	var tightest *Limit
	for i := range c.Budgets {
		budget := &c.Budgets[i]
		if budget.Target == ref.ID && budget.Host == ref.Host && (tightest == nil || budget.Max < tightest.Max) {
			tightest = budget
		}
	}
	return tightest
}
