package kit

import (
	"cmp"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"fleettop/theme"
	"fleettop/ui/draw"
)

// Key is a command as the help and the config know it.
type Key struct {
	Name    string // under [keys]; empty for one that cannot be changed
	Default string // Bubble Tea's names of its keys, between spaces
	Help    string
	Acts    bool // it changes something, so --read-only hides it
	Wheel   int  // -1 or 1 if the mouse wheel does it too, up or down
}

// Binding is what a key does now.
type Binding struct {
	Key
	Hint string // its word in the footer; empty to stay out of it
	Why  string // why it cannot act now; empty if it can
	Run  func() tea.Cmd
}

// Fixed is a key of a dialog that stands in its own footer, and cannot be changed.
func Fixed(keys string) Key { return Key{Default: keys} }

// Runs binds the key to something that may start slow work.
func (k Key) Runs(run func() tea.Cmd) Binding { return Binding{Key: k, Run: run} }

// Does binds the key to a change that is done at once.
func (k Key) Does(change func()) Binding {
	return k.Runs(func() tea.Cmd {
		change()
		return nil
	})
}

// As gives the binding its word in the footer.
func (b Binding) As(hint string) Binding {
	b.Hint = hint
	return b
}

// Unless keeps the binding from acting if there is a reason. The first that it is given stands.
func (b Binding) Unless(why string) Binding {
	b.Why = cmp.Or(b.Why, why)
	return b
}

// Needs is Unless for a condition.
func (b Binding) Needs(holds bool, why string) Binding { return b.Unless(If(!holds, why)) }

// Hints lists the keys that can act now, as far as they fit. The last one always shows.
func (s Scene) Hints(bindings []Binding, width int) draw.Line {
	const gap = "  "
	var hints []key.Binding
	seen := map[string]bool{}
	for _, b := range bindings {
		label := s.Keys.Label(b.Key)
		if b.Hint != "" && b.Why == "" && label != "" && !seen[label] {
			hints = append(hints, key.NewBinding(key.WithKeys(label), key.WithHelp(label, b.Hint)))
		}
		seen[label] = true
	}
	if len(hints) == 0 {
		return nil
	}
	widthOf := func(hint key.Binding) int { return ansi.StringWidth(hint.Help().Key + " " + hint.Help().Desc) }
	last := len(hints) - 1
	room := width - widthOf(hints[last])
	for i := range hints[:last] {
		if needed := widthOf(hints[i]) + len(gap); needed <= room {
			room -= needed
		} else {
			hints[i].SetEnabled(false)
		}
	}
	view := s.Help()
	view.ShortSeparator = gap
	return draw.Painted(view.ShortHelpView(hints))
}

// Help draws lists of keys in the theme.
func (s Scene) Help() help.Model {
	keys := s.Theme.Style(theme.Accent | theme.Bold)
	return help.Model{Styles: help.Styles{ShortKey: keys, ShortDesc: s.Theme.Style(theme.Muted), FullKey: keys}}
}

// Hint is one key with its word.
func Hint(label, word string) draw.Line {
	return draw.Text(theme.Accent|theme.Bold, label).Add(theme.Muted, " "+word)
}
