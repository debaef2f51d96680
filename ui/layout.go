package ui

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

const (
	leastWidth, leastHeight = 40, 12
	sideBySideWidth         = 140 // from here the details sit beside the tree
)

// draw lays out the whole screen: tabs, alerts, view, dialog, message and footer.
func (m *Model) draw() string {
	s := kit.Scene{Snapshot: m.snapshot, Clock: &m.clock, Theme: m.theme, Keys: m.keys}.Sized(m.width, m.height)
	if s.Width < leastWidth || s.Height < leastHeight {
		text := fmt.Sprintf("The terminal is too small: fleettop needs %d×%d, and likes 80×24.",
			leastWidth, leastHeight)
		return s.Rows(draw.Wrap(theme.Warn, text, s.Width)...)
	}
	tabs := s.Rows(m.drawTabs(s))
	footer := s.Rows(m.drawFooter(s)...)
	middle := s.Below(tabs).Below(footer)
	alerts := middle.Rows(m.drawAlerts(s)...)
	m.bodyTop = kit.HeightOf(tabs) + kit.HeightOf(alerts)
	room := middle.Below(alerts)
	body := room.Fit(m.drawBody(room))
	if len(m.dialogs) > 0 {
		return kit.Stack(tabs, m.drawDialogOver(middle, kit.Stack(alerts, body)), footer)
	}
	return kit.Stack(tabs, alerts, body, footer)
}

func (m *Model) drawBody(s kit.Scene) string {
	left := s.Sized(m.treeWidth(), s.Height)
	switch {
	case m.details == nil:
		return m.view.Draw(s)
	case left.Width == 0:
		return m.details.Draw(s)
	}
	return kit.Beside(m.tree.DrawBeside(left), m.details.Draw(s.Sized(s.Width-left.Width, s.Height)))
}

// treeWidth is the room that the tree keeps beside the details.
func (m *Model) treeWidth() int {
	if m.width < sideBySideWidth || m.view != m.tree {
		return 0
	}
	return m.width / 2
}

// drawDialogOver puts the top dialog in the middle of a block, which it fades.
func (m *Model) drawDialogOver(s kit.Scene, behind string) string {
	const sideGaps = 2
	dialog := m.dialogs[len(m.dialogs)-1]
	frame := dialog.Frame()
	room := s.Sized(min(frame.Width+kit.BoxMargin, s.Width-sideGaps), s.Height)
	box := kit.Box{Style: frame.Style, Title: draw.Text(frame.Style|theme.Bold, frame.Title)}
	content := dialog.Draw(room.Inside()) // first, since its keys can depend on what it has shown
	box.Foot = s.Hints(m.bindings(), room.Inside().Width-1)
	front := box.Around(room, content)
	front = " " + strings.ReplaceAll(front, "\n", " \n ") + " "

	faded := lipgloss.NewLayer(s.Theme.Faded(behind))
	over := lipgloss.NewLayer(front).Z(1)
	over.X((s.Width - over.Width()) / 2).Y(max(0, s.Height-over.Height()) / 2)
	return s.Fit(lipgloss.NewCompositor(faded, over).Render())
}

func (m *Model) drawFooter(s kit.Scene) []draw.Line {
	var keys draw.Line
	if label, _ := m.tasks.Pending(); label != "" {
		keys = draw.Text(theme.Info, label+"…  ").Then(kit.Hint("esc", "cancel"))
	} else if len(m.dialogs) == 0 {
		keys = s.Hints(m.bindings(), s.Width-2)
	}
	return append(m.message.draw(s), draw.Space(1).Then(keys))
}
