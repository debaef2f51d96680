package fleet

// Meter is what the gate saw one process spend on the threads of one session. It includes what
// leaves no line in a transcript, such as web searches, titles and whole runs that save nothing.
// A Meter never changes: a later reading is a new one with the same ID.
type Meter struct {
	ID        string    `json:"id"`
	Revision  uint64    `json:"revision"`
	SessionID string    `json:"session"`
	Root      string    `json:"root"`
	Cwd       string    `json:"cwd"`
	Writer    ProcessID `json:"writer,omitzero"`
	Closed    bool      `json:"closed,omitempty"` // it gets no more readings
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
