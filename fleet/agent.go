package fleet

import (
	"iter"
	"time"
)

// Status is the state of an agent or a workflow run.
type Status string

// The statuses of an agent.
const (
	Running   Status = "running"
	Waiting   Status = "waiting" // on the user
	Idle      Status = "idle"    // a teammate between tasks
	Paused    Status = "paused"
	Stopping  Status = "stopping" // a kill mark covers it, and its stop is not seen yet
	Completed Status = "completed"
	Failed    Status = "failed"
	Killed    Status = "killed"
	Orphaned  Status = "orphaned" // it never ended, and its process is gone
)

// Ended reports whether the status is one in which an agent does no more work.
func (s Status) Ended() bool {
	return s == Completed || s == Failed || s == Killed || s == Orphaned
}

// AgentKind says how an agent came to be.
type AgentKind string

// The kinds of agent.
const (
	Subagent      AgentKind = "subagent"
	WorkflowAgent AgentKind = "workflow"
	Teammate      AgentKind = "teammate"
)

// Agent is one subagent, workflow agent or teammate.
type Agent struct {
	Thread
	SessionID   string
	ParentID    string // empty under the main thread
	RunID       string // the workflow run that it, or its ancestor, belongs to
	Phase       string // of that run
	SpawnedBy   string // its parent, even if a /clear or a /resume has left that in another session
	Account     string // of the session in which its subtree was started
	Depth       int    // from 1
	Kind        AgentKind
	Type        string
	Description string
	Status      Status
	Error       string    // the exact error, when it failed
	Ended       time.Time // zero while it has not
	Spans       []Span    // when it worked; several if it was revived
	Children    []*Agent  // oldest first

	Parked    bool // it only waits on background children or commands
	HoldsSlot bool // it counts against the concurrency cap

	KillMarked  bool // a kill mark covers it, whether or not it has stopped
	KillIgnored bool // it has run tools since that mark should have stopped it
	Pausing     bool // a pause mark covers it; its Status is Paused once it is seen to be held
}

// Span is a stretch of time. End is zero while it lasts.
type Span struct {
	Start time.Time
	End   time.Time
}

// Subtree yields the agent and all its descendants, parents first.
func (a *Agent) Subtree() iter.Seq[*Agent] {
	return func(yield func(*Agent) bool) { a.walk(yield) }
}

func (a *Agent) walk(yield func(*Agent) bool) bool {
	if !yield(a) {
		return false
	}
	for _, child := range a.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Run is one run of a workflow.
type Run struct {
	ID        string // wf_…
	TaskID    string // the id by which Claude Code stops it; empty if not seen
	SessionID string
	Name      string
	Status    Status
	Started   time.Time
	Ended     time.Time
	Phases    []Phase
	Children  []*Agent // the agents that its script started, oldest first
	Tree      Spend
	Running   int

	Concurrency Cap
	Total       Cap

	KillMarked bool
	Pausing    bool
}

// Phase is a named stage of a workflow run.
type Phase struct {
	Title  string `json:"title"`
	Agents int    `json:"agents"`
	Ended  int    `json:"ended"`
}
