package fleet

import (
	"slices"
	"time"

	"fleettop/internal/proc"
)

// Meter is what the gate saw one process spend on the threads of one session. It includes what
// leaves no line in a transcript, such as web searches, titles and whole runs that save nothing.
// A Meter never changes: a later reading is a new one with the same ID.
type Meter struct {
	ID        string        `json:"id"`
	Revision  uint64        `json:"revision"`
	SessionID string        `json:"session"`
	Root      string        `json:"root"`
	Cwd       string        `json:"cwd"`
	Writer    proc.Identity `json:"writer,omitzero"`
	Closed    bool          `json:"closed,omitempty"` // it gets no more readings
	// Saved says that every request reached a transcript, so that only side calls can be missing there.
	Saved bool `json:"saved,omitempty"`
	// Joined is when the gate first read Claude Code's total, in Unix milliseconds. It did not see the
	// requests that were under way then. Only the first meter of a gate has it.
	Joined  int64           `json:"joined,omitempty"`
	Threads []MeteredThread `json:"threads"`
}

// MeteredThread is one thread's part of a Meter.
type MeteredThread struct {
	ID       string    `json:"id"` // of the agent, or the session for a main thread
	Model    string    `json:"model"`
	Unpriced bool      `json:"unpriced,omitempty"`
	From     int64     `json:"from"`     // when its first request began, in Unix milliseconds
	Readings []Reading `json:"readings"` // oldest first
}

// Reading is a thread's spend up to a moment.
type Reading struct {
	AtMilli int64   `json:"at"`
	USD     float64 `json:"usd"`            // as budgets count it
	SideUSD float64 `json:"side,omitempty"` // the part that Claude Code's own total alone shows
}

// Latest returns the thread's last reading, which is zero before the first.
func (t *MeteredThread) Latest() Reading {
	if len(t.Readings) == 0 {
		return Reading{}
	}
	return t.Readings[len(t.Readings)-1]
}

// meterIndex finds, by a thread's id, what each meter says of it.
type meterIndex map[string][]threadMeter

type threadMeter struct {
	meter *Meter
	*MeteredThread
}

// SetMeters tells the model of meters that are new or have a later reading.
func (m *Model) SetMeters(meters []*Meter) {
	for _, meter := range meters {
		session := m.session(meter.SessionID)
		session.meters = slices.DeleteFunc(session.meters, func(old *Meter) bool { return old.ID == meter.ID })
		session.meters = append(session.meters, meter)
		m.dirty[session] = true
		for i := range meter.Threads {
			thread := &meter.Threads[i]
			kept := slices.DeleteFunc(m.meters[thread.ID], func(old threadMeter) bool { return old.meter.ID == meter.ID })
			m.meters[thread.ID] = append(kept, threadMeter{meter, thread})
			for _, twin := range m.shared[thread.ID] {
				m.dirty[twin.session] = true
			}
		}
	}
}

// hasUnsavedSpend reports whether the session has spent what no transcript can be expected to show.
func (s *sessionState) hasUnsavedSpend() bool {
	return slices.ContainsFunc(s.meters, func(meter *Meter) bool { return !meter.Saved && len(meter.Threads) > 0 })
}

// describeByMeters names a session that has no file.
func (b *builder) describeByMeters() {
	s := b.session
	for _, meter := range b.state.meters {
		s.Root, s.Cwd = meter.Root, meter.Cwd
		for i := range meter.Threads {
			thread := &meter.Threads[i]
			if began := time.UnixMilli(min(thread.From, thread.Latest().AtMilli)); s.Started.IsZero() || began.Before(s.Started) {
				s.Started, s.Model = began, thread.Model
			}
			if latest := time.UnixMilli(thread.Latest().AtMilli); latest.After(s.LastActive) {
				s.LastActive = latest
			}
		}
	}
}
