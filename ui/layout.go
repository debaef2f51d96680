package ui

import (
	"fmt"

	"fleettop/theme"
	"fleettop/ui/draw"
)

const (
	leastWidth, leastHeight = 40, 12
	sideBySideWidth         = 140 // from here the details sit beside the tree
)

// draw lays out the whole screen: header, view, dialog, message and footer.
func (m *Model) draw() []draw.Line {
	if m.width < leastWidth || m.height < leastHeight {
		return draw.Wrap(theme.Warn, fmt.Sprintf("The terminal is too small: fleettop needs %d×%d, and likes 80×24.", leastWidth, leastHeight), m.width)
	}
	s := scene{snapshot: m.snapshot, clock: &m.clock, width: m.width}
	header, footer := m.drawHeader(s), m.drawFooter(s)
	m.bodyTop = len(header)
	s.height = m.height - len(header) - len(footer)
	lines := append(draw.Fill(header, s.width, len(header)), draw.Fill(m.drawBody(s), s.width, s.height)...)
	if len(m.dialogs) > 0 {
		for y := 1; y < len(lines); y++ {
			lines[y] = lines[y].In(theme.Border)
		}
		draw.Over(lines[1:], m.drawDialog(s.sized(s.width, len(lines)-1)))
	}
	return append(lines, footer...)
}

func (m *Model) drawBody(s scene) []draw.Line {
	left := m.treeWidth()
	switch {
	case m.details == nil:
		return m.view.draw(s)
	case left == 0:
		return m.details.draw(s)
	}
	rows := draw.Fill(m.fleet.drawBeside(s.sized(left, s.height)), left, s.height)
	return draw.Beside(rows, draw.Fill(m.details.draw(s.sized(s.width-left, s.height)), s.width-left, s.height))
}

// treeWidth is the room that the tree keeps beside the details.
func (m *Model) treeWidth() int {
	if m.width < sideBySideWidth || m.view != m.fleet {
		return 0
	}
	return m.width / 2
}

func (m *Model) drawFooter(s scene) []draw.Line {
	lines := m.message.draw(s)
	var keys draw.Line
	switch {
	case m.pending != nil && m.pending.label != "":
		keys = draw.Text(theme.Info, m.pending.label+"…  ").Then(keyHint("esc", "cancel"))
	case len(m.dialogs) == 0:
		keys = hints(m.bindings(), s.width-2)
	}
	return append(lines, draw.Space(1).Then(keys).Clip(s.width))
}

// notice fills a view that has nothing to list with a title and what to do about it.
func notice(s scene, title string, paragraphs ...string) []draw.Line {
	width := min(s.width-4, 72)
	lines := draw.Wrap(theme.Bold, title, width)
	for _, paragraph := range paragraphs {
		lines = append(append(lines, nil), draw.Wrap(theme.Muted, paragraph, width)...)
	}
	return draw.Center(lines, s.width, s.height)
}

// facts builds lines of labelled values, with the values lined up.
type facts struct {
	lines        []draw.Line
	width, label int
}

func (f *facts) room() int { return f.width - f.label }

func (f *facts) block(label string, lines []draw.Line) {
	f.lines = append(f.lines, draw.Hang(draw.Text(theme.Muted, label).Fit(f.label), lines)...)
}

// line adds a value, unless it is empty.
func (f *facts) line(label string, value draw.Line) {
	if len(value) > 0 {
		f.block(label, []draw.Line{value.Clip(f.room())})
	}
}

// text adds a wrapped value, unless it is empty.
func (f *facts) text(label string, style theme.Style, value string) {
	f.block(label, draw.Wrap(style, value, f.room()))
}

func (f *facts) heading(title string) {
	if len(f.lines) > 0 {
		f.lines = append(f.lines, nil)
	}
	f.lines = append(f.lines, draw.Rule(draw.Text(theme.Bold, title), f.width))
}
