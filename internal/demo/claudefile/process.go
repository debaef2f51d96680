package claudefile

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"fleettop/fleet"
	"fleettop/internal/proc"
)

// SetStatus records that this process is running the session.
func (s *Session) SetStatus(status fleet.SessionStatus) {
	self, err := proc.Of(os.Getpid())
	s.err = cmp.Or(s.err, err)
	if s.started.IsZero() {
		s.started = s.Now() // an agent last heard of before this would count as orphaned
	}
	waitingFor := ""
	if status == fleet.SessionWaiting {
		waitingFor = "permission prompt"
	}
	rewrite(s, s.processFile(), struct {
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
	}{
		self.PID, s.ID, s.Cwd, s.started.UnixMilli(), self.Start, Version, "interactive",
		self.Domain, status, s.Now().UnixMilli(), waitingFor,
	})
}

// Exit takes away the record of SetStatus.
func (s *Session) Exit() { os.Remove(s.processFile()) }

func (s *Session) processFile() string {
	return filepath.Join(s.root, "sessions", strconv.Itoa(os.Getpid())+".json")
}
