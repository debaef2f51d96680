package kit

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"fleettop/theme"
)

// Reply carries the end of some slow work back to the goroutine that owns the UI.
type Reply func() tea.Cmd

// Tasks is the slow work that the UI has under way.
type Tasks struct {
	ctx        context.Context
	replay     func(tea.Msg) tea.Cmd
	pending    *pending
	committing int
	quitting   bool
}

// pending is slow work that decides what the next key means, such as finding what to confirm.
type pending struct {
	label      string
	cancel     context.CancelFunc
	typedAhead []tea.Msg
}

// NewTasks returns the tasks of a UI whose work ends with ctx. replay takes a key that had to wait.
func NewTasks(ctx context.Context, replay func(tea.Msg) tea.Cmd) *Tasks {
	return &Tasks{ctx: ctx, replay: replay}
}

// Context ends with the UI.
func (t *Tasks) Context() context.Context { return t.ctx }

// Pending reports whether keys are waiting for some work, and what that is called.
func (t *Tasks) Pending() (label string, waiting bool) {
	if t.pending == nil {
		return "", false
	}
	return t.pending.label, true
}

// Queue keeps a key until the pending work is done.
func (t *Tasks) Queue(msg tea.Msg) { t.pending.typedAhead = append(t.pending.typedAhead, msg) }

// DropQueued forgets those keys, where they were pressed without seeing what the work has found.
func (t *Tasks) DropQueued() { t.pending.typedAhead = nil }

// Abandon gives the pending work up.
func (t *Tasks) Abandon() {
	t.pending.cancel()
	t.pending = nil
}

// Quit reports whether the UI can end now: once its actions are done or, asked a second time, at once.
func (t *Tasks) Quit() (now bool) {
	now = t.committing == 0 || t.quitting
	t.quitting = true
	return now
}

// Work is something slow.
type Work[T any] func(ctx context.Context) (T, error)

// Call does work off the drawing path, and then hands its result to done on it.
func Call[T any](ctx context.Context, work Work[T], done func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		value, err := work(ctx)
		return Reply(func() tea.Cmd { return done(value, err) })
	}
}

// Await is Call for pending work. Keys wait for it, so that a quick x y loses nothing, and are
// dropped if it fails; esc abandons it.
func Await[T any](h Host, label string, work Work[T], done func(T, error) tea.Cmd) tea.Cmd {
	t := h.Tasks()
	ctx, cancel := context.WithCancel(t.ctx)
	own := &pending{label: label, cancel: cancel}
	t.pending = own
	return Call(ctx, work, func(value T, err error) tea.Cmd {
		cancel()
		if t.pending != own {
			return nil
		}
		cmds := []tea.Cmd{done(value, err)}
		if t.pending == own {
			t.pending = nil
		}
		if err == nil {
			for _, msg := range own.typedAhead {
				cmds = append(cmds, t.replay(msg))
			}
		}
		return tea.Batch(cmds...)
	})
}

// Commit is Call for work that changes something. A quit waits for it, so that x y q still kills,
// and is called off if it fails, so that the failure is seen.
func Commit[T any](h Host, label string, work Work[T], done func(T, error) tea.Cmd) tea.Cmd {
	t := h.Tasks()
	h.Say(Message{Style: theme.Muted, Text: label + "…"})
	t.committing++
	return Call(t.ctx, work, func(value T, err error) tea.Cmd {
		t.committing--
		t.quitting = t.quitting && err == nil
		if t.quitting && t.committing == 0 {
			return tea.Quit
		}
		return done(value, err)
	})
}

// OrSay makes the done of some work whose error only needs to be shown.
func OrSay[T any](h Host, done func(T) tea.Cmd) func(T, error) tea.Cmd {
	return func(value T, err error) tea.Cmd {
		if err != nil {
			h.Say(Fault(err.Error()))
			return nil
		}
		return done(value)
	}
}

// OrSayThenOpen is OrSay for work that ends in a dialog.
func OrSayThenOpen[T any](h Host, dialogFor func(T) Dialog) func(T, error) tea.Cmd {
	return OrSay(h, func(value T) tea.Cmd {
		h.Open(dialogFor(value))
		return nil
	})
}
