package fleet

import (
	"time"
)

// Process is the operating-system process that runs a session.
type Process struct {
	ProcessID
	Started time.Time
	JobID   string // set for a --bg session, which restarts when signalled
	Tmux    string // its pane, as session:@window.%pane
	Socket  string // on which it takes messages from other sessions
	// Unattended is set for a print run or an SDK's session, where a script waits for the exit status.
	Unattended bool
}

// ProcessID tells a process from any other that has or had its pid.
type ProcessID struct {
	PID    int    `json:"pid"`
	Start  string `json:"start"`  // on Linux, field 22 of /proc/PID/stat; on macOS, the time in UTC
	Domain string `json:"domain"` // its pid namespace, as Claude Code writes it in pidDomain
}
