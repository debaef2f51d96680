package fleet

import "time"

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
