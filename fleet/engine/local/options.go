package local

import (
	"time"

	"fleettop/internal/xdg"
)

// Scope is how much history an engine reads.
type Scope int

// The scopes.
const (
	Everything   Scope = iota
	Today              // the live sessions, and the projects written to since local midnight: enough for a day's budget
	LiveProjects       // the live sessions, with as much of their projects as it takes to get their costs right
	LiveTrees          // the live sessions, where a fork's cost may be too high: enough to stop or hold agents
)

// Options says what an engine watches and where it keeps its state.
type Options struct {
	Roots    []string // Claude folders, absolute
	Dirs     xdg.Dirs
	Scope    Scope
	Since    time.Time // unless it is zero, the projects written to since then are in scope too
	ReadOnly bool
	ByAgent  bool   // it runs inside an agent's tool call
	HostName string // what the fleettop that this one serves calls the machine; empty if it serves none
	Guard    bool   // this engine is the guard
	Claude   string // the Claude Code that sweeps run by default; empty for the one on PATH
	WorkDir  string // where sweeps run by default, and caps are set; empty for the current folder
}
