package control

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

// hold is the proof that the gate keeps a thread from going on.
type hold struct {
	ID   string          `json:"id"`
	Run  string          `json:"run,omitempty"` // the workflow run that started it
	Hook fleet.ProcessID `json:"hook"`          // the proof is void once this process has gone

	Stopped time.Time `json:"stopped,omitzero"` // when it was stopped, if it is not held
}

// Hold leaves proof that this process holds a thread, and returns the function that takes it away.
func (s Store) Hold(thread, run string) (release func()) {
	path := s.Path(heldDir, rand.Text())
	self, err := proc.Of(os.Getpid())
	s.Fault("show that a thread is held", errors.Join(err, record.Write(path, hold{ID: thread, Run: run, Hook: self})))
	return func() { s.Fault("show that a thread is let go", record.Remove(path)) }
}

// NoteStopped leaves proof that an agent of a process was stopped between two requests. Versions such as 2.1.219
// write no line of that, and report no end while the agent has children.
func (s Store) NoteStopped(agent string, process fleet.ProcessID) {
	proof := hold{ID: agent, Hook: process, Stopped: time.Now()}
	s.Fault("show that an agent was stopped", record.Write(s.Path(heldDir, record.FileName(agent)), proof))
}

// missedLimit bounds what is kept for one session, in bytes.
const missedLimit = 64 << 10

// KeepMissedNews keeps news that a session was not let hear, for when it works again.
func (s Store) KeepMissedNews(sessionID, news string) error {
	path := s.Path(missedDir, record.FileName(sessionID))
	return s.Locked(func() error {
		kept, _ := record.Read[string](path)
		if len(kept)+len(news) > missedLimit {
			return nil
		}
		return record.Write(path, kept+news+"\n")
	})
}

// TakeMissedNews returns what KeepMissed kept, once.
func (s Store) TakeMissedNews(sessionID string) (string, error) {
	path := s.Path(missedDir, record.FileName(sessionID))
	kept, err := record.Read[string](path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return kept, errors.Join(err, record.Remove(path))
}
