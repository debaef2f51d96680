// Package relay is the process beside each Claude Code that answers its plugin, and meters what it spends.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"time"

	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
	"fleettop/internal/proc"
)

const (
	// relayBeat is how often an idle relay looks for what no signal tells, and has the plugin report.
	relayBeat = 4 * time.Second
	// saveEvery spaces out the writing of a busy session's meters and report.
	saveEvery = 250 * time.Millisecond
)

// relay is the process that the plugin keeps for each Claude Code. The plugin asks it over a socket,
// and it gives the plugin orders on its standard output.
type relay struct {
	claude.Caller
	root    string
	started time.Time // less what a file's time can be behind the clock
	gate    *gate.Gate
	marks   control.MarkReader

	tellMu  sync.Mutex // keeps the updates to the guard in order
	unsaved chan struct{}

	mu       sync.Mutex
	threads  map[string]*thread   // those with a turn under way
	lineages map[string][]string  // by agent
	stopped  map[string]time.Time // when each task was last ordered to stop
	sent     bool                 // a request has been let through
	leaving  string               // the session that a /clear has just ended
	followed string               // the session of which it is known whether it came from the foreground
	report   control.Report
	reported bool // the plugin has been heard from
	metering
	transcripts map[string]string // by session
	saver       saver
}

// thread is a main thread or an agent, from its first request of a turn to the end of that turn.
type thread struct {
	request  limit.Request
	flying   bool
	untold   bool // its request has ended, and stays reserved until the guard has its cost
	hasPass  bool
	sentAt   time.Time
	since    time.Time      // when it began to ask; zero once it is answered
	decision limit.Decision // the last that it was given
	release  func()         // takes away the proof that it is held
}

// instruction is one line of the relay's output.
type instruction struct {
	Socket string           `json:"socket,omitempty"`
	Stop   []string         `json:"stop,omitempty"`  // tasks, parents first
	Abort  string           `json:"abort,omitempty"` // why the main thread's turn is to end
	Report bool             `json:"report,omitempty"`
	Say    []control.Letter `json:"say,omitempty"`
	Revoke bool             `json:"revoke,omitempty"` // every pass
}

func newRelay(store control.Store, root string, pid int) *relay {
	self, _ := proc.Of(os.Getpid())
	r := &relay{
		Caller: claude.NewCaller(store, pid), root: root, unsaved: make(chan struct{}, 1),
		threads: map[string]*thread{}, lineages: map[string][]string{}, stopped: map[string]time.Time{},
		report: control.Report{PID: pid, Relay: self}, transcripts: map[string]string{},
		started: time.Now().Add(-time.Second), saver: saver{meters: map[string]storedMeter{}},
	}
	r.gate = gate.New(store, pid, limit.Asker{Process: self, Reports: true}, r.introduction)
	r.gate.Starter = r.StartedBy()
	return r
}

// Serve serves the plugin of the Claude Code that started this process, until that or the installation goes.
func Serve(ctx context.Context, store control.Store, root string, out io.Writer) error {
	woken := make(chan os.Signal, 1)
	signal.Notify(woken, control.WakeSignal)
	parent := os.Getppid()
	socket := control.RelaySocket(os.Getpid())
	r := newRelay(store, root, parent)
	listener, err := store.Listen(socket)
	if err != nil {
		return err
	}
	defer func() { store.Fault("clear up after a relay", errors.Join(r.close(), store.RemoveSocket(socket))) }()
	defer gate.Serve(listener, r.routes())()
	go r.keepSaving(ctx)

	instructions := json.NewEncoder(out)
	beat := time.NewTicker(relayBeat)
	defer beat.Stop()
	for next := (instruction{Socket: listener.Addr().String(), Report: true}); os.Getppid() == parent &&
		store.Has(control.BinaryFile); {
		next.Stop, next.Abort = r.dueStops()
		next.Say = r.dueMessages()
		if err := instructions.Encode(next); err != nil {
			return nil // Claude Code has let go of it
		}
		next = instruction{}
		select {
		case <-ctx.Done():
			return nil
		case <-woken:
			next.Revoke = true
		case <-beat.C:
			next.Report = true
		}
	}
	return nil
}

func (r *relay) routes() *http.ServeMux {
	mux := http.NewServeMux()
	for path, answer := range map[string]func(context.Context, event) pluginAnswer{
		"/request":  r.beforeRequest,
		"/sent":     r.afterPass,
		"/response": r.afterRequest,
		"/compact":  r.beforeCompaction,
		"/aside":    r.beforeAside,
		"/cut":      r.cutCommands,
		"/spawn":    r.beforeSpawn,
		"/tool":     r.beforeTool,
		"/searched": r.afterWebTool,
		"/prompt":   r.atPrompt,
		"/said":     r.afterMessage,
		"/rest":     r.atTurnEnd,
		"/report":   r.atReport,
		"/end":      r.atSessionEnd,
	} {
		gate.Handle(mux, path, func(ctx context.Context, e event) pluginAnswer {
			r.noteSession(e)
			return answer(ctx, e)
		})
	}
	return mux
}
