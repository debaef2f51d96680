package fleet

import (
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
	TreePlace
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
	Error       string    // the exact error, when it failed or was cut off
	Ended       time.Time // zero while it has not
	Spans       []Span    // when it worked; several if it was revived

	Parked    bool // it only waits on background children or commands
	HoldsSlot bool // it counts against the concurrency cap

	WrapUpBy time.Time // when it is killed unless it has reported; zero if it was not told to

	KillMarked  bool // a kill mark covers it, whether or not it has stopped
	KillIgnored bool // it has run tools since that mark should have stopped it
	Pausing     bool // a pause mark covers it; its Status is Paused once it is seen to be held
}

// TooLateToReport is the error of an agent that was killed at the deadline of a wrap-up.
const TooLateToReport = "did not report in time"

// CutOff reports whether Claude Code calls the agent completed, though it stopped it before its work was done.
func (a *Agent) CutOff() bool { return a.Status == Completed && a.Error != "" }

// Span is a stretch of time. End is zero while it lasts.
type Span struct {
	Start time.Time
	End   time.Time
}

// Closed returns the span with an end, which is now if it lasts.
func (s Span) Closed(now time.Time) Span {
	if s.End.IsZero() {
		s.End = now
	}
	return s
}

// Length is how long a closed span is.
func (s Span) Length() time.Duration { return max(0, s.End.Sub(s.Start)) }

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
	Spawned   int    // the agents that its script started
	Failed    int    // of those
	Error     string // set if it failed, or most of those did
	Tree      Spend
	Running   int

	Concurrency Cap
	Total       Cap

	KillMarked bool
	Pausing    bool
}

// Phase is a named stage of a workflow run.
type Phase struct {
	Title  string
	Agents int
	Ended  int
}
