package dialogs

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Salvage shows the digest of a subtree, and hands it, or a command that gives it to a new session, to send.
func Salvage(h kit.Host, node fleet.Node, send func(text string) tea.Cmd) tea.Cmd {
	read := func(ctx context.Context) (string, error) { return h.Source().Salvage(ctx, node.Ref()) }
	handOver := "fleettop salvage " + safetext.ShellWord(node.Ref().String()) + " | claude 'Finish this work.'"
	return kit.Await(h, "Reading", read, kit.OrSayThenOpen(h, func(digest string) kit.Dialog {
		var block string
		var width int
		return &kit.TextDialog{
			Title: "Salvage", Style: theme.Accent, Width: 120,
			Keys: []kit.Binding{
				kit.Fixed("c").Runs(func() tea.Cmd { return send(digest) }).As("copy"),
				kit.Fixed("n").Runs(func() tea.Cmd { return send(handOver) }).As("copy a command for a new session"),
			},
			Content: func(s kit.Scene) string {
				if width != s.Width {
					width = s.Width
					block = s.Rows(draw.Reply(digest, width)...)
				}
				return block
			},
		}
	}))
}
