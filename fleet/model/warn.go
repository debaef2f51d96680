package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/sessionfs/digest"
)

// The thresholds of the warnings. docs/counting.md lists them.
const (
	loopRepeats   = 5
	stallAfter    = 10 * time.Minute // the longest that Claude Code lets a command run
	burstSpawns   = 20
	burstWindow   = time.Minute
	manyRefusals  = 3
	refusalWindow = 10 * time.Minute
	largeFanOut   = 10
	costlyOutput  = 20 // dollars per million output tokens: Opus and above
	cheaperModel  = "sonnet-5-6"
)

// warn finds the warnings of a live session. Agents that are being stopped need none.
func (b *builder) warn() {
	var active []*node
	for _, n := range b.nodes {
		if !n.Status.Ended() && n.Status != fleet.Stopping {
			active = append(active, n)
		}
	}
	b.warnOfDuplicates(active)
	if b.main.latest != nil && b.session.Status == fleet.SessionBusy {
		b.warnOfLoop(b.main.latest, nil)
	}
	for _, n := range active {
		if n.Status == fleet.Running && !n.Parked {
			b.warnOfLoop(n.latest, []string{n.ID})
			b.warnOfStall(n)
		}
	}
	b.warnOfOutliving(active)
	b.warnOfBurst()
	b.warnOfRefusals()
	b.warnOfCostlyFanOut(active)
}

func (b *builder) addWarning(w fleet.Warning) {
	w.SessionID, w.AgentIDs = b.session.ID, append([]string{}, w.AgentIDs...)
	b.session.Warnings = append(b.session.Warnings, w)
}

func (b *builder) since(milli int64) time.Duration {
	return time.Duration(b.now-milli) * time.Millisecond
}

func (b *builder) warnOfLoop(thread *digest.Thread, culprit []string) {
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
		seen := fmt.Sprintf("made the same call at least %d times in a row: %s", loopRepeats, callText(thread.Turn.Last))
		if period > 1 {
			seen = fmt.Sprintf("made the same %d calls at least %d times over, the last: %s", period, length/period, callText(thread.Turn.Last))
		}
		b.addWarning(fleet.Warning{Kind: fleet.WarnLoop, AgentIDs: culprit, Seen: seen, Advice: "Read its transcript, and stop it if it is getting nowhere."})
		return
	}
}

func (b *builder) warnOfStall(n *node) {
	quiet := b.since(n.TreeLastActive.UnixMilli())
	waitsOnChild := slices.ContainsFunc(n.children, func(child *node) bool { return !child.Status.Ended() })
	// Prompts are shown one at a time, so a call made since the one on screen may be waiting its turn.
	mayBeQueued := b.session.Status == fleet.SessionWaiting && len(n.latest.Pending()) > 0 && n.latest.Last >= b.state.process.StatusAt
	if quiet > stallAfter && !waitsOnChild && !n.TreeLastActive.IsZero() && !mayBeQueued {
		b.addWarning(fleet.Warning{
			Kind: fleet.WarnStall, AgentIDs: []string{n.ID},
			Seen:   fmt.Sprintf("has written nothing for %s; last seen: %s", humanize.Duration(quiet), cmp.Or(n.Now, "replying")),
			Advice: "Look at its shells: a command may be hung or waiting for input.",
		})
	}
}

func (b *builder) warnOfOutliving(active []*node) {
	var parents []*node
	left := map[*node][]*node{}
	for _, n := range active {
		if n.parent != nil && n.parent.Status.Ended() && b.since(n.parent.end.at) > wakeGrace {
			left[n.parent] = append(left[n.parent], n)
			if len(left[n.parent]) == 1 {
				parents = append(parents, n.parent)
			}
		}
	}
	for _, parent := range parents {
		w := fleet.Warning{
			Kind: fleet.WarnOutlived, Advice: "Kill the parent, which covers them, unless you still want their results.",
			Seen: fmt.Sprintf("%s still running %s after the parent %q ended (%s)", humanize.Plural(len(left[parent]), "agent"),
				humanize.Duration(b.since(parent.end.at)), parent.Description, parent.Status),
		}
		for _, n := range left[parent] {
			w.AgentIDs, w.StakeUSD = append(w.AgentIDs, n.ID), w.StakeUSD+subtreeSpendSince(n.Agent, timeOf(parent.end.at))
		}
		b.addWarning(w)
	}
}

func subtreeSpendSince(a *fleet.Agent, since time.Time) float64 {
	usd := 0.0
	for each := range a.Subtree() {
		usd += each.OwnSpendSince(since).USD
	}
	return usd
}

func (b *builder) warnOfBurst() {
	var spawners tally
	stake, going := 0.0, false
	for _, n := range b.nodes {
		// A workflow starts what its script says, under caps of its own.
		if n.Kind != fleet.WorkflowAgent && b.since(n.first.First) < burstWindow {
			spawners.add(n.parent)
			stake, going = stake+n.Own.USD, going || !n.Status.Ended() && n.Status != fleet.Stopping
		}
	}
	if spawners.total >= burstSpawns && going {
		b.addWarning(fleet.Warning{
			Kind: fleet.WarnSpawnBurst, AgentIDs: spawners.culprit(), StakeUSD: stake,
			Seen:   fmt.Sprintf("%d agents started in the last minute", spawners.total),
			Advice: "Freeze the session to stop the spawning, or kill the agent that leads it.",
		})
	}
}

func (b *builder) warnOfRefusals() {
	var spawners tally
	for _, site := range b.ownSpawns {
		if site.Refusal != 0 && b.since(site.ResultAt) < refusalWindow && (site.by == nil || !site.by.Status.Ended() && site.by.Status != fleet.Stopping) {
			spawners.add(site.by)
		}
	}
	if spawners.total >= manyRefusals {
		b.addWarning(fleet.Warning{
			Kind: fleet.WarnRefusals, AgentIDs: spawners.culprit(),
			Seen:   fmt.Sprintf("%d spawns were refused by a cap in the last %s", spawners.total, humanize.Duration(refusalWindow)),
			Advice: "The prompt fans out too far. Narrow it or run it as a sweep, rather than raise the cap.",
		})
	}
}

// tally counts spawns toward the top-level agent under which they were made.
type tally struct {
	total int
	byTop map[string]int
}

func (t *tally) add(spawner *node) {
	t.total++
	if spawner == nil {
		return
	}
	for spawner.parent != nil {
		spawner = spawner.parent
	}
	if t.byTop == nil {
		t.byTop = map[string]int{}
	}
	t.byTop[spawner.ID]++
}

// culprit names the agent behind most of the spawns, if one is.
func (t *tally) culprit() []string {
	for id, total := range t.byTop {
		if 2*total > t.total {
			return []string{id}
		}
	}
	return nil
}

func (b *builder) warnOfCostlyFanOut(active []*node) {
	if len(active) < largeFanOut {
		return
	}
	byModel := map[string][]*node{}
	for _, n := range active {
		if rates := b.ledger.Model(n.Model).Price; rates != nil && rates.Output >= costlyOutput {
			byModel[n.Model] = append(byModel[n.Model], n)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byModel)) {
		var spend fleet.Spend
		var ids []string
		for _, n := range byModel[name] {
			spend.Add(n.Own)
			ids = append(ids, n.ID)
		}
		if cheaper, _ := b.ledger.Prices.USD(cheaperModel, spend.Tokens); len(ids) >= largeFanOut && cheaper < spend.USD {
			b.addWarning(fleet.Warning{
				Kind: fleet.WarnCostlyFanOut, AgentIDs: ids, StakeUSD: spend.USD - cheaper,
				Seen: fmt.Sprintf("%d agents run on %s and have cost %s; the same tokens on %s would have cost %s",
					len(ids), fleet.ShortModel(name), humanize.USD(spend.USD), cheaperModel, humanize.USD(cheaper)),
				Advice: "Give agents a cheaper model: fleettop caps set model sonnet",
			})
		}
	}
}
