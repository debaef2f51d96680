package fleet

import (
	"slices"
	"strconv"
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
	// MarkWrapUp has agents report and do no more. At its deadline it becomes a kill.
	MarkWrapUp MarkKind = "wrap-up"
)

// WrapUpTime is how long agents are given to report, unless the user says otherwise.
const WrapUpTime = 3 * time.Minute

// Mark is a standing order on an agent, a workflow run or a session.
type Mark struct {
	Kind   MarkKind
	Target string // the full id
	PID    int    // of the running process that a session's mark follows through /clear; otherwise 0
	At     time.Time
	Until  time.Time // the deadline of a wrap-up
}

// Owner is the session in which a mark or a budget was set, as it is stored.
type Owner struct {
	Session    string    `json:"session"`
	Transcript string    `json:"transcript"`
	Process    ProcessID `json:"process,omitzero"`
	Started    time.Time `json:"started,omitzero"` // of the process, as Claude Code recorded it
}

// Owner describes the session for what is set in it.
func (s *Session) Owner() Owner {
	owner := Owner{Session: s.ID}
	if len(s.Files) > 0 {
		owner.Transcript = s.Files[len(s.Files)-1]
	}
	if s.Process != nil {
		owner.Process = s.Process.ProcessID
		owner.Started = s.Process.Started
	}
	return owner
}

// Is reports whether the session is this one, or the one that its process went on to after /clear.
func (o Owner) Is(session *Session) bool {
	sameProcess := session.Process != nil && o.Process.PID != 0 && o.Process == session.Process.ProcessID
	return o.Session == session.ID || sameProcess
}

// Position is where a thread or a workflow run stands, which decides the marks that cover it.
type Position struct {
	Session string
	PID     int      // of the session's process; 0 if it is not known
	Lineage []string // the agent, its ancestors and its workflow run; empty for the main thread
}

// Position is where the node stands. It must not be a sweep.
func (n Node) Position() Position {
	position := Position{Session: n.Session.ID}
	if n.Session.Process != nil {
		position.PID = n.Session.Process.PID
	}
	for above := n.Agent; above != nil; above = n.Session.Parent(above) {
		position.Lineage = append(position.Lineage, above.ID)
	}
	if n.Run != nil {
		position.Lineage = append(position.Lineage, n.Run.ID)
	} else if n.Agent != nil && n.Agent.RunID != "" {
		position.Lineage = append(position.Lineage, n.Agent.RunID)
	}
	return position
}

// Keys lists what a mark can be on to cover the position, nearest first. A mark covers all under
// its target, those born later included.
func (p Position) Keys() []string {
	keys := append(slices.Clip(p.Lineage), p.Session)
	if p.PID != 0 {
		keys = append(keys, ProcessKey(p.PID))
	}
	return keys
}

// Keys lists what the mark is on.
func (m Mark) Keys() []string {
	if m.PID != 0 {
		return []string{m.Target, ProcessKey(m.PID)}
	}
	return []string{m.Target}
}

// ProcessKey stands for a process among the ids.
func ProcessKey(pid int) string { return "pid=" + strconv.Itoa(pid) }

// Covers reports whether the mark bears on a position.
func (m Mark) Covers(position Position) bool {
	own := m.Keys()
	return slices.ContainsFunc(position.Keys(), func(key string) bool { return slices.Contains(own, key) })
}
