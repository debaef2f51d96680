// Package warn finds the patterns in a live session that usually waste money.
package warn

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/price"
	"fleettop/internal/humanize"
	"fleettop/sessionfs/digest"
)

// The thresholds of the warnings. docs/counting.md lists them.
const (
	loopRepeats   = 5
	editedRepeats = 10               // a failure that outlasts so many fixes
	stallAfter    = 10 * time.Minute // the longest that Claude Code lets a command run
	burstSpawns   = 20
	burstWindow   = time.Minute
	manyRefusals  = 3
	refusalWindow = 10 * time.Minute
	largeFanOut   = 10
	costlyOutput  = 20 // dollars per million output tokens: Opus and above
	cheaperModel  = "sonnet-5-6"
)

// WakeGrace is how long after a child's end its parent may still be woken by it.
const WakeGrace = 5 * time.Second

// Session is a live session, with what its files say beyond that.
type Session struct {
	*fleet.Session
	Main     *digest.Thread // nil if it has no file
	Threads  []*Agent       // parents first
	Refusals []Refusal
	StatusAt int64 // when its process last changed its status
}

// Agent is an agent with its digests. Times are in Unix milliseconds.
type Agent struct {
	*fleet.Agent
	Parent        *Agent
	First, Latest *digest.Thread
	EndedAt       int64
}

// Refusal is a spawn that a cap refused.
type Refusal struct {
	By *Agent // nil for the main thread
	At int64
}

// Finder finds the warnings of one session again and again. Its zero value is ready.
type Finder struct{ tasks tasks }

// check is one look at a session.
type check struct {
	*Finder
	session Session
	prices  *price.List
	now     int64
	found   []fleet.Warning
}

// Find returns the warnings as they stand. Agents that are being stopped need none.
func (f *Finder) Find(session Session, prices *price.List, now time.Time) []fleet.Warning {
	c := check{Finder: f, session: session, prices: prices, now: now.UnixMilli()}
	var active []*Agent
	for _, agent := range c.session.Threads {
		if !agent.Status.Ended() && agent.Status != fleet.Stopping {
			active = append(active, agent)
		}
	}
	c.warnOfDuplicates(active)
	if c.session.Main != nil && c.session.Status == fleet.SessionBusy {
		c.warnOfLoop(c.session.Main, nil)
	}
	for _, agent := range active {
		if agent.Status == fleet.Running && !agent.Parked {
			c.warnOfLoop(agent.Latest, []string{agent.ID})
			c.warnOfStall(agent)
		}
	}
	c.warnOfLeftRunning(active)
	c.warnOfBurst()
	c.warnOfRefusals()
	c.warnOfCostlyFanOut(active)
	return c.found
}

func (c *check) addWarning(w fleet.Warning) {
	w.SessionID = c.session.ID
	w.AgentIDs = append([]string{}, w.AgentIDs...)
	c.found = append(c.found, w)
}

func (c *check) since(milli int64) time.Duration {
	return time.Duration(c.now-milli) * time.Millisecond
}

func (c *check) warnOfLoop(thread *digest.Thread, culprit []string) {
	const longestCycle = 3
	if thread.Turn == nil {
		return
	}
	recent := thread.Turn.Recent[:]
	for period := 1; period <= longestCycle; period++ {
		length := min(period*loopRepeats, len(recent))
		window := recent[len(recent)-length:]
		if window[0] == 0 || !slices.Equal(window[period:], window[:length-period]) {
			continue
		}
		seen := fmt.Sprintf("made the same call at least %d times in a row: %s", loopRepeats, thread.Turn.Last.Text())
		if period > 1 {
			seen = fmt.Sprintf("made the same %d calls at least %d times over, the last: %s",
				period, length/period, thread.Turn.Last.Text())
		}
		c.addWarning(fleet.Warning{
			Kind: fleet.WarnLoop, AgentIDs: culprit, Seen: seen,
			Advice: loopAdvice,
		})
		return
	}
	for _, failure := range thread.Turn.Failing {
		if failure.Count >= editedRepeats || failure.Count >= loopRepeats && !failure.Edited {
			c.addWarning(fleet.Warning{
				Kind: fleet.WarnLoop, AgentIDs: culprit, Advice: loopAdvice,
				Seen: fmt.Sprintf("has failed %d times at much the same command: %s",
					failure.Count, failure.Last.Text()),
			})
			return
		}
	}
}

const loopAdvice = "Read its transcript, and stop it if it is getting nowhere."

func (c *check) warnOfStall(agent *Agent) {
	quiet := c.since(agent.TreeLastActive.UnixMilli())
	waitsOnChild := slices.ContainsFunc(c.nodeOf(agent).Children(), fleet.Node.Live)
	// Prompts are shown one at a time, so a call made since the one on screen may be waiting its turn.
	mayBeQueued := c.session.Status == fleet.SessionWaiting && len(agent.Latest.Pending()) > 0 &&
		agent.Latest.Last >= c.session.StatusAt
	if quiet > stallAfter && !waitsOnChild && !agent.TreeLastActive.IsZero() && !mayBeQueued {
		c.addWarning(fleet.Warning{
			Kind: fleet.WarnStall, AgentIDs: []string{agent.ID},
			Seen: fmt.Sprintf("has written nothing for %s; last seen: %s",
				humanize.Duration(quiet), cmp.Or(agent.Now, "replying")),
			Advice: "Look at its shells: a command may be hung or waiting for input.",
		})
	}
}

func (c *check) warnOfLeftRunning(active []*Agent) {
	var parents []*Agent
	left := map[*Agent][]*Agent{}
	for _, agent := range active {
		if agent.Parent != nil && agent.Parent.Status.Ended() && c.since(agent.Parent.EndedAt) > WakeGrace {
			left[agent.Parent] = append(left[agent.Parent], agent)
			if len(left[agent.Parent]) == 1 {
				parents = append(parents, agent.Parent)
			}
		}
	}
	for _, parent := range parents {
		w := fleet.Warning{
			Kind:   fleet.WarnOutlived,
			Advice: "Kill the parent, which covers them, unless you still want their results.",
			Seen: fmt.Sprintf("%s still running %s after the parent %q ended (%s)",
				humanize.Plural(len(left[parent]), "agent"),
				humanize.Duration(c.since(parent.EndedAt)), parent.Description, parent.Status),
		}
		for _, agent := range left[parent] {
			w.AgentIDs, w.StakeUSD = append(w.AgentIDs, agent.ID),
				w.StakeUSD+subtreeSpendSince(c.nodeOf(agent), time.UnixMilli(parent.EndedAt))
		}
		c.addWarning(w)
	}
}

func (c *check) nodeOf(agent *Agent) fleet.Node {
	return fleet.Node{Session: c.session.Session, Agent: agent.Agent}
}

func subtreeSpendSince(top fleet.Node, since time.Time) float64 {
	usd := 0.0
	for _, each := range top.Agents() {
		usd += each.OwnSpendSince(since).USD
	}
	return usd
}

func (c *check) warnOfBurst() {
	var spawners spawnCount
	stake, going := 0.0, false
	for _, agent := range c.session.Threads {
		// A workflow starts what its script says, under caps of its own.
		if agent.Kind != fleet.WorkflowAgent && c.since(agent.First.First) < burstWindow {
			spawners.add(agent.Parent)
			stake = stake + agent.Own.USD
			going = going || !agent.Status.Ended() && agent.Status != fleet.Stopping
		}
	}
	if spawners.total >= burstSpawns && going {
		c.addWarning(fleet.Warning{
			Kind: fleet.WarnSpawnBurst, AgentIDs: spawners.culprit(), StakeUSD: stake,
			Seen:   fmt.Sprintf("%d agents started in the last minute", spawners.total),
			Advice: "Freeze the session to stop the spawning, or kill the agent that leads it.",
		})
	}
}

func (c *check) warnOfRefusals() {
	var spawners spawnCount
	for _, refusal := range c.session.Refusals {
		goesOn := refusal.By == nil || !refusal.By.Status.Ended() && refusal.By.Status != fleet.Stopping
		if goesOn && c.since(refusal.At) < refusalWindow {
			spawners.add(refusal.By)
		}
	}
	if spawners.total >= manyRefusals {
		c.addWarning(fleet.Warning{
			Kind: fleet.WarnRefusals, AgentIDs: spawners.culprit(),
			Seen: fmt.Sprintf("%d spawns were refused by a cap in the last %s",
				spawners.total, humanize.Duration(refusalWindow)),
			Advice: "The prompt fans out too far. Narrow it or run it as a sweep, rather than raise the cap.",
		})
	}
}

// spawnCount counts spawns toward the top-level agent under which they were made.
type spawnCount struct {
	total int
	byTop map[string]int
}

func (t *spawnCount) add(spawner *Agent) {
	t.total++
	if spawner == nil {
		return
	}
	for spawner.Parent != nil {
		spawner = spawner.Parent
	}
	if t.byTop == nil {
		t.byTop = map[string]int{}
	}
	t.byTop[spawner.ID]++
}

// culprit names the agent behind most of the spawns, if one is.
func (t *spawnCount) culprit() []string {
	for id, total := range t.byTop {
		if 2*total > t.total {
			return []string{id}
		}
	}
	return nil
}

func (c *check) warnOfCostlyFanOut(active []*Agent) {
	if len(active) < largeFanOut {
		return
	}
	byModel := map[string][]*Agent{}
	for _, agent := range active {
		if rates := c.prices.RatesOf(agent.Model); rates != nil && rates.Output >= costlyOutput {
			byModel[agent.Model] = append(byModel[agent.Model], agent)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byModel)) {
		var spend fleet.Spend
		var ids []string
		for _, agent := range byModel[name] {
			spend.Add(agent.Own)
			ids = append(ids, agent.ID)
		}
		if cheaper, _ := c.prices.USD(cheaperModel, spend.Tokens); len(ids) >= largeFanOut && cheaper < spend.USD {
			c.addWarning(fleet.Warning{
				Kind: fleet.WarnCostlyFanOut, AgentIDs: ids, StakeUSD: spend.USD - cheaper,
				Seen: fmt.Sprintf("%d agents run on %s and have cost %s; the same tokens on %s would have cost %s",
					len(ids), fleet.ShortModel(name), humanize.USD(spend.USD), cheaperModel, humanize.USD(cheaper)),
				Advice: "Give agents a cheaper model: fleettop caps set model sonnet",
			})
		}
	}
}
