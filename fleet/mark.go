package fleet

import (
	"time"
)

// MarkKind is what a mark does to all that it covers.
type MarkKind string

// The kinds of mark.
const (
	MarkKill   MarkKind = "kill"
	MarkPause  MarkKind = "pause"
	MarkFreeze MarkKind = "freeze"
	MarkHalt   MarkKind = "halt" // stops a session's main thread, and refuses whatever would wake it
)

// Mark is a standing order on an agent, a workflow run or a session. It covers every
// descendant, including those born later.
type Mark struct {
	Kind    MarkKind
	Target  string    // the full id
	Process ProcessID // of a session's mark, which follows the process through /clear; zero if unknown
	At      time.Time
}

// Evidence is what fleettop's own state adds to Claude Code's files.
type Evidence struct {
	Marks       []Mark
	Held        []string // ids of the agents, workflow runs, or sessions for a main thread, that the gate is holding
	Asking      []Question
	Plugins     []PluginReport
	Clears      []Clear
	HookedRoots []string // the Claude folders that have the hook
}

// Clear is a /clear, by which a process went on from one session to a new one.
type Clear struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Question is a permission prompt that the hook saw.
type Question struct {
	ID   string // of the agent, or the session for a main thread
	Tool string
	At   time.Time
}

// PluginReport is the latest word from the plugin in a running session.
type PluginReport struct {
	SessionID   string
	PID         int
	Resting     bool     // the main thread has no turn under way
	Concurrency Cap      // its Source is empty if the plugin could not tell
	Depth       Cap      // likewise
	CostUSD     *float64 // Claude Code's own total
}

// Route is how an action reaches a session's agents.
type Route string

// The routes.
const (
	RouteNone   Route = ""
	RouteHook   Route = "hook"
	RoutePlugin Route = "plugin"
	RouteWorker Route = "runner" // a sweep's worker, through its standard input
)
