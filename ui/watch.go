package ui

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"fleettop/fleet"
	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/kit"
	"fleettop/ui/sweeps"
)

// retryAfter spaces out the tries at a fleet that does not answer.
const retryAfter = time.Second

// watch takes the next snapshot, and then waits again. No failure ends that.
func (m *Model) watch() tea.Cmd {
	ctx := m.tasks.Context()
	last := m.snapshot
	wait := func(ctx context.Context) (*fleet.Snapshot, error) { return fleet.Next(ctx, m.source, last) }
	return kit.Call(ctx, wait, func(next *fleet.Snapshot, err error) tea.Cmd {
		m.watchFault = err
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return tea.Tick(retryAfter, func(time.Time) tea.Msg { return kit.Reply(m.watch) })
		}
		m.snapshot = next
		m.noticePilots(last)
		m.checkStops()
		return tea.Batch(m.watch(), m.notify())
	})
}

// noticePilots opens the review of a pilot that has just ended, if its sweep is what the user is looking at.
func (m *Model) noticePilots(before *fleet.Snapshot) {
	for _, sweep := range m.snapshot.Sweeps {
		ref := sweep.Ref()
		wasLive := func(old *fleet.Sweep) bool { return old.Ref() == ref && old.Live() }
		if !sweep.Piloted || sweep.Live() || !slices.ContainsFunc(before.Sweeps, wasLive) {
			continue
		}
		_, typing := m.typist()
		_, waiting := m.tasks.Pending()
		busy := typing || waiting || len(m.dialogs) > 0 || m.details != nil
		watched := m.selected().Ref() == ref || m.view == m.sweeps && m.sweeps.Shows(ref)
		switch {
		case watched && m.reviewing():
		case watched && !busy:
			m.show(m.sweeps)
			m.sweeps.OpenReview(ref)
		default:
			const format = "The pilot of %s has ended. %s in the Sweeps view opens its review."
			m.mention(fmt.Sprintf(format, sweep.Name, m.keys.Label(sweeps.KeyReview)))
		}
	}
}

// notify shows the notices that are new, and sends them to the terminal with its bell.
func (m *Model) notify() tea.Cmd {
	const longest = 200
	var sequences string
	latest := time.Time{}
	for _, n := range m.snapshot.Control.Notices {
		if n.At.After(m.notified) {
			latest = n.At
			sequence := ansi.Notify("fleettop: " + ansi.Truncate(safetext.Line(n.Text), longest, "…"))
			if m.opts.Tmux != nil {
				sequence = ansi.TmuxPassthrough(sequence)
			}
			sequences += sequence
			if m.message.Style != theme.Danger && m.message.progress == "" {
				m.mention(n.Text)
			}
		}
	}
	if latest.IsZero() {
		return nil
	}
	m.notified = latest
	if m.opts.Quiet {
		return nil
	}
	return tea.Raw(sequences + "\a")
}
