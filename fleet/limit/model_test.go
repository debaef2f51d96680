package limit_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"fleettop/fleet"
	"fleettop/fleet/limit"
	"fleettop/fleet/price"
	"fleettop/internal/config"
)

// play is a world with fleettop's own parts beside it.
type play struct {
	world
	reservations *limit.Reservations // nil while there is no guard
	measurer     limit.Measurer
	updates      uint64
	seen         map[string]int
}

func pick[T any](t *rapid.T, label string, from []T) T {
	if len(from) == 0 {
		t.Skip("there is no " + label)
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(t, label)]
}

func (p *play) liveThreads(flying bool) []*thread {
	return slices.DeleteFunc(p.threads(), func(t *thread) bool { return t.home.process == nil || t.flying != flying })
}

// publish has the guard catch up. Until it does, what has ended is not in its figures.
func (p *play) publish() {
	if p.reservations == nil {
		return
	}
	for _, t := range p.threads() {
		for i := range t.charges {
			t.charges[i].counted = true
		}
	}
	snapshot := p.snapshot(p.updates)
	p.reservations.Review(snapshot, p.measurer.Measure(snapshot, p.terms, p.now), price.NewList(nil), p.now)
}

func (t *thread) request(act limit.Act) limit.Request {
	return limit.Request{Act: act, Session: t.home.id, Lineage: t.lineage(), Model: model, Sweep: t.home.sweep}
}

func (p *play) ask(asking *thread, act limit.Act) limit.Decision {
	process := asking.home.process
	if p.reservations == nil {
		return limit.Decide(asking.request(act), limit.Situation{Orders: asking.orders()})
	}
	return p.reservations.Admit(process.asker, asking.request(act),
		slices.Concat(asking.orders(), process.stale), p.now)
}

// orders returns those of a person's orders that cover a thread.
func (t *thread) orders() (orders []limit.Order) {
	for _, order := range t.home.process.orders {
		if order.subtree == "" || slices.Contains(t.lineage(), order.subtree) {
			orders = append(orders, order.Order)
		}
	}
	return orders
}

// marked returns the kinds of a person's marks that concern a thread.
func (t *thread) marked() (stopped, paused, frozen bool) {
	for _, order := range t.orders() {
		stopped = stopped || t.main && order.Kind == fleet.MarkHalt ||
			!t.main && (order.Kind == fleet.MarkKill || order.KillsAll)
		paused, frozen = paused || order.Kind == fleet.MarkPause, frozen || order.Kind == fleet.MarkFreeze
	}
	return stopped, paused, frozen
}

// send is any request: a thread's first, one after a tool call, or a wake-up.
func (p *play) send(t *rapid.T) {
	asking := pick(t, "resting thread", p.liveThreads(false))
	stopped, paused, _ := asking.marked()
	var decision limit.Decision
	if stopped || paused || !p.sendOnPass(t, asking) {
		decision = p.ask(asking, limit.Send)
	}
	mayWait, mayEnd, mustNotGo := paused, stopped, stopped || paused
	for _, promise := range p.promises(asking) {
		spent, coming, mostTaken := p.standing(promise)
		if p.reservations != nil && (promise.then == fleet.ThenKill || promise.then == fleet.ThenPause) {
			mustNotGo = mustNotGo || spent+coming >= promise.usd
			mayWait = mayWait || mostTaken >= promise.usd
			mayEnd = mayEnd || spent >= promise.usd && promise.then == fleet.ThenKill
		}
	}
	switch {
	case decision.Answer == limit.Go && mustNotGo:
		t.Fatalf("%s sent a request under a stop or a limit that is spoken for", asking.id)
	case decision.Answer == limit.Hold && !mayWait, decision.Answer == limit.Refuse && !mayEnd,
		decision.Answer == limit.Deny:
		t.Fatalf("%s got %+v with nothing to call for it", asking.id, decision)
	case stopped && decision.Answer != limit.Refuse:
		t.Fatalf("%s is stopped, and got %+v", asking.id, decision)
	}
	p.seen[string(decision.Answer)+map[bool]string{true: " by a limit"}[decision.ByLimit]]++
	asking.flying = decision.Answer == limit.Go
}

// sendOnPass sometimes asks for a pass, which the relay does only for a thread that no mark holds.
func (p *play) sendOnPass(t *rapid.T, asking *thread) bool {
	asker, request := asking.home.process.asker, asking.request(limit.Send)
	if p.reservations == nil || !rapid.Bool().Draw(t, "asks for a pass") ||
		!p.reservations.Pass(asker, request, p.now) {
		return false
	}
	p.reservations.Restore(asker, request, p.now)
	p.seen["pass"]++
	return true
}

func (p *play) finish(t *rapid.T) {
	ended := pick(t, "request in flight", p.liveThreads(true))
	ended.flying, ended.charges = false, append(ended.charges, charge{at: p.now})
	p.updates++
	if p.reservations != nil {
		p.reservations.Settle(ended.home.process.asker, limit.Cost{Request: ended.request(limit.Send), USD: requestUSD},
			p.updates, p.now)
	}
}

func (p *play) spawn(t *rapid.T) {
	parent := pick(t, "parent", p.liveThreads(false))
	decision := p.ask(parent, limit.Spawn)
	stopped, paused, frozen := parent.marked()
	mayStop, mustStop := stopped || paused || frozen, stopped || paused || frozen
	for _, promise := range p.promises(parent) {
		spent, _, _ := p.standing(promise)
		mayStop = mayStop || p.reservations != nil && spent >= promise.usd && promise.then != fleet.ThenWarn
	}
	if decision.Answer == limit.Go && mustStop || decision.Answer != limit.Go && !mayStop {
		t.Fatalf("a spawn by %s got %+v", parent.id, decision)
	}
	if decision.Answer != limit.Go {
		return
	}
	child := &thread{id: p.name("agent"), run: parent.run, account: parent.account, home: parent.home, parent: parent}
	if parent.main {
		child.parent = nil
		if rapid.Bool().Draw(t, "in a workflow") {
			child.run = "wf_" + parent.id
		}
	}
	p.agents = append(p.agents, child)
	p.publish()
}

func (p *play) idleProcess(t *rapid.T) *process {
	return pick(t, "idle process", slices.DeleteFunc(slices.Clone(p.processes), func(each *process) bool {
		return each.session.main.flying || each.session.sweep != ""
	}))
}

func (p *play) endedSession(t *rapid.T) *session {
	return pick(t, "ended session", slices.DeleteFunc(slices.Clone(p.sessions), func(s *session) bool {
		return s.process != nil
	}))
}

func (p *play) switchSession(t *rapid.T, process *process, next *session) {
	// An agent that stays behind has ended with its session, and so have all under it.
	staying := func(agent *thread) bool {
		return agent.home == process.session && agent.parent != nil && agent.parent.home != agent.home
	}
	p.switchTo(process, next, func(agent *thread) bool { return !staying(agent) && rapid.Bool().Draw(t, "goes along") })
	p.publish()
}

func (p *play) setLimit(t *rapid.T) {
	usd, then := requestUSD*float64(rapid.IntRange(1, 12).Draw(t, "requests")), pick(t, "action", fleet.BudgetActions())
	budget := fleet.Budget{Target: fleet.BudgetDay, USD: usd, Then: then}
	switch pick(t, "kind of limit", []string{"day", "more today", "session", "subtree", "day rule", "session rule"}) {
	case "more today":
		budget.Today = &fleet.Allowance{USD: 2 * usd, Until: fleet.Midnight(p.now.AddDate(0, 0, 1))}
	case "session":
		budget.Target = pick(t, "session", p.sessions).id
		budget.Owner.Session = budget.Target
	case "subtree":
		budget.Target = pick(t, "top", pick(t, "agent", p.agents).lineage())
	case "day rule":
		p.terms.Rules, budget.Target = append(p.terms.Rules, config.Rule{DayUSD: &usd, Then: string(then)}), ""
	case "session rule":
		p.terms.Rules, budget.Target = append(p.terms.Rules, config.Rule{SessionUSD: &usd, Then: string(then)}), ""
	}
	if budget.Target != "" {
		p.terms.Budgets = append(slices.DeleteFunc(p.terms.Budgets, func(old fleet.Budget) bool {
			return old.Target == budget.Target
		}), budget)
	}
	p.publish()
}

func (p *play) mark(t *rapid.T) {
	target := pick(t, "target", slices.Concat(p.liveThreads(true), p.liveThreads(false)))
	var order placedOrder
	order.Kind = pick(t, "mark", []fleet.MarkKind{fleet.MarkKill, fleet.MarkPause, fleet.MarkFreeze, fleet.MarkHalt})
	switch {
	case target.main && order.Kind == fleet.MarkKill:
		order.Kind, order.KillsAll = fleet.MarkFreeze, true
	case !target.main && order.Kind != fleet.MarkHalt:
		order.subtree = pick(t, "top", target.lineage())
	}
	target.home.process.orders = append(target.home.process.orders, order)
}

func (p *play) actions() map[string]func(*rapid.T) {
	actions := map[string]func(*rapid.T){
		"spawn": p.spawn, "spawn more": p.spawn, "limit": p.setLimit, "mark": p.mark,
		"publish": func(*rapid.T) { p.publish() },
		"start or fork": func(t *rapid.T) { // a fork's copies count toward its original
			started := p.newSession("")
			if rapid.IntRange(0, 3).Draw(t, "as a worker") == 0 {
				started.sweep = "sweep"
			}
			p.start(started)
			p.publish()
		},
		"clear": func(t *rapid.T) {
			process := p.idleProcess(t)
			next := p.newSession(process.session.account)
			p.clears[next.id] = process.session.id
			p.switchSession(t, process, next)
		},
		"resume": func(t *rapid.T) { p.switchSession(t, p.idleProcess(t), p.endedSession(t)) },
		"midnight": func(*rapid.T) {
			p.now = p.now.AddDate(0, 0, 1)
			p.publish()
		},
		"lift": func(t *rapid.T) { pick(t, "process", p.processes).orders = nil },
		"remove the limits": func(t *rapid.T) {
			if rapid.IntRange(0, 2).Draw(t, "all") == 0 {
				p.terms = limit.Terms{}
			}
			p.publish()
		},
		"leave a limit's mark behind": func(t *rapid.T) {
			process := pick(t, "process", p.processes)
			kind := pick(t, "mark", []fleet.MarkKind{fleet.MarkPause, fleet.MarkFreeze, fleet.MarkHalt})
			process.stale = append(process.stale,
				limit.Order{Kind: kind, ByLimit: true, KillsAll: kind == fleet.MarkFreeze})
		},
		"a process dies": func(t *rapid.T) {
			dead := pick(t, "process", p.processes[min(1, len(p.processes)):])
			for _, each := range p.threads() {
				each.flying = each.flying && each.home != dead.session
			}
			dead.session.process, p.processes = nil, slices.DeleteFunc(p.processes, func(each *process) bool {
				return each == dead
			})
			if p.publish(); p.reservations != nil {
				p.reservations.Abandon(func(process fleet.ProcessID) bool { return process == dead.asker.Process })
			}
		},
		"the guard dies, or starts": func(t *rapid.T) {
			if p.reservations = nil; rapid.IntRange(0, 4).Draw(t, "stays down") == 0 {
				return
			}
			p.reservations, p.measurer = limit.NewReservations(), limit.Measurer{}
			p.publish()
			for _, each := range p.liveThreads(true) {
				p.reservations.Restore(each.home.process.asker, each.request(limit.Send), p.now)
			}
		},
	}
	for _, often := range []string{"1", "2", "3", "4", "5", "6"} {
		actions["send "+often], actions["finish "+often] = p.send, p.finish
	}
	return actions
}

func TestNothingIsSentUnderAStopOrASpentLimitAndNothingElseIsHeld(t *testing.T) {
	for name, value := range map[string]string{
		"rapid.seed": "11", "rapid.checks": "1500", "rapid.steps": "120", "rapid.nofailfile": "true",
	} {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		p := &play{
			world:        world{now: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC), clears: fleet.ClearChain{}},
			reservations: limit.NewReservations(), seen: seen,
		}
		p.start(p.newSession(""))
		p.publish()
		t.Repeat(p.actions())
	})
	for _, outcome := range []string{"", "pass", "hold", "refuse", "hold by a limit", "refuse by a limit"} {
		if seen[outcome] < 100 {
			t.Errorf("only %d requests met %q, which tests it too little: %v", seen[outcome], outcome, seen)
		}
	}
}
