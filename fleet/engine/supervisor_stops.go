package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/engine/coverage"
)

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
		if asked[node.ID()] && !node.Stopped() {
			stops.Awaited = append(stops.Awaited, node)
			if node.IgnoresStop() {
				stops.Ignored = append(stops.Ignored, node)
			}
		}
	}
	return stops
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

// FollowStops has the engine log, beside an entry, how the stops of these ids turn out.
func (e *Engine) FollowStops(entry fleet.LogEntry, ids []string) {
	e.supervisor.stops.follow(entry, ids)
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
			entry.Outcome = coverage.DidNotTake(stops.Ignored[0]).What
		case len(stops.Awaited) == 0 && !snapshot.Loading: // or they may only be unread
			entry.Outcome = fmt.Sprintf("all %d seen to stop after %.1f s", len(pending.ids), time.Since(entry.At).Seconds())
		default:
			return false
		}
		store.Record(entry)
		return true
	})
}
