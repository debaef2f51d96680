package serve

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/remote/wire"
	"fleettop/internal/paths"
)

// begin makes the engine. A client can add to what the host refuses, and take nothing from it.
func (s *server) begin(_ context.Context, hello wire.Hello) (wire.Welcome, error) {
	s.mu.Lock()
	delete(s.handlers, wire.Begin.Name)
	s.mu.Unlock()
	opts := s.opts
	opts.HostName = hello.Host
	opts.ReadOnly = opts.ReadOnly || hello.ReadOnly
	opts.ByAgent = opts.ByAgent || hello.ByAgent
	opts.Scope = hello.Scope
	opts.Since = hello.Since
	home := os.Getenv("HOME")
	if hello.ClaudeDir != "" {
		opts.Roots = []string{paths.Resolve(home, hello.ClaudeDir)}
	}
	if hello.WorkDir != "" {
		opts.WorkDir = paths.Resolve(home, hello.WorkDir)
	}
	if err := checkRoots(opts.CheckRoots()); err != nil {
		return wire.Welcome{}, err
	}
	e := engine.New(opts)
	s.handleChanges(e, hello.Reading)
	handleSource(s, e)
	handleLauncher(s, e)
	handleCommand(s, opts)
	return wire.Welcome{Version: s.version, ReadOnly: opts.ReadOnly, Place: wire.PlaceOf(opts.Roots)}, nil
}

// checkRoots keeps a host that sees nothing from answering that nothing runs.
func checkRoots(roots []fleet.Root) error {
	if len(roots) == 0 || slices.ContainsFunc(roots, func(root fleet.Root) bool { return root.Error == "" }) {
		return nil
	}
	return fleet.NotFound.With(fmt.Sprintf("its Claude folder %s cannot be read: %s", roots[0].Path, roots[0].Error))
}

func (s *server) handleChanges(e *engine.Engine, reading wire.Reading) {
	var sending sync.Mutex
	var sender wire.Sender
	load := sync.OnceFunc(func() {
		if _, err := e.Load(s.ctx); err == nil {
			_ = e.KeepHistory(s.ctx) // usage and doctor tell of a fault
		}
	})
	follow := sync.OnceFunc(func() { s.working.Go(func() { e.Run(s.ctx) }) })
	handle(s, wire.Changes, func(ctx context.Context, watch wire.Watch) (wire.Update, error) {
		sending.Lock()
		defer sending.Unlock()
		if reading == wire.ReadScope {
			load()
		}
		if watch.Follow {
			follow()
		}
		for seen := fleet.Revision(1); ; { // the first has read nothing
			snapshot, err := e.Await(ctx, seen)
			if err != nil {
				return wire.Update{}, err
			}
			if update, isNews := sender.Update(snapshot); isNews {
				return update, nil
			}
			seen = snapshot.Revision
		}
	})
}

func handleSource(s *server, source fleet.Source) {
	handle(s, wire.Plan, source.Plan)
	handle(s, wire.Do, source.Do)
	handle(s, wire.Details, source.Details)
	handle(s, wire.Transcript, source.Transcript)
	handle(s, wire.Search, source.Search)
	handle(s, wire.Usage, source.Usage)
	handle(s, wire.Salvage, source.Salvage)
	handle(s, wire.Shells, source.Shells)
	handle(s, wire.Attend, func(ctx context.Context, longer time.Duration) (wire.None, error) {
		return wire.None{}, source.Attend(ctx, longer)
	})
	handle(s, wire.ItemWork, func(ctx context.Context, item wire.Item) (fleet.ItemWork, error) {
		return source.ItemWork(ctx, item.Sweep, item.Index)
	})
}

func handleLauncher(s *server, e *engine.Engine) {
	handle(s, wire.PlanSweep, e.PlanSweep)
	handle(s, wire.ProposeItems, e.ProposeItems)
	handle(s, wire.StartSweep, e.StartSweep)
	handle(s, wire.SweepSpec, e.SweepSpec)
	handle(s, wire.LoadSpec, e.LoadSpec)
	handle(s, wire.SaveSpec, func(ctx context.Context, file wire.SpecFile) (string, error) {
		return e.SaveSpec(ctx, file.Spec, file.Path)
	})
	handle(s, wire.FindSweep, func(_ context.Context, name string) (wire.FoundSweep, error) {
		return FindSweep(e, name)
	})
}

// FindSweep returns the sweep of this machine that a name means.
func FindSweep(e *engine.Engine, name string) (wire.FoundSweep, error) {
	view, err := e.Options().Sweeps().Read(name)
	if err != nil {
		return wire.FoundSweep{}, err
	}
	return wire.FoundSweep{ID: view.ID, Started: view.Started}, nil
}
