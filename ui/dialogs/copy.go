package dialogs

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Copy offers a node's id and the commands that open its session, and hands the chosen text to send.
func Copy(h kit.Host, node fleet.Node, send func(text string) tea.Cmd) tea.Cmd {
	read := func(ctx context.Context) (fleet.Details, error) {
		if node.Thread() == nil {
			return fleet.Details{}, nil
		}
		return h.Source().Details(ctx, node.Ref())
	}
	return kit.Await(h, "", read, kit.OrSayThenOpen(h, func(details fleet.Details) kit.Dialog {
		return copyDialog(send, []copyOption{
			{"i", "id", node.Ref().String()},
			{"r", "resume", details.Commands.Resume},
			{"f", "fork", details.Commands.Fork},
		})
	}))
}

type copyOption struct{ key, name, text string }

// copyDialog shows each text in full, since not every terminal lets a program set the clipboard.
func copyDialog(send func(text string) tea.Cmd, options []copyOption) kit.Dialog {
	const labelWidth = 10
	options = slices.DeleteFunc(options, func(option copyOption) bool { return option.text == "" })
	d := &kit.TextDialog{Title: "Copy", Style: theme.Accent, Width: kit.DialogWidth + 36}
	for _, option := range options {
		choose := func() tea.Cmd { return send(safetext.Line(option.text)) }
		d.Keys = append(d.Keys, kit.Fixed(option.key).Runs(choose).As(option.name))
	}
	d.Content = func(s kit.Scene) string {
		var lines []draw.Line
		for _, option := range options {
			label := kit.Hint(option.key, option.name).Fit(labelWidth)
			lines = append(lines, draw.Hang(label, draw.Wrap(theme.Text, option.text, s.Width-labelWidth))...)
		}
		return s.Rows(lines...)
	}
	return d
}
