package limit_test

import (
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/limit"
	"fleettop/internal/config"
)

// The world is what really happens, kept apart from all that fleettop works out from it.

const (
	model      = "claude-sonnet-5-6"
	requestUSD = 0.25
	// guessUSD is above what fleettop assumes of a request to this model of which it knows nothing.
	guessUSD = 1.0
)

type session struct {
	id      string
	account string // the session that began its chain of /clears
	sweep   string
	main    *thread
	process *process // nil once it has ended
}

type process struct {
	asker   limit.Asker
	session *session
	orders  []placedOrder // a person's
	stale   []limit.Order // left by limits that may no longer hold
}

type thread struct {
	id      string
	parent  *thread
	run     string
	account string
	home    *session // where it is shown
	charges []charge
	flying  bool
	main    bool
	moved   bool // it can have been let through while it ran in another session
}

type charge struct {
	at      time.Time
	counted bool // a snapshot includes it
}

type world struct {
	now       time.Time
	sessions  []*session
	processes []*process
	agents    []*thread
	clears    fleet.ClearChain
	terms     limit.Terms
	made      int
}

func (w *world) name(kind string) string {
	w.made++
	return fmt.Sprint(kind, w.made)
}

func (w *world) newSession(account string) *session {
	s := &session{id: w.name("session")}
	if s.account = account; account == "" {
		s.account = s.id
	}
	s.main = &thread{id: s.id, account: s.account, home: s, main: true}
	w.sessions = append(w.sessions, s)
	return s
}

func (w *world) start(s *session) *process {
	w.made++
	s.process = &process{asker: limit.Asker{Process: fleet.ProcessID{PID: w.made}, Reports: true}, session: s}
	w.processes = append(w.processes, s.process)
	return s.process
}

// switchTo takes along the agents that moves picks, as /clear and /resume take those still at work.
func (w *world) switchTo(p *process, next *session, moves func(*thread) bool) {
	for _, agent := range w.agents {
		if agent.home == p.session && (agent.flying || moves(agent)) {
			for kept := agent; kept != nil; kept = kept.parent {
				kept.home, kept.moved = next, true
			}
		}
	}
	p.session.process, p.session, next.process = nil, next, p
}

type placedOrder struct {
	limit.Order
	subtree string // empty for the whole process
}

func (w *world) threads() []*thread {
	all := slices.Clone(w.agents)
	for _, s := range w.sessions {
		all = append(all, s.main)
	}
	return all
}

func (t *thread) lineage() []string {
	var ids []string
	for at := t; at != nil && !at.main; at = at.parent {
		ids = append(ids, at.id)
	}
	if t.run != "" {
		ids = append(ids, t.run)
	}
	return ids
}

// snapshot is what the model would publish if it had read all that is counted.
func (w *world) snapshot(metersRead uint64) *fleet.Snapshot {
	snapshot := &fleet.Snapshot{Clears: w.clears, MetersRead: metersRead}
	for _, s := range w.sessions {
		shown := &fleet.Session{
			Thread: s.main.shown(), Account: s.account, SweepID: s.sweep, Status: fleet.SessionEnded, Linked: true,
		}
		if s.process != nil {
			shown.Status = fleet.SessionBusy
		}
		agents, runs := map[*thread]*fleet.Agent{}, map[string]*fleet.Run{}
		for _, t := range w.agents { // parents first
			if t.home != s {
				continue
			}
			agent := &fleet.Agent{Thread: t.shown(), Account: t.account, RunID: t.run, Status: fleet.Running, Depth: 1}
			agents[t] = agent
			shown.AddAgent(agent, agents[t.parent])
			if t.parent != nil {
				agent.SpawnedBy = t.parent.id
			}
			if t.run != "" && runs[t.run] == nil && agents[t.parent] == nil {
				runs[t.run] = &fleet.Run{ID: t.run, Status: fleet.Running}
				shown.Runs = append(shown.Runs, runs[t.run])
			}
		}
		for _, agent := range slices.Backward(shown.Agents) {
			if parent := shown.Parent(agent); parent != nil {
				parent.Tree.Add(agent.Tree)
			} else {
				shown.Tree.Add(agent.Tree)
			}
		}
		shown.TreeLastActive = w.now
		snapshot.Sessions = append(snapshot.Sessions, shown)
	}
	slices.SortStableFunc(snapshot.Sessions, func(a, b *fleet.Session) int {
		return map[bool]int{true: 1}[b.Live()] - map[bool]int{true: 1}[a.Live()]
	})
	return snapshot
}

func (t *thread) shown() fleet.Thread {
	shown := fleet.Thread{ID: t.id, Model: model}
	for _, c := range t.charges {
		if c.counted {
			shown.Charges = append(shown.Charges, fleet.Charge{AtMilli: c.at.UnixMilli(), SafeUSD: requestUSD})
			shown.Own.AddCharge(&shown.Charges[len(shown.Charges)-1])
		}
	}
	shown.Tree = shown.Own
	return shown
}

// promise is a limit as the user understands it.
type promise struct {
	usd    float64
	then   fleet.BudgetAction
	counts func(*thread) bool
	holds  func(*thread) bool
	since  time.Time
}

// promises returns the limits that hold a thread.
func (w *world) promises(asking *thread) []promise {
	var all []promise
	overridden := map[string]bool{}
	day := func(usd float64, then fleet.BudgetAction) promise {
		every := func(*thread) bool { return true }
		return promise{usd, then, every, every, fleet.Midnight(w.now)}
	}
	account := func(id string, usd float64, then fleet.BudgetAction) promise {
		counts := func(t *thread) bool { return t.account == id }
		return promise{usd: usd, then: then, counts: counts, holds: func(t *thread) bool {
			return counts(t) || t.home.account == id
		}}
	}
	for _, budget := range w.terms.Budgets {
		switch {
		case budget.Today != nil && w.now.Before(budget.Today.Until):
			all, overridden[fleet.BudgetDay] = append(all, day(budget.Today.USD, budget.Then)), true
		case budget.Target == fleet.BudgetDay:
			all = append(all, day(budget.USD, budget.Then))
		case budget.OnSession():
			at := slices.IndexFunc(w.sessions, func(s *session) bool { return s.id == budget.Target })
			all = append(all, account(w.sessions[at].account, budget.USD, budget.Then))
			overridden[w.sessions[at].account] = true
		default:
			under := func(t *thread) bool { return slices.Contains(t.lineage(), budget.Target) }
			all = append(all, promise{usd: budget.USD, then: budget.Then, counts: under, holds: under})
		}
	}
	for _, rule := range w.terms.Rules {
		measure, usd := rule.Limit()
		then := fleet.BudgetAction(rule.Action())
		if measure == config.DayUSD && !overridden[fleet.BudgetDay] {
			all = append(all, day(usd, then))
		}
		for _, id := range slices.Compact([]string{asking.account, asking.home.account}) {
			if measure == config.SessionUSD && !overridden[id] {
				all = append(all, account(id, usd, then))
			}
		}
	}
	return slices.DeleteFunc(all, func(p promise) bool { return !p.holds(asking) })
}

// standing returns what is truly spent under a promise, what the requests in flight will add, and
// the most that fleettop may take to be spoken for.
func (w *world) standing(p promise) (spent, coming, mostTaken float64) {
	for _, t := range w.threads() {
		for _, c := range t.charges {
			if p.counts(t) && !c.at.Before(p.since) {
				spent += requestUSD
			} else if !c.counted { // it is set aside wherever its thread ran when it ended
				mostTaken += requestUSD
			}
		}
		if t.flying && p.counts(t) {
			coming += requestUSD
		}
		if t.flying && (p.holds(t) || t.moved) {
			mostTaken += guessUSD
		}
	}
	return spent, coming, spent + mostTaken
}
