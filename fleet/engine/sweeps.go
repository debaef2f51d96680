package engine

import (
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
)

// resultPreviewBytes is how much of each item's result a snapshot holds.
const resultPreviewBytes = 4000

// sweepTracker follows the sweeps' journals. Only the engine's goroutine calls it.
type sweepTracker struct {
	store   sweep.Store
	tracked map[string]*trackedSweep
	active  []string

	recentOnly bool // leave unread the sweeps that have been over for a day
	openOnly   bool // and all others that are over
	over       map[string]bool
}

type trackedSweep struct {
	view  sweep.View
	sweep *fleet.Sweep
}

func newSweepTracker(opts local.Options) *sweepTracker {
	return &sweepTracker{
		store: sweep.NewStore(opts.Dirs.State), tracked: map[string]*trackedSweep{},
		over:       map[string]bool{},
		recentOnly: opts.Scope != local.Everything && (opts.Since.IsZero() || time.Since(opts.Since) < 24*time.Hour),
		openOnly:   opts.Scope != local.Everything && !opts.Guard && opts.Since.IsZero(),
	}
}

// watchDirs names the folders in which a change calls for current again. They need not exist,
// and they change with each call of current.
func (t *sweepTracker) watchDirs() []string {
	dirs := []string{string(t.store)}
	for _, id := range t.active {
		dirs = append(dirs, string(t.store.Folder(id)))
	}
	return dirs
}

// current returns the sweeps, newest first; one that did not change is the same pointer. It is
// called at the start, after a change in watchDirs, on Refresh and on the slow poll.
func (t *sweepTracker) current() []*fleet.Sweep {
	var ids []string
	ids, t.active = t.store.List()
	maps.DeleteFunc(t.tracked, func(id string, _ *trackedSweep) bool {
		_, found := slices.BinarySearch(ids, id)
		return !found
	})
	var sweeps []*fleet.Sweep
	for _, id := range ids {
		tracked := t.tracked[id]
		if tracked == nil && t.leavesUnread(id) {
			continue
		} else if tracked == nil {
			tracked = &trackedSweep{view: t.store.Folder(id).View()}
			tracked.view.PreviewBytes = resultPreviewBytes
			t.tracked[id] = tracked
		}
		// `sweep ls` names a journal that cannot be read.
		if changed, _ := tracked.view.Refresh(); changed && tracked.view.Runs > 0 {
			tracked.sweep = tracked.view.Sweep()
		}
		if tracked.sweep != nil {
			sweeps = append(sweeps, tracked.sweep)
		}
	}
	slices.SortFunc(sweeps, fleet.CompareSweeps)
	return sweeps
}

func (t *sweepTracker) leavesUnread(id string) bool {
	if !t.recentOnly || slices.Contains(t.active, id) {
		return false
	} else if t.openOnly && t.over[id] { // to go on, it needs a runner
		return true
	}
	folder := t.store.Folder(id)
	t.over[id] = time.Since(folder.Written()) > 24*time.Hour || t.openOnly && journal.SeemsOver(folder.JournalPath())
	return t.over[id]
}
