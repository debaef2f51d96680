package engine

import (
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/meter"
)

// MergeMeters takes in readings ahead of their files. A snapshot includes them once its MetersRead
// has reached the number returned. Only the guard's engine may be given any.
func (e *Engine) MergeMeters(parts []*fleet.Meter) (metersRead uint64) {
	metersRead = e.follower.meters.Merge(parts)
	select {
	case e.metered <- struct{}{}:
	default:
	}
	return metersRead
}

// SaveMeters stores the readings that MergeMeters alone was given, once the disk has room for them.
func (e *Engine) SaveMeters() { e.follower.meters.SaveOrphans() }

// readMeters reads the meters of the sessions in scope.
func (f *follower) readMeters() {
	if f.scope == local.LiveTrees {
		return
	}
	if store := meter.NewStore(f.control.installer.StateDir()); store != f.meters.Store() {
		f.meters = meter.NewReader(store)
	}
	wanted := meter.Wanted{All: f.scope == local.Everything && !f.firstLoad, Session: f.model.Knows}
	if f.scope == local.Today {
		wanted.WrittenSince = fleet.Midnight(time.Now())
	}
	f.takeMeters(f.meters.Changes(wanted))
}

func (f *follower) takeMeters(meters []*fleet.Meter, read uint64) {
	f.model.SetMeters(slices.DeleteFunc(meters, func(each *fleet.Meter) bool {
		return each.Root != "" && !f.opts.Watches(each.Root)
	}))
	f.metersRead = read
}
