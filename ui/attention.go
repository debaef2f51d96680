package ui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/kit"
)

// An agent's prompt waits for fleettop, out of Claude Code's sight, only while the user looks at fleettop.
// How long a key is taken to show that depends on whether we would learn that they had turned away.
const (
	looksWithFocusEvents = 5 * time.Minute
	looksInTmux          = time.Minute
	looksOtherwise       = 20 * time.Second
	tellEvery            = 2 * time.Second
	awayAfter            = 10 * time.Minute
)

// attention is what is known of whether the user is there.
type attention struct {
	focusEvents bool
	lastInput   time.Time
	wanted      time.Duration // for which the fleet is yet to be told that they look; below zero for no more
	toldAt      time.Time     // zero while they are away
	telling     bool
	checking    bool
	recapDue    bool
}

// noteInput takes a key, a click or the focus as a sign that the user is looking.
func (m *Model) noteInput() {
	a := &m.attention
	if now := m.clock.Now; !a.lastInput.IsZero() && now.Sub(a.lastInput) >= awayAfter {
		m.inbox.AwaySince = a.lastInput
		a.recapDue = true
	}
	a.lastInput = m.clock.Now
	switch {
	case m.clock.Now.Sub(a.toldAt) < tellEvery && a.wanted == 0:
	case a.focusEvents:
		a.wanted = looksWithFocusEvents
	case m.opts.Tmux != nil:
		a.wanted = looksInTmux
	default:
		a.wanted = looksOtherwise
	}
}

func (m *Model) noteTurnedAway() { m.attention.wanted = -1 }

// syncAttention tells the fleet, one call at a time, so that the last word stands.
func (m *Model) syncAttention() tea.Cmd {
	a := &m.attention
	if m.snapshot.Revision == 0 {
		return nil // the last visit is read before this one is recorded
	}
	if m.inbox.AwaySince.IsZero() {
		m.inbox.AwaySince = fleet.AwaySince(m.snapshot.Control.LastVisit, m.clock.Now)
		a.recapDue = !m.snapshot.Control.LastVisit.IsZero() && m.clock.Now.Sub(m.inbox.AwaySince) >= awayAfter
	}
	m.mentionRecap()
	if a.wanted == 0 || a.telling || m.opts.ReadOnly {
		return m.checkPane()
	}
	longer := max(0, a.wanted)
	a.wanted = 0
	a.telling = true
	a.toldAt = time.Time{}
	if longer > 0 {
		a.toldAt = m.clock.Now
	}
	tell := func(ctx context.Context) (struct{}, error) { return struct{}{}, m.source.Attend(ctx, longer) }
	return kit.Call(m.tasks.Context(), tell, func(struct{}, error) tea.Cmd {
		a.telling = false // if it failed, Claude Code shows its prompts as it would without fleettop
		return nil
	})
}

// checkPane asks tmux, which sends no focus events unless it is set to, for as long as a prompt is held back.
func (m *Model) checkPane() tea.Cmd {
	const every = 300 * time.Millisecond
	a := &m.attention
	if m.opts.Tmux == nil || a.checking || a.toldAt.IsZero() || !m.summary.hidesPrompt {
		return nil
	}
	a.checking = true
	return kit.Call(m.tasks.Context(), m.opts.Tmux.Showing, func(showing bool, _ error) tea.Cmd {
		if !showing {
			m.noteTurnedAway()
		}
		return tea.Tick(every, func(time.Time) tea.Msg {
			return kit.Reply(func() tea.Cmd {
				a.checking = false
				return nil
			})
		})
	})
}

// suspend lets go of the prompts first, since a stopped program cannot.
func (m *Model) suspend() tea.Cmd {
	m.attention.toldAt = time.Time{}
	return func() tea.Msg {
		_ = m.source.Attend(m.tasks.Context(), 0) // it lapses by itself too
		return tea.Suspend()
	}
}

func (m *Model) mentionRecap() {
	if !m.attention.recapDue || m.snapshot.Loading {
		return
	}
	m.attention.recapDue = false
	recap := m.snapshot.Recap(m.inbox.AwaySince)
	if len(recap.Events) == 0 || m.message.Text != "" || m.view == m.inbox {
		return
	}
	style := theme.Info
	if slices.ContainsFunc(recap.Events, func(e fleet.Event) bool { return e.Kind != fleet.EventFinished }) {
		style = theme.Warn
	}
	text := "While you were away: " + humanize.Recap(recap) + ". " + m.keys.Label(kit.KeyShowInbox) + " shows it."
	m.say(kit.Message{Style: style, Text: text})
}

// noteRead marks the finished turn that the user's last key has put before them.
func (m *Model) noteRead() tea.Cmd {
	switch {
	case m.opts.ReadOnly:
	case m.details != nil:
		return m.inbox.NoteRead(host{m}, m.details.Selected())
	case m.view == m.inbox:
		return m.inbox.NoteRead(host{m}, fleet.Node{})
	}
	return nil
}
