package control

import (
	"context"
	"crypto/rand"
	"os"
	"time"

	"fleettop/internal/proc"
)

const (
	// holdTimeout is the timeout given to Claude Code, which lets the tool run when it passes.
	holdTimeout = 24 * time.Hour
	holdLimit   = holdTimeout - time.Minute
	holdPoll    = 200 * time.Millisecond
)

// hold is the proof that a pause has caught a thread.
type hold struct {
	ID   string        `json:"id"`
	Hook proc.Identity `json:"hook"` // the proof is void once this process has gone
}

// question is a permission prompt that a thread put to the user.
type question struct {
	ID   string    `json:"id"`
	Tool string    `json:"tool"`
	At   time.Time `json:"at"`
}

// holder keeps one tool call waiting.
type holder struct {
	store   Store
	call    Call
	path    string
	since   time.Time
	session proc.Identity
}

// wait passes a moment, and reports whether the call can be held any longer.
func (h *holder) wait(ctx context.Context) bool {
	if h.path == "" {
		h.path = h.store.path(heldDir, rand.Text())
		h.since = time.Now().Round(0) // the wall clock, which goes on while the machine sleeps
		h.session, _ = proc.Of(h.call.PID)
		self, _ := proc.Of(os.Getpid())
		_ = writeRecord(h.path, hold{h.call.thread(), self})
	}
	if h.call.PID != 0 {
		h.store.reviveGuard(ctx) // only the guard lifts a rule's pause, and no other hook may be running to start it
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(holdPoll):
		return time.Since(h.since) < holdLimit && proc.Check(h.session, time.Time{}) != proc.Gone
	}
}

func (h *holder) release() {
	if h.path != "" {
		_ = remove(h.path)
	}
}
