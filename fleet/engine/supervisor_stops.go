package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
)

type stopState int

const (
	stopAwaited stopState = iota
	stopSeen
	stopIgnored // it has run tools since it should have stopped
)

// stopOf takes the result of Snapshot.Find.
func stopOf(node fleet.Node, err error) stopState {
	switch {
	case err != nil,
		node.Sweep != nil && !node.Sweep.Live(),
		node.Sweep == nil && !node.Session.Live(),
		node.Run != nil && node.Run.Status.Ended(),
		node.Agent != nil && node.Agent.Status.Ended():
		return stopSeen
	case node.Agent != nil && node.Agent.KillIgnored:
		return stopIgnored
	}
	return stopAwaited
}

// Stops is how far a kill has come.
type Stops struct {
	Awaited []fleet.Node // not yet seen to stop, those born under the kill included
	Ignored []fleet.Node // those of Awaited that have run tools since
}

// StopsOf looks up the ids of an Outcome's Stopping in a later snapshot.
func StopsOf(snapshot *fleet.Snapshot, ids []string) Stops {
	asked := make(map[string]bool, len(ids))
	for _, id := range ids {
		asked[id] = true
	}
	var stops Stops
	for node := range snapshot.Nodes() {
		if node.Sweep == nil && !node.Session.Live() {
			break
		}
		if agent := node.Agent; agent != nil && agent.KillMarked && (asked[agent.ParentID] || asked[agent.RunID]) {
			asked[agent.ID] = true
		}
		if state := stopOf(node, nil); asked[node.ID()] && state != stopSeen {
			stops.Awaited = append(stops.Awaited, node)
			if state == stopIgnored {
				stops.Ignored = append(stops.Ignored, node)
			}
		}
	}
	return stops
}

// DidNotTake says that the kill of a node has failed, and what else can be done.
func DidNotTake(node fleet.Node) fleet.Problem {
	return fleet.Problem{
		What: fmt.Sprintf("the kill did not take: %s goes on calling tools, so hooks must be off in its session", node.Label()),
		Fix:  fmt.Sprintf("stop it in Claude Code with /tasks, or end the session with `fleettop kill --process %s`", fleet.ShortID(node.Session.ID)),
	}
}

// stopLog adds to the log how each kill that this process ordered turned out.
type stopLog struct {
	mu      sync.Mutex
	pending []pendingStop
}

type pendingStop struct {
	entry fleet.LogEntry
	ids   []string
}

func (l *stopLog) follow(entry fleet.LogEntry, ids []string) {
	if len(ids) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.At, entry.Reason = time.Now(), ""
	l.pending = append(l.pending, pendingStop{entry, ids})
}

func (l *stopLog) review(store control.Store, snapshot *fleet.Snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = slices.DeleteFunc(l.pending, func(pending pendingStop) bool {
		entry := pending.entry
		switch stops := StopsOf(snapshot, pending.ids); {
		case len(stops.Ignored) > 0:
			entry.Outcome = DidNotTake(stops.Ignored[0]).What
		case len(stops.Awaited) == 0 && !snapshot.Loading: // or they may only be unread
			entry.Outcome = fmt.Sprintf("all %d seen to stop after %.1f s", len(pending.ids), time.Since(entry.At).Seconds())
		default:
			return false
		}
		_ = store.Record(entry)
		return true
	})
}
