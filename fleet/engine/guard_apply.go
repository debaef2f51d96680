package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/humanize"
)

// guard keeps the marks in step with the limits.
type guard struct {
	engine    *Engine
	installer control.Installer
	reader    *control.Reader
	ledger    *control.Ledger // kept here too, so that a full disk does not make it repeat itself
	tally     tally
	notifier  notifier
	waiting   waitWatcher
	stopped   map[string]bool // the sweeps and workers that it has asked to stop, while they are live
}

func newGuard(e *Engine) *guard {
	installer := control.NewInstaller(e.opts.Dirs)
	return &guard{engine: e, installer: installer, reader: installer.Reader(e.opts.Roots), stopped: map[string]bool{}}
}

// claim is one order of a limit's on one mark.
type claim struct {
	kind   fleet.MarkKind
	target string
	order  control.Order
}

// apply places the marks that reached limits call for, and lifts those, other than kills, that none does.
func (g *guard) apply(ctx context.Context, snapshot *fleet.Snapshot) {
	state := g.reader.Read()
	if state.ConfigIsNew {
		_ = g.installer.AdoptConfig(g.engine.opts.Dirs.Config)
		state = g.reader.Read()
	}
	if g.ledger != nil {
		state.Ledger = *g.ledger
	}
	before := state.Ledger
	ledger, changed := g.tally.accounts(snapshot, state).noteSessions()
	state.Ledger = ledger
	g.notifier.command = state.Config.Notify.Command

	placed := map[claim]bool{}
	for _, mark := range state.Marks {
		for _, order := range mark.Orders {
			placed[claim{mark.Kind, mark.Target, order}] = true
		}
	}
	wanted, undecided := map[claim]bool{}, map[string]bool{}
	ledger.Fired = nil
	for _, l := range g.tally.limits(snapshot, state) {
		announced := slices.Contains(before.Fired, l.key)
		undecided[l.key] = l.undecided
		if l.undecided && announced {
			ledger.Fired = append(ledger.Fired, l.key)
		}
		if l.undecided || !l.reached {
			continue
		}
		ledger.Fired = addNew(ledger.Fired, l.key)
		marks, stopping := l.marks()
		for _, mark := range marks {
			wanted[claim{mark.Kind, mark.Target, mark.Orders[0]}] = true
		}
		var fault error
		if len(marks) > 0 && !state.Evidence.HookInstalled {
			fault = errors.New("the hook is not installed; run `fleettop hooks install`")
		} else {
			fault = g.installer.Place(slices.DeleteFunc(marks, func(m control.Mark) bool { return placed[claim{m.Kind, m.Target, m.Orders[0]}] })...)
		}
		g.holdSweeps(ctx, snapshot, l, &ledger)
		if !announced {
			g.announce(l, stopping, fault)
		}
	}
	g.letGo(placed, ledger.Fired, func(c claim) bool {
		return c.kind != fleet.MarkKill && c.order.Limit != "" && !wanted[c] && !undecided[c.order.Limit]
	})
	g.resumeSweeps(ctx, snapshot, &ledger)
	for _, notice := range g.waiting.news(snapshot) {
		g.notifier.send(g.installer.Store, "waiting", notice.id, notice.text)
	}
	g.ledger = &ledger
	if changed || !slices.Equal(ledger.Fired, before.Fired) || !slices.Equal(ledger.Paused, before.Paused) {
		_ = g.installer.SaveLedger(ledger)
	}
}

func (g *guard) letGo(placed map[claim]bool, fired []string, stale func(claim) bool) {
	var keys []string
	for c := range placed {
		if stale(c) {
			keys = addNew(keys, c.order.Limit)
		}
	}
	if len(keys) == 0 {
		return
	}
	outcome := "lifted what it had set, except the kills"
	if err := g.installer.Lift(func(mark control.Mark, order control.Order) bool {
		c := claim{mark.Kind, mark.Target, order}
		return placed[c] && stale(c)
	}); err != nil {
		return // it is tried again at the next beat
	}
	for _, key := range slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(fired, key) }) {
		_ = g.installer.Record(fleet.LogEntry{By: "guard", Action: fleet.ActResume, Target: key, Reason: "the limit no longer applies", Outcome: outcome})
	}
}

// marks returns what a reached limit calls for, and the agents and runs that this is to stop.
func (l limit) marks() (marks []control.Mark, stopping []string) {
	order := control.Order{Limit: l.key, Reason: l.fact + " " + l.remedy}
	for _, node := range l.nodes {
		switch l.then {
		case fleet.ThenPause:
			marks = append(marks, markOn(node, fleet.MarkPause, order))
		case fleet.ThenFreeze:
			marks = append(marks, markOn(node, fleet.MarkFreeze, order))
		case fleet.ThenKill:
			if isSession(node) && node.Session.SweepID != "" {
				continue // its runner stops it, and so knows that the item failed
			}
			if isSession(node) {
				marks = append(marks, markOn(node, fleet.MarkFreeze, control.Order{Limit: order.Limit, Reason: order.Reason, KillsAll: true}))
			}
			if isSession(node) && l.halts {
				marks = append(marks, markOn(node, fleet.MarkHalt, order))
			}
			k := killOf(node, order)
			marks, stopping = append(marks, k.marks...), append(stopping, k.stopping...)
		case fleet.ThenWarn:
		}
	}
	return marks, stopping
}

func (l limit) outcome(stopping int) string {
	outcome := map[fleet.BudgetAction]string{
		fleet.ThenKill: "stopping " + humanize.Plural(stopping, "agent"), fleet.ThenPause: "pausing", fleet.ThenFreeze: "spawning is frozen", fleet.ThenWarn: "warned",
	}[l.then]
	if l.then == fleet.ThenKill && l.halts {
		outcome += "; main threads stop at their next tool call"
	}
	for _, node := range l.nodes {
		if route, warning := routeOf(node.Session); route == fleet.RouteNone && l.then != fleet.ThenWarn {
			return fmt.Sprintf("it cannot hold %s. %s", node.Label(), warning)
		}
	}
	return outcome
}

func (g *guard) announce(l limit, stopping []string, fault error) {
	reason, outcome := l.fact, l.outcome(len(stopping))
	if fault != nil {
		outcome, stopping = "failed: "+fault.Error(), nil
	}
	if l.dollars {
		reason = fmt.Sprintf("%s (%s so far).", strings.TrimSuffix(reason, "."), humanize.USD(l.used))
	}
	if len(l.nodes) == 1 && !l.sweeps {
		reason = l.nodes[0].Label() + ": " + reason
	}
	entry := fleet.LogEntry{By: l.by, Action: fleet.ActionKind(l.then), Target: l.target, Reason: reason, Outcome: outcome}
	_ = g.installer.Record(entry)
	g.engine.supervisor.stops.follow(entry, stopping)
	g.notifier.send(g.installer.Store, "limit", l.target, noticeText(entry))
}
