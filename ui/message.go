package ui

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"fleettop/fleet"
	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// message is the answer to the last key. It stays above the footer until the next.
type message struct {
	style    theme.Style
	text     string
	progress string    // of the stops that it announced
	until    time.Time // when it goes by itself; zero for never
}

func (m *Model) say(text string)      { m.message = message{style: theme.Good, text: text} }
func (m *Model) explain(text string)  { m.message = message{style: theme.Warn, text: text} }
func (m *Model) complain(text string) { m.message = message{style: theme.Danger, text: text} }

// mention shows a message that time will make untrue, and so takes it down after a while.
func (m *Model) mention(style theme.Style, text string) {
	m.message = message{style: style, text: text, until: m.clock.now.Add(15 * time.Second)}
}

// capitalized starts each line of one of the engine's messages as a sentence.
func capitalized(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" && line[0] >= 'a' && line[0] <= 'z' {
			lines[i] = strings.ToUpper(line[:1]) + line[1:]
		}
	}
	return strings.Join(lines, "\n")
}

func (msg message) draw(s scene) []draw.Line {
	const mostLines = 5
	if !msg.until.IsZero() {
		if !s.clock.now.Before(msg.until) {
			return nil
		}
		s.clock.redrawIn(msg.until.Sub(s.clock.now))
	}
	lines := draw.Head(draw.Wrap(msg.style, msg.text, s.width-2), mostLines, s.width-2)
	return draw.Hang(draw.Space(1), append(lines, draw.Wrap(theme.Bold, msg.progress, s.width-2)...))
}

// followStops counts the stops that snapshots have shown, so that none is claimed unseen.
func (m *Model) followStops() {
	if len(m.stopping) == 0 {
		return
	}
	left, listed := 0, 0
	for node := range m.snapshot.Nodes() {
		if node.Agent != nil && node.Agent.Status == fleet.Stopping {
			m.stopping[node.ID()] = true // born under the mark since
		}
		if !m.stopping[node.ID()] {
			continue
		}
		listed++
		if !node.Stopped() {
			left++
		}
	}
	total := len(m.stopping)
	if m.snapshot.Loading { // those that are not listed may only be unread
		left += total - listed
	}
	switch {
	case left > 0 && m.message.progress != "":
		m.message.progress = fmt.Sprintf("%d of %d stopped.", total-left, total)
	case left == 0 && total == 1:
		m.say("Stopped.")
	case left == 0:
		m.say(fmt.Sprintf("All %d stopped.", total))
	}
	if left == 0 {
		m.stopping = nil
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
			if m.message.style != theme.Danger && m.message.progress == "" {
				m.mention(theme.Warn, capitalized(n.Text))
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
