package ui

import (
	"strconv"

	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// drawTabs is the top line.
func (m *Model) drawTabs(s kit.Scene) draw.Line {
	left := m.brand()
	for _, tab := range m.tabs() {
		left = left.Then(m.tabLabel(tab))
	}
	return draw.Spread(left, m.summary.draw(s.Sized(s.Width-left.Width()-2, 1)), s.Width-1)
}

func (m *Model) brand() draw.Line {
	brand := draw.Text(theme.Accent|theme.Bold, " fleettop ")
	if m.opts.Demo {
		brand = brand.Add(theme.Warn|theme.Reverse|theme.Bold, " DEMO ").Add(theme.Text, " ")
	}
	if m.opts.ReadOnly {
		brand = brand.Add(theme.Info, "read-only ")
	}
	return brand
}

func (m *Model) tabLabel(t tab) draw.Line {
	const withKeysFrom = 120
	label := draw.Text(theme.Muted, " "+t.name+" ")
	if m.width >= withKeysFrom {
		label = draw.Text(theme.Accent, " "+m.keys.Label(t.key)).Then(label)
	}
	if needs := m.summary.needs; t.View == m.inbox && len(needs) > 0 {
		label = label.Add(describe.NeedStyle(needs[0].Kind)|theme.Bold, strconv.Itoa(len(needs))+" ")
	}
	if t.View == m.view {
		return label.In(theme.Bold | theme.Selected)
	}
	return label
}

func (m *Model) clickTab(x int) {
	x -= m.brand().Width()
	for _, tab := range m.tabs() {
		width := m.tabLabel(tab).Width()
		if x >= 0 && x < width {
			m.show(tab.View)
		}
		x -= width
	}
}
