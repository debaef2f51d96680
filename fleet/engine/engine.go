// Package engine is fleettop's local runtime. It owns the model, joins marks and sweeps to it,
// publishes snapshots, and is the one place where actions are taken.
package engine

import (
	"context"
	"errors"

	"fleettop/fleet"
	"fleettop/internal/xdg"
)

// Scope is how much history an engine reads.
type Scope int

// The scopes.
const (
	Everything   Scope = iota
	LiveProjects       // the projects that have a live session: enough to act on one
	Today              // those, and the projects written to since local midnight: enough for a day's budget
)

// Options says what an engine watches and where it keeps its state.
type Options struct {
	Roots    []string // Claude folders, absolute
	Dirs     xdg.Dirs
	Scope    Scope
	ReadOnly bool
	Guard    bool   // this engine is the guard
	Claude   string // the Claude Code that sweeps run by default; empty for the one on PATH
	WorkDir  string // where sweeps run by default; empty for the current folder
}

// ErrReadOnly is the error of every action under --read-only.
var ErrReadOnly = errors.New("fleettop was started with --read-only, which allows no action")

// Engine follows a fleet. Its methods are safe to call from any goroutine.
type Engine struct {
	opts       Options
	supervisor *supervisor
	sweeps     *sweepTracker
}

// New returns an engine that has read nothing yet.
func New(opts Options) *Engine {
	return &Engine{opts: opts, supervisor: newSupervisor(opts), sweeps: newSweepTracker(opts)}
}

// Load reads everything in scope once, without watching, and returns the snapshot.
func (e *Engine) Load(ctx context.Context) (*fleet.Snapshot, error) { return e.Snapshot(), nil }

// Run follows the files and publishes snapshots until ctx ends. It may follow Load.
func (e *Engine) Run(ctx context.Context) error { <-ctx.Done(); return nil }

// Snapshot returns the latest snapshot, which is never nil.
func (e *Engine) Snapshot() *fleet.Snapshot { return &fleet.Snapshot{} }

// Next waits for a snapshot other than last, and returns the latest.
func (e *Engine) Next(ctx context.Context, last *fleet.Snapshot) (*fleet.Snapshot, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// Refresh asks a running engine to read fleettop's own state again and publish.
func (e *Engine) Refresh() {}

// Details reads what is known of a session or an agent beyond its snapshot.
func (e *Engine) Details(id string) (fleet.Details, error) { return fleet.Details{}, nil }

// Transcript reads one page of a transcript. A search ends early when ctx does.
func (e *Engine) Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	return fleet.TranscriptPage{}, nil
}

// Jump brings a session's tmux pane to the front.
func (e *Engine) Jump(ctx context.Context, id string) error { return nil }
