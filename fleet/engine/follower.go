package engine

import (
	"context"
	"reflect"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/engine/usage"
	"fleettop/fleet/meter"
	"fleettop/fleet/model"
	"fleettop/fleet/price"
	"fleettop/internal/config"
	"fleettop/internal/proc"
	"fleettop/sessionfs"
	"fleettop/sessionfs/digest"
)

// follower is the part of an engine that its one goroutine owns: the files, the model, and the
// steps that carry a change from one to the other.
type follower struct {
	*Engine
	local.Settings
	store   *sessionfs.Store
	model   *model.Model
	prices  map[string]config.Price
	meters  *meter.Reader
	control *controlState
	sweeps  *sweepTracker
	keeper  *keeper

	scope      local.Scope // that of the options, or as much more as the limits need
	widened    bool        // every project is wanted after all
	reading    bool        // some project is being read
	firstLoad  bool        // it runs, and its first load is under way
	stateRead  bool        // since the last snapshot
	metersRead uint64

	roots      []fleet.Root
	registered map[string]bool // the sessions that have a process
	begun      bool            // the first load has begun
	watching                   // zero outside run
}

func newFollower(e *Engine) *follower {
	f := &follower{Engine: e, store: sessionfs.NewStore(e.opts.Roots, e.opts.Dirs.Cache), scope: e.opts.Scope}
	f.control = newControlState(e.opts)
	f.sweeps = newSweepTracker(e.opts)
	f.meters = meter.NewReader(meter.NewStore(e.opts.Dirs.State))
	f.keeper = &keeper{books: usage.Open(e.opts), wake: make(chan struct{}, 1)}
	f.model = model.New(price.NewList(nil), f)
	return f
}

// Loading is part of model.Environment.
func (f *follower) Loading(file *digest.File) bool { return f.store.Loading(sessionfs.PlaceOf(file)) }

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
	f.load(ctx)
	for f.widen() {
		f.load(ctx)
	}
	f.publishIfChanged(true)
}

// load reads the projects that are waiting to be read, and at first those in scope.
func (f *follower) load(ctx context.Context) {
	batches := make(chan sessionfs.Batch, 8)
	want := f.want()
	first := !f.begun
	unloaded := f.store.TakeUnloaded()
	go func() {
		defer close(batches)
		deliver := func(batch sessionfs.Batch) { batches <- batch }
		if first {
			f.store.Load(ctx, want, deliver)
		}
		f.store.LoadProjects(ctx, unloaded, deliver)
	}()
	f.noteReading(true)
	for batch := range batches {
		f.adopt(batch)
		f.model.Build(time.Now())
	}
	f.begun = true
	f.noteReading(false)
	f.model.Build(time.Now())
}

func (f *follower) adopt(batch sessionfs.Batch) {
	changes, settled := f.store.Adopt(batch)
	f.apply(changes)
	for _, file := range settled {
		f.model.Settle(file)
	}
}

func (f *follower) apply(changes []digest.Change) {
	for _, change := range changes {
		f.model.Apply(change)
	}
}

func (f *follower) readRoots() { f.roots = f.opts.CheckRoots() }

// readState reads what fleettop itself keeps: marks, config and sweeps.
func (f *follower) readState() {
	f.model.SetEvidence(f.control.evidence())
	f.model.SetSweeps(f.sweeps.current())
	if prices := f.control.state.Config.Prices; !reflect.DeepEqual(prices, f.prices) {
		f.prices = prices
		f.model.SetPrices(price.NewList(prices))
	}
	f.readMeters()
	f.stateRead = true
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
	now := time.Now()
	last := f.Snapshot()
	var snapshot *fleet.Snapshot
	changed := f.model.Update(now)
	// The guard acts on the state too, and releases reservations by the count of meters.
	force = force || f.opts.Guard && (f.stateRead || f.metersRead != last.MetersRead)
	f.stateRead = false
	if changed || force {
		snapshot = f.model.Snapshot(now)
	} else {
		snapshot = new(*last)
		snapshot.At = now
	}
	snapshot.Roots = f.roots
	snapshot.Problems = f.problems()
	snapshot.MetersRead = f.metersRead
	snapshot.Control = f.control.summary(snapshot, f.watcher != nil)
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
