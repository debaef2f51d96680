// Package guard is the one background process that applies budgets and rules. It answers the gate
// before each request, and turns the limits that are reached into marks.
package guard

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/limit"
	"fleettop/fleet/price"
	"fleettop/internal/config"
)

const (
	// idleBeat is how often the guard looks at limits that change with time alone, and at whether it is still needed.
	idleBeat = 4 * time.Second
	// busyBeat is the same while anything is reserved, since a process can go without a word.
	busyBeat = 500 * time.Millisecond
	// linger keeps the guard through the moment at /clear when no session seems live.
	linger = 3 * time.Second
	// startLag is how long a turn can have ended before the guard that its prompt started is up.
	startLag = 500 * time.Millisecond
)

// guard keeps the reservations and the marks in step with the limits. Only Run's goroutine uses it, apart from its
// counter.
type guard struct {
	engine    *engine.Engine
	roots     []string
	installer install.Installer
	reader    *control.Reader
	server    *server

	measurer  limit.Measurer
	memory    control.GuardMemory // kept here too, so that a full disk does not make it repeat itself
	state     control.State
	applied   map[limitTerms]bool
	prices    pricesInForce
	news      *engine.NewsWatcher
	notifying sync.WaitGroup
	sweeps    sweepWatch
	repairs   repairs
	processes map[int]processSession // by pid
}

func newGuard(e *engine.Engine, opts local.Options) *guard {
	installer := install.New(opts.Dirs)
	return &guard{
		engine: e, roots: opts.Roots, installer: installer, reader: installer.Reader(opts.Dirs.Config),
		server: newServer(rand.Text(), e), memory: installer.GuardMemory(),
		news:    engine.NewNewsWatcher(time.Now().Add(-startLag), installer.GuardMemory().Told),
		repairs: repairs{hooks: installer.HookReader(), ended: map[fleet.ProcessID]bool{}},
	}
}

// ErrOutdated is the error of a guard that makes way for one of a new binary, or with more Claude folders.
var ErrOutdated = errors.New("the guard is out of date")

// Run applies budgets and rules for as long as they can bear on anything. It calls ready once it has
// applied them for the first time, or found that another guard is running.
func Run(ctx context.Context, opts local.Options, ready func()) error {
	store := control.Open(opts.Dirs.State)
	lock, err := store.TakeGuardLock(gate.NewClient(store).Answers)
	if errors.Is(err, control.ErrGuardRunning) {
		ready()
		return nil
	} else if err != nil {
		return err
	}
	opts.Guard = true
	opts.Scope = local.Today
	g := newGuard(engine.New(opts), opts)
	defer g.notifying.Wait()
	defer lock.Release()
	defer gate.Serve(lock.Listener, g.server.routes())()
	store.Debug().Info("the guard starts", "roots", opts.Roots)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if _, err := g.engine.Load(ctx); err != nil {
		return err
	}
	return g.run(ctx, lock, g.follow(ctx), ready)
}

// follow runs the engine, and signals each new snapshot.
func (g *guard) follow(ctx context.Context) <-chan struct{} {
	changed := make(chan struct{}, 1)
	go g.engine.Run(ctx)
	go func() {
		for seen := fleet.Revision(0); ; {
			snapshot, err := g.engine.Await(ctx, seen)
			if err != nil {
				return
			}
			seen = snapshot.Revision
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}()
	return changed
}

func (g *guard) run(ctx context.Context, lock control.GuardLock, changed <-chan struct{}, ready func()) error {
	binary := g.binaryTime()
	var applied chan<- struct{}
	for lastNeeded := time.Now(); lock.Held(); {
		wasGuarded := g.installer.Guarded()
		snapshot := g.engine.Snapshot()
		g.apply(ctx, snapshot)
		ready()
		if applied != nil {
			close(applied)
		}
		setup := g.installer.Setup()
		needed := g.needed(snapshot, setup)
		unwatched := slices.ContainsFunc(setup.Roots, func(root string) bool { return !slices.Contains(g.roots, root) })
		upgraded := !g.binaryTime().IsZero() && !g.binaryTime().Equal(binary)
		switch {
		case !wasGuarded && !g.installer.Guarded(), !needed && time.Since(lastNeeded) > linger:
			return nil
		case unwatched || upgraded || setup.ConfigDir != "" && setup.ConfigDir != g.installer.Dirs().Config:
			return ErrOutdated
		}
		applied = nil
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case applied = <-g.server.applyNow:
		case <-time.After(g.beat()):
		}
		if needed { // it was until this change
			lastNeeded = time.Now()
		}
	}
	return nil
}

func (g *guard) binaryTime() time.Time {
	if info, err := os.Stat(g.installer.Path(control.BinaryFile)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func (g *guard) beat() time.Duration {
	if g.server.busy() || g.repairs.doubts() {
		return busyBeat
	}
	now := time.Now()
	return min(idleBeat, fleet.Midnight(now.AddDate(0, 0, 1)).Sub(now))
}

// needed reports whether the guard has anything to watch. A session with its hooks off starts no
// guard, so one stays for as long as a limit would cover a new session.
func (g *guard) needed(snapshot *fleet.Snapshot, setup control.Setup) bool {
	for range snapshot.Live() {
		return true
	}
	standing := len(g.state.Config.Rules) > 0 || g.state.Terms().OnTheDay()
	return standing && len(setup.Roots) > 0 || len(g.memory.Paused) > 0 ||
		slices.ContainsFunc(snapshot.Sweeps, (*fleet.Sweep).Live)
}

// pricesInForce makes the prices again only when the config's have changed.
type pricesInForce struct {
	overrides map[string]config.Price
	prices    *price.List
}

func (p *pricesInForce) with(overrides map[string]config.Price) *price.List {
	if p.prices == nil || !reflect.DeepEqual(overrides, p.overrides) {
		p.overrides, p.prices = overrides, price.NewList(overrides)
	}
	return p.prices
}

func (g *guard) notify(event, id, text string) {
	g.notifying.Go(func() { g.installer.Notify(event, id, text) })
}
