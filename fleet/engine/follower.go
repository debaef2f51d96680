package engine

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/config"
	"fleettop/internal/proc"
	"fleettop/sessionfs"
)

// follower is the part of an engine that its one goroutine owns: the files, the model, and the
// steps that carry a change from one to the other.
type follower struct {
	*Engine
	store  *sessionfs.Store
	model  *fleet.Model
	layers layerCache
	prices map[string]config.Price

	roots      []fleet.Root
	registered map[string]bool // the sessions that have a process
	begun      bool            // the first load has begun
	watching                   // zero outside run
}

func newFollower(e *Engine) *follower {
	f := &follower{Engine: e, store: sessionfs.NewStore(e.opts.Roots, e.opts.Dirs.Cache)}
	f.model = fleet.NewModel(fleet.NewPrices(nil), f)
	return f
}

// Layers is part of fleet.World.
func (f *follower) Layers(root, cwd string, process *sessionfs.Registration) []fleet.Layer {
	return f.layers.get(root, cwd, process)
}

// Loading is part of fleet.World.
func (f *follower) Loading(file *sessionfs.File) bool { return f.store.Loading(file.Place()) }

func (f *follower) loadOnce(ctx context.Context) {
	f.readRoots()
	f.readState()
	f.readRegistry()
	if f.begun {
		f.store.PollRoots(false)
		f.store.HintEverything()
		f.apply(f.store.Flush())
		f.pollLayers()
	}
	batches := make(chan sessionfs.Batch, 8)
	want, first, unloaded := f.want(), !f.begun, f.store.TakeUnloaded()
	go func() {
		defer close(batches)
		deliver := func(batch sessionfs.Batch) { batches <- batch }
		if first {
			f.store.Load(ctx, want, deliver)
		}
		f.store.LoadProjects(ctx, unloaded, deliver)
	}()
	for batch := range batches {
		f.adopt(batch)
		f.model.Build(time.Now())
	}
	f.begun = true
	f.publishIfChanged(true)
}

// want turns the engine's scope into the projects to load.
func (f *follower) want() sessionfs.Want {
	want := sessionfs.Want{All: f.opts.Scope == Everything, Sessions: f.registered, LiveFirst: f.watcher != nil, TreesOnly: f.opts.Scope == LiveTrees}
	if f.opts.Scope == Today {
		want.WrittenSince = fleet.Midnight(time.Now())
	}
	return want
}

func (f *follower) adopt(batch sessionfs.Batch) {
	changes, settled := f.store.Adopt(batch)
	f.apply(changes)
	for _, file := range settled {
		f.model.Settle(file)
	}
}

func (f *follower) apply(changes []sessionfs.Change) {
	for _, change := range changes {
		f.model.Apply(change)
	}
}

func (f *follower) readRoots() {
	f.roots = make([]fleet.Root, len(f.opts.Roots))
	for i, path := range f.opts.Roots {
		f.roots[i].Path = path
		if failure, ok := errors.AsType[*fs.PathError](sessionfs.CheckRoot(path)); ok {
			f.roots[i].Error = failure.Err.Error()
			if failure.Path != path {
				f.roots[i].Error = failure.Path + ": " + failure.Err.Error()
			}
		}
	}
}

// readState reads what fleettop itself keeps: marks, config and sweeps.
func (f *follower) readState() {
	f.model.SetEvidence(f.supervisor.evidence())
	f.model.SetSweeps(f.sweeps.current())
	if prices := f.supervisor.state.Config.Prices; !reflect.DeepEqual(prices, f.prices) {
		f.prices = prices
		f.model.SetPrices(fleet.NewPrices(prices))
	}
}

func (f *follower) readRegistry() {
	registry := f.store.Registry()
	f.model.SetRegistry(registry)
	registered := map[string]bool{}
	for _, p := range registry.Processes {
		if p.Liveness == proc.Gone {
			continue
		}
		registered[p.SessionID] = true
		if f.begun && !f.registered[p.SessionID] {
			f.store.HintSession(p.Root, p.SessionID)
		}
	}
	f.registered = registered
}

// publishIfChanged publishes a snapshot unless it would say the same as the last, and reports
// whether the model changed.
func (f *follower) publishIfChanged(force bool) bool {
	now, last := time.Now(), f.Snapshot()
	var snapshot *fleet.Snapshot
	changed := f.model.Update(now)
	if changed || force {
		snapshot = f.model.Snapshot(now)
	} else {
		snapshot = new(*last)
		snapshot.At = now
	}
	snapshot.Roots, snapshot.Problems = f.roots, f.problems()
	snapshot.Control = f.supervisor.review(snapshot, f.watcher != nil)
	if changed || force || !slices.Equal(snapshot.Roots, last.Roots) ||
		!slices.Equal(snapshot.Problems, last.Problems) || !reflect.DeepEqual(snapshot.Control, last.Control) {
		f.publish(snapshot)
	}
	return changed
}

func (f *follower) problems() []fleet.Problem {
	if err := f.watcher.Fault(); err != nil {
		return []fleet.Problem{{
			What: "not every folder can be watched (" + err.Error() + "), so changes may show a few seconds late",
			Fix:  "`fleettop doctor` shows the limit to raise",
		}}
	}
	return nil
}
