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

// stopLog adds to the log how each kill that this process ordered turned out.
type stopLog struct {
	mu      sync.Mutex
	pending []pendingStop
}

type pendingStop struct {
	entry fleet.LogEntry
	stops *fleet.Stops
	from  fleet.Revision // an earlier snapshot may lack what was stopped
}

// FollowStops has a running engine log, beside an entry, how some stops turn out.
func (e *Engine) FollowStops(entry fleet.LogEntry, stopping []fleet.Ref) {
	if len(stopping) == 0 {
		return
	}
	log := &e.upkeep.stops
	log.mu.Lock()
	defer log.mu.Unlock()
	entry.At = time.Now()
	entry.Reason = ""
	log.pending = append(log.pending, pendingStop{entry, fleet.NewStops(stopping), e.Snapshot().Revision})
}

func (l *stopLog) review(store control.Store, snapshot *fleet.Snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = slices.DeleteFunc(l.pending, func(pending pendingStop) bool {
		entry := pending.entry
		switch progress := pending.stops.Check(snapshot); {
		case snapshot.Revision < pending.from:
			return false
		case len(progress.Ignored) > 0:
			entry.Outcome = coverage.DidNotTake(progress.Ignored[0]).What
		case progress.Left == 0:
			took := time.Since(entry.At).Seconds()
			entry.Outcome = fmt.Sprintf("all %d seen to stop after %.1f s", progress.Total, took)
		default:
			return false
		}
		store.Record(entry)
		return true
	})
}
