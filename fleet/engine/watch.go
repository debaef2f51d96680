package engine

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/paths"
	"fleettop/sessionfs"
)

const (
	// gatherTime lets a burst of writes become one update.
	gatherTime = 15 * time.Millisecond
	busyPoll   = time.Second
	quietPoll  = 5 * time.Second
)

// watching is the state of a follower that runs.
type watching struct {
	watcher   *sessionfs.Watcher
	following bool // the store has been told which sessions are live
	stateDirs []string
	noState   bool // the state folder does not exist yet, so nothing will tell when it does
	busy      []sessionfs.Place
	batches   chan sessionfs.Batch
}

func (f *follower) run(ctx context.Context) {
	f.watching = watching{watcher: sessionfs.NewWatcher(), batches: make(chan sessionfs.Batch)}
	f.store.Watch(f.watcher)
	defer f.watcher.Close()

	// Old sweeps are history too, and wait until the transcripts are in.
	recentOnly := f.sweeps.recentOnly
	f.sweeps.recentOnly = recentOnly || !f.begun
	// To any watcher but one that waits for a stop, a sweep that ends between two looks is news.
	f.sweeps.openOnly = f.sweeps.openOnly && f.scope == local.LiveTrees
	f.store.PollRoots(true)
	f.readRoots()
	f.watchState()
	f.readRegistry()
	loaded := make(chan struct{}, 1)
	if want := f.want(); !f.begun {
		f.begun = true
		f.firstLoad = true
		f.reading = true
		f.model.SetLoading(true)
		go func() {
			f.store.Load(ctx, want, f.deliverer(ctx))
			loaded <- struct{}{}
		}()
	}

	poll := time.NewTimer(busyPoll)
	defer poll.Stop()
	for {
		began := time.Now()
		f.step(ctx)
		// Resting as long as the work took keeps a huge, busy fleet to half a core.
		rest := time.NewTimer(min(max(gatherTime, time.Since(began)), 4*gatherTime))
		for woken, rested := f.store.HasHints(), false; !woken || !rested; {
			ready := f.watcher.Ready
			if woken {
				ready = nil
			}
			select {
			case <-ctx.Done():
				return
			case <-rest.C:
				rested = true
				continue
			case question := <-f.questions:
				question(f)
				continue
			case <-ready:
			case <-f.refresh:
				f.watchState()
			case <-f.metered:
			case batch := <-f.batches:
				f.adopt(batch)
			case <-loaded:
				f.sweeps.recentOnly = recentOnly
				f.firstLoad = false
				f.watchState()
				f.model.SetLoading(false)
			case <-poll.C:
				poll.Reset(f.poll())
			}
			woken = true
		}
	}
}

func (f *follower) deliverer(ctx context.Context) func(sessionfs.Batch) {
	batches := f.batches
	return func(batch sessionfs.Batch) {
		select {
		case batches <- batch:
		case <-ctx.Done():
		}
	}
}

// step reads what has changed and publishes it.
func (f *follower) step(ctx context.Context) {
	f.takeEvents()
	f.takeMeters(f.meters.Merged())
	f.apply(f.store.Flush())
	f.noteReading(f.firstLoad || f.store.LoadingAny())
	f.model.Build(time.Now())
	if f.widen() {
		f.noteReading(f.store.LoadingAny())
		f.model.Touch((*fleet.Session).Live)
	}
	if unloaded := f.store.TakeUnloaded(); len(unloaded) > 0 {
		go f.store.LoadProjects(ctx, unloaded, f.deliverer(ctx))
	}
	changed := f.publishIfChanged(false)
	f.upkeep.offer(moment{f.Snapshot(), f.control.state, f.control.installer})
	f.offerSpendings()
	if !changed && f.following {
		return
	}
	f.following = true
	var live map[sessionfs.Place]bool
	live, f.busy = f.model.LivePlaces()
	f.store.Follow(live)
}

func (f *follower) takeEvents() {
	changed, overflowed := f.watcher.Take()
	roots := overflowed
	registry := overflowed
	state := overflowed
	settings := overflowed
	if overflowed {
		f.store.HintEverything()
	}
	for path := range changed {
		if f.store.Hint(path) {
			continue
		}
		state = state || slices.ContainsFunc(f.stateDirs, func(dir string) bool {
			return paths.Within(path, dir) || paths.Within(dir, path)
		})
		roots = roots || f.store.IsRootPath(path)
		registry = registry || f.store.IsRegistryPath(path)
		settings = settings || filepath.Base(path) == "settings.json"
	}
	if roots {
		f.readRoots()
		f.store.PollRoots(false)
	}
	if registry || roots {
		f.readRegistry()
	}
	if state || settings || registry && f.noState { // a first sweep shows by its workers
		f.watchState()
	}
	if settings {
		f.pollLayers()
	}
}

// watchState reads fleettop's own state, having first made sure to hear of later changes.
func (f *follower) watchState() {
	for range 2 { // reading can name more folders, such as a new sweep's
		dirs := f.watchDirs()
		same := slices.Equal(dirs, f.stateDirs)
		for _, dir := range f.stateDirs {
			if !same && !slices.Contains(dirs, dir) {
				f.watcher.Remove(dir)
			}
		}
		f.noState = false
		for _, dir := range dirs {
			top := f.ownFolderOf(dir)
			if !f.watcher.AddNearest(dir, top) && top != dir {
				f.noState = true
			}
		}
		f.stateDirs = dirs
		f.readState()
		if slices.Equal(dirs, f.watchDirs()) {
			return
		}
	}
}

// ownFolderOf returns the state folder that holds a folder or, for any other, that one.
func (f *follower) ownFolderOf(dir string) string {
	for _, state := range []string{f.control.installer.StateDir(), f.opts.Dirs.State} {
		if paths.Within(dir, state) {
			return state
		}
	}
	return dir
}

func (f *follower) watchDirs() []string {
	return slices.Concat(f.control.watchDirs(), f.sweeps.watchDirs(), []string{string(f.meters.Store())})
}

// poll looks for what no event tells: a process that died, an edit to a project's settings, and
// any change that the watcher missed. It returns the time until it should be called again.
func (f *follower) poll() time.Duration {
	f.readRoots()
	f.store.PollRoots(false)
	f.readRegistry()
	f.watchState()
	f.pollLayers()
	f.store.PollPlaces(f.busy)
	f.store.PollHistory()
	noRoot := f.Snapshot().UnreadRoots() == len(f.roots)
	if len(f.busy) > 0 || noRoot || slices.ContainsFunc(f.Snapshot().Sweeps, (*fleet.Sweep).Live) {
		return busyPoll
	}
	return quietPoll
}

func (f *follower) pollLayers() {
	if f.Settings.Refresh(f.Snapshot()) {
		f.model.Touch(func(*fleet.Session) bool { return true })
	}
}
