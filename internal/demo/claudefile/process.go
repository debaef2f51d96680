package claudefile

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
)

// SetStatus records that this process is running the session.
func (s *Session) SetStatus(status fleet.SessionStatus) {
	if s.started.IsZero() {
		s.started = s.Now() // an agent last heard of before this would count as orphaned
	}
	s.Register(os.Getpid(), s.started, status)
}

// Register records that any process is running the session.
func (s *Session) Register(pid int, started time.Time, status fleet.SessionStatus) {
	self, err := proc.Of(pid)
	s.err = cmp.Or(s.err, err)
	waitingFor := ""
	if status == fleet.SessionWaiting {
		waitingFor = "permission prompt"
	}
	rewrite(s, s.processFile(pid), struct {
		PID        int                 `json:"pid"`
		SessionID  string              `json:"sessionId"`
		Cwd        string              `json:"cwd"`
		StartedAt  int64               `json:"startedAt"`
		ProcStart  string              `json:"procStart"`
		Version    string              `json:"version"`
		Kind       string              `json:"kind"`
		PIDDomain  string              `json:"pidDomain"`
		Status     fleet.SessionStatus `json:"status"`
		UpdatedAt  int64               `json:"statusUpdatedAt"`
		WaitingFor string              `json:"waitingFor,omitempty"`
		Tmux       string              `json:"tmux,omitempty"`
		Socket     string              `json:"messagingSocketPath,omitempty"`
	}{
		self.PID, s.ID, s.Cwd, started.UnixMilli(), self.Start, s.Version, "interactive",
		self.Domain, status, s.Now().UnixMilli(), waitingFor, s.Tmux, s.Socket,
	})
}

// Exit takes away the record of SetStatus.
func (s *Session) Exit() { os.Remove(s.processFile(os.Getpid())) }

func (s *Session) processFile(pid int) string {
	return filepath.Join(s.root, "sessions", strconv.Itoa(pid)+".json")
}
