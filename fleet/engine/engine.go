// Package engine is the fleet of this machine. It follows the files, publishes snapshots, and has
// every action pass one gate.
package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/action"
	"fleettop/fleet/engine/local"
	"fleettop/sessionfs"
)

// Engine is a fleet.Source and a spec.Launcher. Load and Run must not overlap; the other methods are
// safe to call from any goroutine at any time.
type Engine struct {
	*action.Service
	opts     local.Options
	follower *follower
	upkeep   *upkeep
	latest   atomic.Pointer[publication]
	refresh  chan struct{}
	metered  chan struct{}
	search   sessionfs.Search

	resting   chan struct{} // holds a token while neither Load nor Run has the follower
	questions chan func(*follower)
}

// publication is a snapshot, with a channel that closes when there is a later one.
type publication struct {
	snapshot   *fleet.Snapshot
	superseded chan struct{}
}

// New returns an engine that has read nothing yet.
func New(opts local.Options) *Engine {
	e := &Engine{opts: opts, refresh: make(chan struct{}, 1), metered: make(chan struct{}, 1)}
	e.resting = make(chan struct{}, 1)
	e.resting <- struct{}{}
	e.questions = make(chan func(*follower))
	e.Service = action.NewService(opts, e)
	e.follower = newFollower(e)
	e.upkeep = newUpkeep(opts)
	first := &fleet.Snapshot{At: time.Now(), Loading: true, Revision: 1}
	for _, root := range opts.Roots {
		first.Roots = append(first.Roots, fleet.Root{Path: root})
	}
	e.latest.Store(&publication{first, make(chan struct{})})
	return e
}

// Options are those that it was made with.
func (e *Engine) Options() local.Options { return e.opts }

func (e *Engine) publish(snapshot *fleet.Snapshot) {
	snapshot.Follow(e.Snapshot())
	close(e.latest.Swap(&publication{snapshot, make(chan struct{})}).superseded)
}

// Load reads everything in scope once, without watching, and returns the snapshot. Calling it
// again reads what has changed.
func (e *Engine) Load(ctx context.Context) (*fleet.Snapshot, error) {
	<-e.resting
	defer e.rest()
	e.follower.loadOnce(ctx)
	return e.Snapshot(), ctx.Err()
}

// ReadNow loads another scope, apart from what the engine follows.
func (e *Engine) ReadNow(ctx context.Context, scope local.Scope) (*fleet.Snapshot, error) {
	opts := e.opts
	opts.Scope = scope
	return New(opts).Load(ctx)
}

// Run follows the files and publishes snapshots until ctx ends. It may follow Load.
func (e *Engine) Run(ctx context.Context) {
	<-e.resting
	defer e.rest()
	var keeping sync.WaitGroup
	defer keeping.Wait()
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	if !e.opts.ReadOnly {
		keeping.Go(func() { e.upkeep.run(following) })
	}
	keeping.Go(func() { e.follower.keeper.run(following) })
	e.follower.run(ctx)
	if !e.follower.reading {
		e.follower.takeSpendings()
	}
}

func (e *Engine) rest() { e.resting <- struct{}{} }

// ask has a question answered from the follower, on whichever goroutine owns it.
func (e *Engine) ask(ctx context.Context, question func(*follower)) error {
	answered := make(chan struct{})
	select {
	case <-e.resting:
		defer e.rest()
		question(e.follower)
	case e.questions <- func(f *follower) { question(f); close(answered) }:
		<-answered
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// Snapshot returns the latest snapshot, which is never nil.
func (e *Engine) Snapshot() *fleet.Snapshot { return e.latest.Load().snapshot }

// Await waits for a snapshot past a revision, and returns the latest. Only the context's end fails it.
func (e *Engine) Await(ctx context.Context, since fleet.Revision) (*fleet.Snapshot, error) {
	if latest := e.latest.Load(); latest.snapshot.Revision == since {
		select {
		case <-latest.superseded:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return e.Snapshot(), nil
}

// Changes is part of fleet.Source.
func (e *Engine) Changes(ctx context.Context, since fleet.Revision) (fleet.Changes, error) {
	snapshot, err := e.Await(ctx, since)
	if err != nil {
		return fleet.Changes{}, err
	}
	return snapshot.Since(since), nil
}

// Refresh asks a running engine to read fleettop's own state again and publish.
func (e *Engine) Refresh() {
	select {
	case e.refresh <- struct{}{}:
	default:
	}
}
