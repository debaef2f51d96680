package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/engine/usage"
	"fleettop/fleet/history"
	"fleettop/fleet/price"
)

const (
	keepEvery = time.Minute
	// keepWholeEvery tells the history that nothing was missed, even if nothing has changed.
	keepWholeEvery = 6 * time.Hour
	// lastKeepWait is how long an exit waits for another fleettop to let go of the history.
	lastKeepWait = 2 * time.Second
)

// keeper hands what a running engine reads to the history, on a goroutine of its own.
type keeper struct {
	books   usage.Books
	takenAt time.Time
	wholeAt time.Time
	wake    chan struct{}

	mu      sync.Mutex
	pending usage.Reading // until it is kept
	fault   error
}

// Usage is part of fleet.Source. An engine that has read nothing reads only what the history lacks.
func (e *Engine) Usage(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	var begun bool
	if err := e.ask(ctx, func(f *follower) { begun = f.begun }); err != nil {
		return fleet.Usage{}, err
	} else if !begun {
		return e.follower.keeper.books.Read(ctx, query)
	}
	sessions, prices, err := e.Spendings(ctx)
	if err != nil {
		return fleet.Usage{}, err
	}
	report, err := e.follower.keeper.books.Report(ctx, query, sessions, prices)
	if _, fault := e.follower.keeper.unkept(); fault != nil && len(report.Faults) == 0 {
		report.Faults = []string{fault.Error()}
	}
	snapshot := e.Snapshot()
	report.DamagedFiles = len(snapshot.Damage)
	report.DamagedLines = snapshot.DamagedLines()
	return report, err
}

// Spendings returns what the sessions in scope have spent, and the prices in force.
func (e *Engine) Spendings(ctx context.Context) (sessions []*count.Spending, prices *price.List, err error) {
	err = e.ask(ctx, func(f *follower) {
		unkept, _ := f.keeper.unkept()
		sessions = slices.Concat(unkept.Sessions, f.model.Spendings())
		prices = price.NewList(f.prices)
	})
	return sessions, prices, err
}

// KeepHistory adds what Load has read to the history.
func (e *Engine) KeepHistory(ctx context.Context) error {
	if err := e.ask(ctx, (*follower).takeSpendings); err != nil {
		return err
	}
	return e.follower.keeper.keep(ctx)
}

// keepsHistory is false of the engines of commands that must be quick, which read only a part.
func (f *follower) keepsHistory() bool { return f.opts.Scope == local.Everything || f.opts.Guard }

// offerSpendings is called at each step of a running engine.
func (f *follower) offerSpendings() {
	if !f.reading && (f.model.HasLost() || time.Since(f.keeper.takenAt).Abs() >= keepEvery) {
		f.takeSpendings()
		select {
		case f.keeper.wake <- struct{}{}:
		default:
		}
	}
}

func (f *follower) takeSpendings() {
	k := f.keeper
	k.takenAt = time.Now().Round(0) // the wall clock, which goes on while a laptop sleeps
	sessions := f.model.TakeSpendings()
	if !f.keepsHistory() {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pending.Sessions = history.Combine(slices.Concat(k.pending.Sessions, sessions))
	if len(sessions) > 0 {
		k.pending.LiveFolders = nil
		for session := range f.Snapshot().Live() {
			k.pending.LiveFolders = append(k.pending.LiveFolders, session.Cwd)
		}
	}
	if f.opts.Scope == local.Everything && k.takenAt.Sub(k.wholeAt) >= keepWholeEvery {
		k.pending.Whole = true
		k.wholeAt = k.takenAt
	}
}

func (k *keeper) unkept() (usage.Reading, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.pending, k.fault
}

func (k *keeper) run(ctx context.Context) {
	for {
		select {
		case <-k.wake:
			_ = k.keep(ctx) // Usage tells of a fault, and the next wake tries again
		case <-ctx.Done():
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastKeepWait)
			defer cancel()
			_ = k.keep(last)
			return
		}
	}
}

func (k *keeper) keep(ctx context.Context) error {
	reading, _ := k.unkept()
	if len(reading.Sessions) == 0 && !reading.Whole {
		return nil
	}
	err := k.books.Keep(ctx, reading)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.fault = err; err == nil && slices.Equal(k.pending.Sessions, reading.Sessions) {
		k.pending = usage.Reading{}
	}
	return err
}
