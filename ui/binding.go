package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/theme"
	"fleettop/ui/draw"
)

// binding is one key's whole story: what it does, how it is described and why it may not.
type binding struct {
	keys string // Bubble Tea's names, between spaces
	help string
	hint string // its word in the footer; empty to stay out of it
	acts bool   // it changes something, so --read-only hides it
	why  string // why it cannot act now; empty if it can
	run  func() tea.Cmd
}

// do makes the run of a binding that starts no slow work.
func do(change func()) func() tea.Cmd {
	return func() tea.Cmd {
		change()
		return nil
	}
}

// unless is the why of a binding that needs one thing.
func unless(possible bool, why string) string {
	if possible {
		return ""
	}
	return why
}

func (b binding) matches(key string) bool { return slices.Contains(strings.Fields(b.keys), key) }

func (b binding) label() string {
	keys := strings.Fields(b.keys)
	arrows := map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}
	for i, key := range keys {
		if arrow, isArrow := arrows[key]; isArrow {
			keys[i] = arrow
		}
	}
	return strings.Join(keys, " ")
}

// mover is anything that the movement keys move.
type mover interface {
	Move(by int)
	Page() int
}

const toTheEnd = 1 << 30

func moveBindings(target mover) []binding {
	return []binding{
		{keys: "up k", help: "Move up", run: do(func() { target.Move(-1) })},
		{keys: "down j", help: "Move down", run: do(func() { target.Move(1) })},
		{keys: "pgup ctrl+u", help: "Page up", run: do(func() { target.Move(-target.Page()) })},
		{keys: "pgdown ctrl+d", help: "Page down", run: do(func() { target.Move(target.Page()) })},
		{keys: "g home", help: "Go to the top", run: do(func() { target.Move(-toTheEnd) })},
		{keys: "G end", help: "Go to the bottom", run: do(func() { target.Move(toTheEnd) })},
	}
}

// hints lists the keys that can act now, as far as they fit. The last one always shows.
func hints(bindings []binding, width int) draw.Line {
	var parts []draw.Line
	seen := map[string]bool{}
	for _, b := range bindings {
		key, _, _ := strings.Cut(b.label(), " ")
		if b.hint != "" && b.why == "" && !seen[key] {
			parts = append(parts, keyHint(key, b.hint))
		}
		seen[key] = true
	}
	if len(parts) == 0 {
		return nil
	}
	last := parts[len(parts)-1]
	return draw.Join("  ", draw.JoinWithin(width-last.Width()-2, "  ", parts[:len(parts)-1]...), last)
}

func keyHint(key, hint string) draw.Line {
	return draw.Text(theme.Accent|theme.Bold, key).Add(theme.Muted, " "+hint)
}
