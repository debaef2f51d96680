// Package remote is this machine and some hosts as one fleet. No host waits for another.
package remote

import (
	"context"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/remote/link"
	"fleettop/fleet/remote/wire"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/config"
)

// mergeEvery keeps many busy hosts from taking the time that keys need.
const mergeEvery = 25 * time.Millisecond

// machine is a fleet.Source without its snapshots, and a spec.Launcher.
type machine interface {
	spec.Launcher
	Plan(ctx context.Context, action fleet.Action) (fleet.Plan, error)
	Do(ctx context.Context, plan fleet.Plan) (fleet.Outcome, error)
	Details(ctx context.Context, ref fleet.Ref) (fleet.Details, error)
	Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error)
	Search(ctx context.Context, query fleet.SearchQuery) (fleet.SearchPage, error)
	Usage(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error)
	Salvage(ctx context.Context, ref fleet.Ref) (string, error)
	Shells(ctx context.Context, ref fleet.Ref) ([]fleet.Shell, error)
	ItemWork(ctx context.Context, sweep fleet.Ref, index int) (fleet.ItemWork, error)
}

// Fleet is a fleet.Source and a spec.Launcher.
type Fleet struct {
	// PlanWait is how long the question of an action on several machines waits for a slow one.
	PlanWait time.Duration
	// Waiting is told, once, of the machines that hold up an action which the others have done.
	Waiting func(names []string)

	local     *engine.Engine
	hosts     []*link.Host
	onScreen  bool // an answer that is late for one frame can be in the next
	ctx       context.Context
	stop      func()
	running   sync.WaitGroup
	attention []chan time.Duration // for each host, the latest that it has yet to be told

	mu      sync.Mutex
	merger  merger
	changed chan struct{} // closed when a machine has
	search  *search
	usage   map[string]*usageCall // the latest of each machine
}

// Start connects to the hosts, and returns at once. The caller loads or runs the local engine.
func Start(ctx context.Context, local *engine.Engine, hosts []config.Host, reading wire.Reading) *Fleet {
	opts := local.Options()
	f := &Fleet{
		PlanWait: 300 * time.Millisecond, local: local, onScreen: reading == wire.ReadAsItGoes,
		Waiting: func([]string) {}, changed: make(chan struct{}), usage: map[string]*usageCall{},
	}
	f.merger.readsLocal = reading != wire.ReadNothing
	f.merger.here = wire.PlaceOf(opts.Roots)
	f.ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	hello := wire.Hello{Reading: reading, Scope: opts.Scope, Since: opts.Since}
	hello.ReadOnly = opts.ReadOnly
	hello.ByAgent = opts.ByAgent
	for _, each := range hosts {
		host := link.New(each, hello, f.noteChange)
		attention := make(chan time.Duration, 1)
		f.hosts = append(f.hosts, host)
		f.attention = append(f.attention, attention)
		f.running.Go(func() { host.Run(f.ctx) })
		go f.tellAttention(host, attention)
	}
	go f.watchLocal()
	return f
}

// Close ends every line.
func (f *Fleet) Close() {
	f.stop()
	f.running.Wait()
}

// Follow has the hosts kept up to date, and connected, from now on.
func (f *Fleet) Follow() {
	for _, host := range f.hosts {
		host.Follow()
	}
}

// Hosts returns the links.
func (f *Fleet) Hosts() []*link.Host { return f.hosts }

// Host returns the link with a name, or nil.
func (f *Fleet) Host(name string) *link.Host {
	for _, host := range f.hosts {
		if host.Name() == name {
			return host
		}
	}
	return nil
}

func (f *Fleet) machine(name string) machine {
	if host := f.Host(name); host != nil {
		return host
	}
	return f.local
}

// machines names them all, this one first.
func (f *Fleet) machines() []string {
	names := []string{""}
	for _, host := range f.hosts {
		names = append(names, host.Name())
	}
	return names
}

func (f *Fleet) watchLocal() {
	for seen := fleet.Revision(0); ; {
		snapshot, err := f.local.Await(f.ctx, seen)
		if err != nil {
			return
		}
		seen = snapshot.Revision
		f.noteChange()
	}
}

func (f *Fleet) noteChange() {
	f.mu.Lock()
	defer f.mu.Unlock()
	close(f.changed)
	f.changed = make(chan struct{})
}

// Snapshot returns the latest of all machines.
func (f *Fleet) Snapshot() *fleet.Snapshot {
	snapshot, _ := f.latest()
	return snapshot
}

func (f *Fleet) latest() (snapshot *fleet.Snapshot, changed <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.merger.merge(f.local.Snapshot(), f.views()), f.changed
}

func (f *Fleet) views() []link.View {
	views := make([]link.View, len(f.hosts))
	for i, host := range f.hosts {
		views[i] = host.View()
	}
	return views
}

// Await returns the first snapshot that meets a condition or, with an error, the latest.
func (f *Fleet) Await(ctx context.Context, isEnough func(*fleet.Snapshot) bool) (*fleet.Snapshot, error) {
	for {
		snapshot, changed := f.latest()
		if isEnough(snapshot) {
			return snapshot, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return snapshot, ctx.Err()
		}
	}
}

// Changes is part of fleet.Source.
func (f *Fleet) Changes(ctx context.Context, since fleet.Revision) (fleet.Changes, error) {
	f.mu.Lock()
	rest := mergeEvery - time.Since(f.merger.mergedAt)
	f.mu.Unlock()
	time.Sleep(rest)
	snapshot, err := f.Await(ctx, func(snapshot *fleet.Snapshot) bool { return snapshot.Revision != since })
	if err != nil {
		return fleet.Changes{}, err
	}
	return snapshot.Since(since), nil
}

// Attend is part of fleet.Source.
func (f *Fleet) Attend(ctx context.Context, longer time.Duration) error {
	f.mu.Lock()
	for _, attention := range f.attention {
		select {
		case <-attention:
		default:
		}
		attention <- longer
	}
	f.mu.Unlock()
	return f.local.Attend(ctx, longer)
}

func (f *Fleet) tellAttention(host *link.Host, attention <-chan time.Duration) {
	for {
		select {
		case longer := <-attention:
			_ = host.Attend(f.ctx, longer) // Claude Code then shows its prompts as it would without fleettop
		case <-f.ctx.Done():
			return
		}
	}
}
