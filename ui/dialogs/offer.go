package dialogs

import (
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Offer says why a key did nothing, and lists the keys that may do what was meant.
func Offer(title, why string, keys []kit.Binding) kit.Dialog {
	content := func(s kit.Scene) string {
		lines := append(draw.Wrap(theme.Bold, why, s.Width), nil)
		for _, key := range keys {
			label := draw.Text(theme.Accent|theme.Bold, s.Keys.Label(key.Key)+"  ")
			lines = append(lines, draw.Hang(label, draw.Wrap(theme.Text, key.Help, s.Width-label.Width()))...)
		}
		return s.Rows(lines...)
	}
	return &kit.TextDialog{Title: title, Style: theme.Warn, Width: kit.DialogWidth, Keys: keys, Content: content}
}
