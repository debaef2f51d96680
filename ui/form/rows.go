package form

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

var (
	keyReview   = kit.Key{Name: "review-form", Default: "enter", Help: "Show the plan, which y then starts"}
	keyNext     = kit.Key{Name: "next-field", Default: "tab", Help: "Next field"}
	keyPrevious = kit.Key{Name: "previous-field", Default: "shift+tab", Help: "Previous field"}
	keyDown     = kit.Key{Default: "down", Wheel: 1, Help: "Next line or field"}
	keyUp       = kit.Key{Default: "up", Wheel: -1, Help: "Previous line or field"}
	keyBreak    = kit.Key{Name: "break-line", Default: "ctrl+j alt+enter", Help: "Break the line in a prompt"}
)

// Row is one setting of a form: text to edit or, if it has Options, one of them.
type Row struct {
	Label, Help, Example string
	Options              []string
	Main                 bool // its label stands out
	Multiline            bool
	Fresh                bool // it holds a default, which typing replaces
	Value                kit.Editor
}

// Rows is the part of a form that is filled in. The row under the cursor opens into an editor.
type Rows struct {
	All     []*Row
	Review  func(h kit.Host) tea.Cmd
	Changed func(h kit.Host) tea.Cmd
	list    draw.List
}

// Current is the row under the cursor.
func (r *Rows) Current() *Row { return r.All[r.list.Cursor] }

// Select puts the cursor on the row with a label, if there is one.
func (r *Rows) Select(label string) {
	if at := slices.IndexFunc(r.All, func(row *Row) bool { return row.Label == label }); at >= 0 {
		r.list.Cursor = at
	}
}

// Typing is part of kit.Typist.
func (r *Rows) Typing() bool { return r.Current().Options == nil }

// Type is part of kit.Typist.
func (r *Rows) Type(h kit.Host, msg tea.Msg) tea.Cmd {
	row := r.Current()
	before := row.Value.Value()
	if !row.Value.Update(msg) {
		return nil
	}
	if typed, appended := strings.CutPrefix(row.Value.Value(), before); row.Fresh && appended {
		row.Value.Set(typed)
	}
	row.Fresh = false
	return r.Changed(h)
}

// Bindings lists the keys that fill the rows in.
func (r *Rows) Bindings(h kit.Host) []kit.Binding {
	row := r.Current()
	breakLine := func() tea.Cmd { return r.Type(h, tea.KeyPressMsg{Code: tea.KeyEnter}) }
	return []kit.Binding{
		keyReview.Runs(func() tea.Cmd { return r.Review(h) }).As("review"),
		keyNext.Does(func() { r.step(1) }).As("next"),
		keyPrevious.Does(func() { r.step(-1) }),
		keyDown.Does(func() { r.moveLine(1) }),
		keyUp.Does(func() { r.moveLine(-1) }),
		keyBreak.Runs(breakLine).As("new line").Needs(row.Multiline, "That field takes one line."),
	}
}

// ChoiceBindings lists the keys that change a row with Options, while the cursor is on one.
func (r *Rows) ChoiceBindings(h kit.Host) []kit.Binding {
	if r.Typing() {
		return nil
	}
	return []kit.Binding{
		kit.Fixed("space right").Runs(func() tea.Cmd { return r.choose(h, 1) }).As("change"),
		kit.Fixed("left").Runs(func() tea.Cmd { return r.choose(h, -1) }),
	}
}

func (r *Rows) step(by int) { r.list.Cursor = (r.list.Cursor + len(r.All) + by) % len(r.All) }

func (r *Rows) moveLine(by int) {
	if !r.Typing() || !r.Current().Value.MoveLine(by) {
		r.step(by)
	}
}

func (r *Rows) choose(h kit.Host, by int) tea.Cmd {
	row := r.Current()
	count := len(row.Options)
	row.Value.Set(row.Options[(slices.Index(row.Options, row.Value.Value())+count+by)%count])
	row.Fresh = false
	return r.Changed(h)
}

// Draw takes a line for each row and more for a long text under the cursor, up to the scene's height.
func (r *Rows) Draw(s kit.Scene, labelWidth int) []draw.Line {
	const linesForOthers = 2
	current := []draw.Line{r.Current().brief()}
	if r.Typing() {
		room := s.Sized(s.Width-draw.ListMargin-labelWidth, s.Height-linesForOthers)
		current = r.Current().Value.Draw(room, r.Current().Example)
	}
	r.list.SetCount(len(r.All))
	lines := r.list.Draw(s.Width, max(1, min(len(r.All), s.Height-len(current)+1)), func(i int) draw.Line {
		style := theme.Muted
		if r.All[i].Main {
			style = theme.Bold
		}
		label := draw.Text(style, r.All[i].Label).Fit(labelWidth)
		if i == r.list.Cursor {
			return label.Then(current[0])
		}
		return label.Then(r.All[i].brief())
	})
	var rest []draw.Line
	for _, line := range current[1:] {
		rest = append(rest, draw.Text(theme.Accent, "▌").Fit(1+labelWidth).With(theme.Selected).Then(line))
	}
	return slices.Insert(lines, r.list.Cursor-r.list.Top+1, rest...)
}

func toggleOptions() []string { return []string{"false", "true"} }

// brief is the row's value on one line.
func (r *Row) brief() draw.Line {
	value := r.Value.Value()
	switch {
	case slices.Equal(r.Options, toggleOptions()):
		return draw.Checkbox(value == "true")
	case r.Options != nil:
		return draw.Choices(r.Options, value)
	case r.Fresh:
		return draw.Text(theme.Muted, value)
	}
	return draw.Text(theme.Text, value)
}
