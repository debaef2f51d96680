package engine

import (
	"maps"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/sessionfs"
)

// A figure must not depend on which files a command chose to read, so the scope grows to what its figures need.

// want turns the engine's scope into the projects to load.
func (f *follower) want() sessionfs.Want {
	state := &f.control.state
	if f.scope == local.LiveProjects && state.Terms().OnTheDay() {
		f.scope = local.Today
	}
	want := sessionfs.Want{
		All: f.scope == local.Everything, Sessions: maps.Clone(f.registered), LiveFirst: f.watcher != nil,
		TreesOnly: f.scope == local.LiveTrees,
	}
	if f.scope == local.Today {
		want.WrittenSince = fleet.Midnight(time.Now())
	}
	if since := f.opts.Since; !since.IsZero() && (want.WrittenSince.IsZero() || since.Before(want.WrittenSince)) {
		want.WrittenSince = since
	}
	if f.scope == local.LiveTrees {
		return want
	}
	for _, budget := range state.Budgets {
		want.Sessions[budget.Owner.Session] = true
	}
	for grew := len(state.Budgets) > 0; grew; {
		grew = false
		for _, clear := range state.Evidence.Clears {
			if want.Sessions[clear.From] && !want.Sessions[clear.To] {
				want.Sessions[clear.To] = true
				grew = true
			}
		}
	}
	return want
}

// widen has every project read once a live session turns out to be a fork of one in another, and reports whether
// it did.
func (f *follower) widen() bool {
	if f.widened || f.scope == local.Everything || f.scope == local.LiveTrees || f.Reading() ||
		!f.model.LacksOriginal() {
		return false
	}
	f.widened = true
	f.store.WakeAll()
	return true
}

// Reading is part of model.Environment.
func (f *follower) Reading() bool { return f.reading }

// AllRead is part of model.Environment.
func (f *follower) AllRead() bool {
	return f.scope == local.LiveTrees || (f.scope == local.Everything || f.widened) && !f.reading
}

// noteReading keeps track of whether any project is being read, since a live session's figures wait for that to end.
func (f *follower) noteReading(reading bool) {
	if f.reading && !reading {
		f.model.Touch((*fleet.Session).Live)
		f.readMeters()
	}
	f.reading = reading
}
