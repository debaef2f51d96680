package fleet

import "time"

// Evidence is what fleettop's own state adds to Claude Code's files.
type Evidence struct {
	Marks       []Mark
	Held        []string // ids of the agents, workflow runs, or sessions for a main thread, that the gate is holding
	Stopped     []Stop   // by the hook, between two requests
	Prompts     []Prompt // as the hook saw them
	Seen        []string // the ids of the needs that the user has seen
	Plugins     []PluginReport
	Clears      []Clear
	HookedRoots []string // the Claude folders that have the hook
}

// Stop is when the gate stopped an agent.
type Stop struct {
	AgentID string
	At      time.Time
}

// Clear is a /clear, by which a process went on from one session to a new one.
type Clear struct {
	From string `json:"from"`
	To   string `json:"to"`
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
