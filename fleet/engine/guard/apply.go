package guard

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/coverage"
	"fleettop/fleet/limit"
	"fleettop/internal/disk"
	"fleettop/internal/humanize"
)

// placedOrder is one order of a limit's on one mark.
type placedOrder struct {
	kind   fleet.MarkKind
	target string
	pid    int
	order  control.Order
}

func placedOrderOf(mark control.Mark, order control.Order) placedOrder {
	return placedOrder{mark.Kind, mark.Target, mark.Owner.Process.PID, order}
}

// apply measures the limits, has the gate answer by them, and brings the marks and sweeps into line.
func (g *guard) apply(ctx context.Context, snapshot *fleet.Snapshot) {
	g.state = g.reader.Read()
	if g.state.ConfigIsNew {
		g.installer.Fault("adopt the config", g.installer.AdoptConfig(g.installer.Dirs().Config))
		g.state = g.reader.Read()
	}
	terms := g.state.Terms()
	limits := g.measurer.Measure(snapshot, terms, time.Now())
	before := g.memory
	g.timeWrapUps(limits)
	view := serverView{
		measured: true, onSessions: terms.OnSessions(), diskFull: slices.ContainsFunc(g.roots, disk.Full),
	}
	g.server.review(snapshot, limits, g.prices.with(g.state.Config.Prices), view)

	g.revokePasses(limits)

	g.mark(limits)
	g.holdSweeps(ctx, snapshot, limits)
	g.resumeSweeps(ctx)
	for _, news := range g.news.News(snapshot) {
		g.notify(news.Event, news.ID, news.Text)
	}
	g.memory.Told = g.news.Prompts()
	if !reflect.DeepEqual(g.memory, before) {
		g.installer.Fault("store the guard's memory", g.installer.SaveGuardMemory(g.memory))
	}
	g.noteClears(snapshot)
	g.checkCoverage(snapshot, limits)
}

// limitTerms is what a limit allows, and does past that.
type limitTerms struct {
	key  string
	max  float64
	then fleet.BudgetAction
}

// revokePasses has the relays ask again when a limit is set or changed, since their passes were given without it.
func (g *guard) revokePasses(limits []limit.Limit) {
	current := map[limitTerms]bool{}
	changed := false
	for _, l := range limits {
		terms := limitTerms{l.Key, l.Max, l.Then}
		current[terms] = true
		changed = changed || !g.applied[terms]
	}
	g.applied = current
	if changed {
		g.installer.WakeRelays()
	}
}

// mark places the marks that reached limits call for, and lifts those, other than kills, that none does.
func (g *guard) mark(limits []limit.Limit) {
	placed := map[placedOrder]bool{}
	for _, mark := range g.state.Marks {
		for _, order := range mark.Orders {
			placed[placedOrderOf(mark, order)] = true
		}
	}
	announced := g.memory.Fired
	g.memory.Fired = nil
	wanted := map[placedOrder]bool{}
	undecided := map[string]bool{}
	for i := range limits {
		l := &limits[i]
		undecided[l.Key] = l.Undecided
		wasFired := slices.Contains(announced, l.Key)
		if l.Acts() && !l.Dormant || wasFired && (l.Undecided || l.Reached) {
			g.memory.Fired = append(g.memory.Fired, l.Key)
		}
		if !l.Acts() || l.Dormant {
			continue
		}
		marks, stopping := marksOf(l)
		for _, mark := range marks {
			wanted[placedOrderOf(mark, mark.Orders[0])] = true
		}
		fault := g.place(slices.DeleteFunc(marks, func(mark control.Mark) bool {
			return placed[placedOrderOf(mark, mark.Orders[0])]
		}))
		if !wasFired {
			g.announce(l, stopping, fault)
		}
	}
	g.letGo(placed, func(each placedOrder) bool {
		return each.kind != fleet.MarkKill && !each.order.ByPerson() && !wanted[each] && !undecided[each.order.Limit]
	})
}

// place marks nothing until the user has agreed to the hook, since nothing would obey.
func (g *guard) place(marks []control.Mark) error {
	if len(marks) == 0 {
		return nil
	}
	if len(g.installer.Setup().Roots) == 0 {
		return install.ErrNotInstalled
	}
	err := g.installer.Place(marks...)
	g.installer.Fault("place a limit's marks", err)
	return err
}

func (g *guard) letGo(placed map[placedOrder]bool, stale func(placedOrder) bool) {
	var keys []string
	for each := range placed {
		if stale(each) && !slices.Contains(keys, each.order.Limit) {
			keys = append(keys, each.order.Limit)
		}
	}
	if len(keys) == 0 {
		return
	}
	isStale := func(mark control.Mark, order control.Order) bool {
		return placed[placedOrderOf(mark, order)] && stale(placedOrderOf(mark, order))
	}
	if err := g.installer.Lift(isStale); err != nil {
		g.installer.Fault("lift a limit's marks", err) // it is tried again at the next beat
		return
	}
	for _, key := range keys {
		if !slices.Contains(g.memory.Fired, key) {
			g.installer.Record(fleet.LogEntry{
				By: "guard", Action: fleet.ActResume, Target: key,
				Reason: "the limit no longer applies", Outcome: "lifted what it had set, except the kills",
			})
		}
	}
}

// marksOf returns what a reached limit calls for, and the agents and runs that this is to stop.
func marksOf(l *limit.Limit) (marks []control.Mark, stopping []fleet.Ref) {
	order := control.Order{Limit: l.Key, Reason: l.Reason()}
	for _, node := range l.Nodes {
		switch l.Then {
		case fleet.ThenPause:
			marks = append(marks, control.MarksOn(node, fleet.MarkPause, order)...)
		case fleet.ThenFreeze:
			marks = append(marks, control.MarksOn(node, fleet.MarkFreeze, order)...)
		case fleet.ThenKill:
			if isWorker(node) {
				continue // its runner stops it, and so knows that the item failed
			}
			if node.IsSession() {
				killsAll := order
				killsAll.KillsAll = true
				marks = append(marks, control.MarksOn(node, fleet.MarkFreeze, killsAll)...)
			}
			if node.IsSession() && l.Halts {
				marks = append(marks, control.MarksOn(node, fleet.MarkHalt, order)...)
			}
			kill := control.PlanKill(node, order)
			marks = append(marks, kill.Marks...)
			stopping = append(stopping, kill.Stopping...)
		case fleet.ThenWrapUp:
			if isWorker(node) {
				continue // an early answer would count as its item's
			}
			if node.IsSession() {
				freeze := order
				if l.Halts { // which tells the main thread that its own end is near
					freeze.Until = l.Deadline.UnixMilli()
				}
				marks = append(marks, control.MarksOn(node, fleet.MarkFreeze, freeze)...)
			}
			plan := control.PlanWrapUp(node, order, l.Deadline)
			marks = append(marks, plan.Marks...)
			stopping = append(stopping, plan.Stopping...)
		case fleet.ThenWarn:
		}
	}
	return marks, stopping
}

func isWorker(node fleet.Node) bool { return node.IsSession() && node.Session.SweepID != "" }

func outcomeOf(l *limit.Limit, stopping int) string {
	var outcome string
	switch l.Then {
	case fleet.ThenKill:
		outcome = "stopping " + humanize.Plural(stopping, "agent")
		if l.Halts {
			outcome += "; main threads send no more requests"
		}
	case fleet.ThenPause:
		outcome = "pausing"
	case fleet.ThenFreeze:
		outcome = "spawning is frozen"
	case fleet.ThenWrapUp:
		outcome = fmt.Sprintf("wrapping up %s; what is left after %s is stopped",
			humanize.Plural(stopping, "agent"), humanize.Duration(fleet.WrapUpTime))
	case fleet.ThenWarn:
		outcome = "warned"
	}
	for _, gap := range coverage.Gaps([]limit.Limit{*l}) {
		outcome += "; but " + gap.What
	}
	return outcome
}

func (g *guard) announce(l *limit.Limit, stopping []fleet.Ref, fault error) {
	reason := l.Fact
	outcome := outcomeOf(l, len(stopping))
	if fault != nil {
		outcome = "failed: " + fault.Error()
		stopping = nil
	}
	if l.Dollars {
		reason = fmt.Sprintf("%s (%s so far).", strings.TrimSuffix(reason, "."), humanize.USD(l.Used))
	}
	if len(l.Nodes) == 1 && !l.Everything() {
		reason = l.Nodes[0].Label() + ": " + reason
	}
	entry := fleet.LogEntry{
		By: l.By, Action: fleet.ActionKind(l.Then), Target: l.Target, Reason: reason, Outcome: outcome,
	}
	g.tellUser(entry)
	g.engine.FollowStops(entry, stopping)
}

// tellUser logs an entry, of which an open UI makes a notice, and runs the notify command.
func (g *guard) tellUser(entry fleet.LogEntry) {
	g.installer.Record(entry)
	g.notify("limit", entry.Target, engine.NoticeText(entry))
}
