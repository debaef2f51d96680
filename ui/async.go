package ui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"fleettop/theme"
)

// reply carries the end of some slow work back to the goroutine that owns the Model.
type reply func() tea.Cmd

// call does work off the drawing path, and then hands its result to done on it.
func call[T any](work func() (T, error), done func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		value, err := work()
		return reply(func() tea.Cmd { return done(value, err) })
	}
}

// orComplain makes the done of a call whose error only needs to be shown.
func orComplain[T any](m *Model, done func(T) tea.Cmd) func(T, error) tea.Cmd {
	return func(value T, err error) tea.Cmd {
		if err != nil {
			m.complain(err.Error())
			return nil
		}
		return done(value)
	}
}

// pending is slow work that decides what the next key means, such as finding what to confirm.
type pending struct {
	label      string
	cancel     context.CancelFunc
	typedAhead []tea.Msg
}

// await is call for pending work. Keys wait for it, so that a quick x y loses nothing, and are
// dropped if it fails; esc abandons it.
func await[T any](m *Model, label string, work func(context.Context) (T, error), done func(T, error) tea.Cmd) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	p := &pending{label: label, cancel: cancel}
	m.pending = p
	return call(func() (T, error) { return work(ctx) }, func(value T, err error) tea.Cmd {
		cancel()
		if m.pending != p {
			return nil
		}
		cmds := []tea.Cmd{done(value, err)}
		if m.pending == p {
			m.pending = nil
		}
		if err == nil {
			for _, msg := range p.typedAhead {
				cmds = append(cmds, m.input(msg), m.view.sync(m))
			}
		}
		return tea.Batch(cmds...)
	})
}

// commit is call for work that changes something. A quit waits for it, so that x y q still kills,
// and is called off if it fails, so that the failure is seen.
func commit[T any](m *Model, label string, work func() (T, error), done func(T, error) tea.Cmd) tea.Cmd {
	m.message = message{style: theme.Muted, text: label + "…"}
	m.committing++
	return call(work, func(value T, err error) tea.Cmd {
		m.committing--
		m.quitting = m.quitting && err == nil
		if m.quitting && m.committing == 0 {
			return tea.Quit
		}
		return done(value, err)
	})
}

// quit ends the UI once its actions are done or, asked a second time, at once.
func (m *Model) quit() tea.Cmd {
	if m.committing == 0 || m.quitting {
		return tea.Quit
	}
	m.quitting = true
	m.explain("Quitting as soon as the action is done; quit again to leave now.")
	return nil
}
