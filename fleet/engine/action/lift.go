package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/limit"
	"fleettop/internal/humanize"
	"fleettop/internal/lists"
)

// liftedBy returns the kinds of mark that an action lifts.
func liftedBy(kind fleet.ActionKind) []fleet.MarkKind {
	switch kind {
	case fleet.ActUnkill:
		return []fleet.MarkKind{fleet.MarkKill, fleet.MarkWrapUp}
	case fleet.ActResume:
		return []fleet.MarkKind{fleet.MarkPause, fleet.MarkHalt}
	case fleet.ActUnfreeze:
		return []fleet.MarkKind{fleet.MarkFreeze}
	case fleet.ActRelease:
		return []fleet.MarkKind{fleet.MarkFreeze, fleet.MarkHalt}
	}
	return nil
}

func (p planner) lifts(mark control.Mark) bool {
	return slices.Contains(liftedBy(p.action.Kind), mark.Kind)
}

func (p planner) measure(terms limit.Terms) []limit.Limit {
	return new(limit.Measurer).Measure(p.snapshot, terms, time.Now())
}

// holding returns the keys of the limits that are reached, whose marks the guard would only put back.
func (p planner) holding(state control.State) map[string]bool {
	holding := map[string]bool{}
	for _, l := range p.measure(state.Terms()) {
		holding[l.Key] = l.Reached
	}
	return holding
}

// liftStep lifts marks from a node and from everything under it.
func (p planner) liftStep(node fleet.Node) (step, error) {
	inside, above := markScopes(node)
	state := p.state()
	found := false
	holding := p.holding(state)
	for _, mark := range state.Marks {
		if !p.lifts(mark) || !inside(mark) && (!above(mark) || mark.Kind == fleet.MarkHalt) { // a halt holds no agent
			continue
		}
		for _, order := range mark.Orders {
			if holding[order.Limit] {
				return step{}, fmt.Errorf("cannot %s %s. %s", p.action.Kind, node.Label(), order.Reason)
			}
		}
		if above(mark) {
			return step{}, fmt.Errorf("the %s is on something above %s; lift it there with `fleettop %s %s`",
				mark.Kind, node.Label(), p.action.Kind, fleet.ShortID(mark.Target))
		}
		found = true
	}
	if !found {
		return step{take: says(fmt.Sprintf("%s has no %s to lift", node.Label(), liftedBy(p.action.Kind)[0]))}, nil
	}
	return step{take: func(context.Context) (fleet.Outcome, error) {
		err := p.installer.Revise(func(mark control.Mark) []control.Order {
			if p.lifts(mark) && inside(mark) {
				return nil
			}
			if mark.Owner.Is(node.Session) {
				p.spareAgents(mark, holding)
			}
			return mark.Orders
		})
		if err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: p.liftedText(node)}, nil
	}}, nil
}

// spareAgents keeps a freeze from killing again the agents whose kill is being lifted.
func (p planner) spareAgents(mark control.Mark, holding map[string]bool) {
	for i := range mark.Orders {
		if p.action.Kind == fleet.ActUnkill && !holding[mark.Orders[i].Limit] {
			mark.Orders[i].KillsAll = false
		}
	}
}

func (p planner) liftedText(node fleet.Node) string {
	switch p.action.Kind {
	case fleet.ActResume:
		return node.Label() + " is resumed"
	case fleet.ActUnfreeze:
		return node.Label() + " can start agents again"
	}
	text := "the kill of " + node.Label() + " is lifted: ask its session to continue it"
	if node.Session.Frozen {
		text += ", once `fleettop unfreeze " + fleet.ShortID(node.Session.ID) + "` has lifted the freeze"
	}
	if node.Session.Route == fleet.RouteHook {
		text += ". An agent that the hook was keeping from waking goes on now"
	}
	return text
}

// liftEverywhereStep lifts every mark of the action's kinds, other than those that a reached limit holds in place.
func (p planner) liftEverywhereStep() step {
	holding := p.holding(p.state())
	return step{target: fleet.Ref{ID: "all"}, loosens: true, take: func(context.Context) (fleet.Outcome, error) {
		lifted := 0
		held := []string(nil)
		err := p.installer.Revise(func(mark control.Mark) []control.Order {
			if !p.lifts(mark) {
				p.spareAgents(mark, holding)
				return mark.Orders
			}
			kept := slices.DeleteFunc(mark.Orders, func(order control.Order) bool { return !holding[order.Limit] })
			if len(kept) == 0 {
				lifted++
			} else {
				held = lists.AddNew(held, kept[0].Reason)
			}
			return kept
		})
		for _, reason := range held {
			err = errors.Join(err, errors.New("what a limit holds stays in place. "+reason))
		}
		if lifted == 0 && err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: p.liftedEverywhereText(lifted)}, err
	}}
}

func (p planner) liftedEverywhereText(count int) string {
	kinds := liftedBy(p.action.Kind)
	names := string(kinds[0])
	if len(kinds) > 1 {
		names += " or " + string(kinds[1])
	}
	if count == 0 {
		return "there is no " + names + " to lift"
	}
	text := fmt.Sprintf("lifted %s (%s)", humanize.Plural(count, "mark"), names)
	if p.action.Kind == fleet.ActRelease {
		text += "; killed agents and stopped sweeps stay stopped"
	}
	return text
}

// markScopes tells the marks on or under a node, and those further up that cover it.
func markScopes(node fleet.Node) (inside, above func(control.Mark) bool) {
	under := map[string]bool{node.ID(): true}
	for _, agent := range node.Agents() {
		under[agent.ID] = true
	}
	inside = func(mark control.Mark) bool {
		return under[mark.Target] || node.IsSession() && mark.Owner.Is(node.Session)
	}
	above = func(mark control.Mark) bool { return !inside(mark) && mark.Plain().Covers(node.Position()) }
	return inside, above
}
