// Package engine is fleettop's local runtime. It owns the model, joins marks and sweeps to it,
// publishes snapshots, and is the one place where actions are taken.
package engine

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
)

// ErrReadOnly is the error of every action under --read-only.
var ErrReadOnly = errors.New("fleettop was started with --read-only, which allows no action")

// Engine follows a fleet. Load and Run must not overlap; the other methods are safe to call from
// any goroutine at any time.
type Engine struct {
	reviewed reviewedSweep

	opts       local.Options
	supervisor *supervisor
	sweeps     *sweepTracker
	follower   *follower

	latest  atomic.Pointer[publication]
	refresh chan struct{}
	metered chan struct{}
}

// publication is a snapshot, with a channel that closes when there is a later one.
type publication struct {
	snapshot   *fleet.Snapshot
	superseded chan struct{}
}

// New returns an engine that has read nothing yet.
func New(opts local.Options) *Engine {
	e := &Engine{opts: opts, supervisor: newSupervisor(opts), sweeps: newSweepTracker(opts)}
	e.refresh, e.metered = make(chan struct{}, 1), make(chan struct{}, 1)
	e.follower = newFollower(e)
	first := &fleet.Snapshot{At: time.Now(), Loading: true}
	for _, root := range opts.Roots {
		first.Roots = append(first.Roots, fleet.Root{Path: root})
	}
	e.publish(first)
	return e
}

func (e *Engine) publish(snapshot *fleet.Snapshot) {
	if last := e.latest.Swap(&publication{snapshot, make(chan struct{})}); last != nil {
		close(last.superseded)
	}
}

// Load reads everything in scope once, without watching, and returns the snapshot. Calling it
// again reads what has changed.
func (e *Engine) Load(ctx context.Context) (*fleet.Snapshot, error) {
	e.follower.loadOnce(ctx)
	return e.Snapshot(), ctx.Err()
}

// Run follows the files and publishes snapshots until ctx ends. It may follow Load.
func (e *Engine) Run(ctx context.Context) error {
	e.follower.run(ctx)
	return nil
}

// Snapshot returns the latest snapshot, which is never nil.
func (e *Engine) Snapshot() *fleet.Snapshot { return e.latest.Load().snapshot }

// Next waits for a snapshot other than last, and returns the latest.
func (e *Engine) Next(ctx context.Context, last *fleet.Snapshot) (*fleet.Snapshot, error) {
	if latest := e.latest.Load(); latest.snapshot == last {
		select {
		case <-latest.superseded:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return e.Snapshot(), nil
}

// Refresh asks a running engine to read fleettop's own state again and publish.
func (e *Engine) Refresh() {
	select {
	case e.refresh <- struct{}{}:
	default:
	}
}
