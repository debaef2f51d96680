package dialogs

import (
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"

	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Help lists keys. In two columns, the first four groups are on the left.
func Help(groups []kit.KeyGroup) kit.Dialog {
	d := &kit.TextDialog{Title: "Keys", Style: theme.Accent, Width: 170}
	d.Keys = []kit.Binding{kit.KeyHelp.Does(func() {})}
	var drawn string
	var drawnFor kit.Scene
	d.Content = func(s kit.Scene) string {
		if s.Width != drawnFor.Width || s.Theme != drawnFor.Theme {
			drawn = helpColumns(s, groups)
			drawnFor = s
		}
		return drawn
	}
	return d
}

func helpColumns(s kit.Scene, groups []kit.KeyGroup) string {
	const twoColumnsFrom, onTheLeft = 130, 4
	if s.Width < twoColumnsFrom {
		return helpColumn(s, groups)
	}
	half := s.Sized(s.Width/2-2, s.Height)
	gap := strings.Repeat(" ", s.Width-2*half.Width)
	return kit.Beside(helpColumn(half, groups[:onTheLeft]), gap, helpColumn(half, groups[onTheLeft:]))
}

func helpColumn(s kit.Scene, groups []kit.KeyGroup) string {
	const labelWidth = 14
	var blocks []string
	for _, group := range groups {
		var keys []key.Binding
		for _, k := range group.Keys {
			label := strings.Join(s.Keys.Labels(k), " ")
			label = lipgloss.NewStyle().Width(labelWidth).Render(label)
			text := lipgloss.Wrap(k.Help, s.Width-labelWidth-1, "")
			height := max(lipgloss.Height(label), lipgloss.Height(text)) // so that the two columns stay level
			binding := s.Keys.Of(k)
			binding.SetHelp(lipgloss.PlaceVertical(height, lipgloss.Top, label),
				lipgloss.PlaceVertical(height, lipgloss.Top, text))
			keys = append(keys, binding)
		}
		heading := s.Rows(draw.Rule(draw.Text(theme.Bold, group.Title), s.Width))
		blocks = append(blocks, s.Rows(nil), heading, s.Help().FullHelpView([][]key.Binding{keys}))
	}
	return lipgloss.JoinVertical(lipgloss.Left, blocks[1:]...)
}
