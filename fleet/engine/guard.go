package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"fleettop/fleet/control"
)

const (
	// guardBeat is how often the guard looks at limits that change with time alone, and at whether it is still needed.
	guardBeat = 4 * time.Second
	// guardLinger keeps the guard through the moment at /clear when no session seems live.
	guardLinger = 3 * time.Second
)

// RunGuard applies budgets and rules until nothing is live or none is left. It calls ready once
// it has applied them for the first time, or found that another guard is running.
func RunGuard(ctx context.Context, opts Options, ready func()) error {
	if opts.ReadOnly {
		return ErrReadOnly
	}
	installer := control.NewInstaller(opts.Dirs)
	lock, err := installer.LockGuard(ctx)
	if errors.Is(err, control.ErrGuardRunning) {
		ready()
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Release()

	opts.Guard, opts.Scope = true, Today
	e := New(opts)
	snapshot, err := e.Load(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_ = e.Run(ctx)
		cancel()
	}()

	g := newGuard(e)
	defer g.notifier.wait()
	for lastLive := time.Now(); ctx.Err() == nil && lock.Held(); {
		g.apply(ctx, snapshot)
		ready()
		for range everythingLive(snapshot) {
			lastLive = time.Now()
		}
		if len(g.ledger.Paused) > 0 { // no hook would start a guard to resume them
			lastLive = time.Now()
		}
		// With a Claude folder that it does not watch, it makes way for a guard that will.
		unwatched := slices.ContainsFunc(installer.Setup().Roots, func(root string) bool { return !slices.Contains(opts.Roots, root) })
		if time.Since(lastLive) > guardLinger || unwatched {
			break
		}
		if !installer.Guarded() {
			g.apply(ctx, snapshot) // the last limit may have gone since it was applied
			break
		}
		beat, stop := context.WithTimeout(ctx, guardBeat)
		if next, err := e.Next(beat, snapshot); err == nil {
			for range everythingLive(snapshot) { // it was live until this change
				lastLive = time.Now()
			}
			snapshot = next
		}
		stop()
	}
	return nil
}
