package schema

import (
	"time"

	"fleettop/fleet"
)

// Each of these has the fields of the fleet's value of the same name, and converts from it.

// Tokens counts tokens by kind.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Cap is one of Claude Code's limits.
type Cap struct {
	Limit  *float64 `json:"limit"`
	Source string   `json:"source"`
}

// ModelOverride is the model set for a session's agents.
type ModelOverride struct {
	Model  string `json:"model"`
	Forced bool   `json:"forced"`
	Source string `json:"source"`
}

// Phase is a stage of a workflow run.
type Phase struct {
	Title  string `json:"title"`
	Agents int    `json:"agents"`
	Ended  int    `json:"ended"`
}

// Warning is something that a session's user should look at.
type Warning struct {
	Kind      fleet.WarningKind `json:"kind"`
	SessionID string            `json:"session_id"`
	AgentIDs  []string          `json:"agent_ids"`
	Seen      string            `json:"seen"`
	Advice    string            `json:"advice"`
	StakeUSD  float64           `json:"stake_usd"`
}

// ToolCount is how often a thread called a tool.
type ToolCount struct {
	Name  string `json:"name"`
	Calls int    `json:"calls"`
}

// Entry is one piece of a transcript.
type Entry struct {
	Kind    fleet.EntryKind `json:"kind"`
	At      time.Time       `json:"at,omitzero"`
	Tool    string          `json:"tool,omitempty"`
	CallID  string          `json:"call_id,omitempty"`
	Summary string          `json:"summary,omitempty"`
	Text    string          `json:"text"`
	IsError bool            `json:"is_error,omitempty"`
}

// Shell is a command that a session started.
type Shell struct {
	Host      string    `json:"host,omitempty"`
	PID       int       `json:"pid"`
	Start     string    `json:"-"`
	SessionID string    `json:"session_id"`
	AgentID   string    `json:"agent_id"`
	Command   string    `json:"command"`
	Started   time.Time `json:"started"`
	LeftOver  bool      `json:"left_over"`
}

// LogEntry is one line of log.
type LogEntry struct {
	At      time.Time        `json:"at"`
	By      string           `json:"by"`
	Action  fleet.ActionKind `json:"action"`
	Target  string           `json:"target"`
	Reason  string           `json:"reason"`
	Outcome string           `json:"outcome"`
	Host    string           `json:"host,omitempty"`
}

// Missing is an item that apply left out for want of its branch.
type Missing struct {
	Item   string `json:"item"`
	Branch string `json:"branch"`
	Reason string `json:"reason"`
}

// Conflict is an item that apply left out for a clash.
type Conflict struct {
	Item   string   `json:"item"`
	Branch string   `json:"branch"`
	Files  []string `json:"files"`
}
