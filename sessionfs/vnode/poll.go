package vnode

import (
	"maps"
	"slices"
	"time"
)

const (
	quickPoll = 50 * time.Millisecond
	slowPoll  = time.Second
	// quietPerPoll bounds what a slow poll looks at, so that its cost does not grow with the history.
	quietPerPoll = 128
	// lookRest is how long the quick poll rests for each entry, which keeps it to a small share of a core.
	lookRest = 200 * time.Microsecond
)

// polling stands in for the descriptors that are lacking.
type polling struct {
	due             map[*entry]bool // looked at by the quick poll
	round           []*entry        // the quiet ones that the slow poll has yet to look at
	quickAt, slowAt time.Time
}

// poll looks at what is due, and returns how long it may be until the next call.
func (w *Watcher) poll(now time.Time) time.Duration {
	if !now.Before(w.quickAt) {
		w.quickAt = now.Add(max(quickPoll, time.Duration(len(w.due))*lookRest))
		for _, e := range slices.Collect(maps.Keys(w.due)) {
			if e.fd != noDescriptor || !e.isFolder() && now.Sub(e.changedAt) >= busyFor {
				delete(w.due, e)
			}
			if !e.forgotten {
				w.look(e, false)
			}
		}
	}
	if !now.Before(w.slowAt) {
		w.slowAt = now.Add(slowPoll)
		w.pollQuiet()
	}
	if len(w.due) > 0 {
		return max(time.Millisecond, time.Until(w.quickAt))
	}
	return slowPoll
}

func (w *Watcher) pollQuiet() {
	if len(w.round) == 0 {
		for _, folder := range w.folders {
			w.round = append(w.round, folder) // nothing tells it when a folder above it is moved
			for _, e := range folder.entries {
				if e.fd == noDescriptor && !e.forgotten {
					w.round = append(w.round, e)
				}
			}
		}
	}
	some := w.round[:min(quietPerPoll, len(w.round))]
	w.round = w.round[len(some):]
	for _, e := range some {
		if !e.forgotten {
			w.look(e, false)
		}
	}
}
