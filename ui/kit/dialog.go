package kit

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/theme"
	"fleettop/ui/draw"
)

// Dialog is a box over the view that has the keyboard until it closes.
type Dialog interface {
	Controls
	Frame() Frame
	// Draw returns a block as wide as the scene, and no higher.
	Draw(s Scene) string
}

// Frame is how a dialog is framed.
type Frame struct {
	Title string
	Style theme.Style
	Width int // the most that its content wants
}

// DialogWidth suits a few sentences.
const DialogWidth = 84

// TextDialog is text that scrolls, with any keys of its own.
type TextDialog struct {
	Title   string
	Style   theme.Style
	Width   int
	Content func(s Scene) string // of any height
	Keys    []Binding            // each closes the dialog first
	ToRead  bool                 // its first key acts only once all of the text has been on screen
	pager   Pager
}

// Frame is part of Dialog.
func (d *TextDialog) Frame() Frame { return Frame{d.Title, d.Style, d.Width} }

// Draw is part of Dialog.
func (d *TextDialog) Draw(s Scene) string {
	return d.pager.Draw(s, d.Content(s.Sized(s.Width, ToTheEnd)))
}

// Bindings is part of Dialog.
func (d *TextDialog) Bindings(h Host) []Binding {
	bindings := append(slices.Clone(d.Keys), Fixed("esc q").Does(func() {}).As("close"))
	for i, b := range bindings {
		bindings[i].Run = func() tea.Cmd {
			h.Close(d)
			return b.Run()
		}
	}
	if d.ToRead && !d.pager.Read() {
		bindings[0].Why = "Scroll to its end first; " + h.Keys().Label(KeyBottom) + " goes there."
		bindings = slices.Insert(bindings, 0, keyDown.Does(func() { d.pager.Move(1) }).As("read on"))
	}
	return append(bindings, Moves(&d.pager)...)
}

// FactsDialog is a TextDialog of labelled values.
func FactsDialog(title string, labelWidth int, write func(s Scene, f *draw.Facts)) *TextDialog {
	return &TextDialog{Title: title, Style: theme.Accent, Width: DialogWidth + 16, Content: func(s Scene) string {
		f := draw.Facts{Width: s.Width, Label: labelWidth}
		write(s, &f)
		return s.Rows(f.Lines...)
	}}
}

// YesOrNo are the keys of a question, which only y answers with yes.
func YesOrNo(yes string, run func() tea.Cmd) []Binding {
	return []Binding{keyYes.Runs(run).As(yes), Fixed("esc n N").Does(func() {}).As("cancel")}
}

// LineDialog asks for one line of text.
type LineDialog struct {
	Title, Example string
	Above          func(s Scene) []draw.Line
	Keys           []Binding
	Submit         func(text string) (tea.Cmd, error)
	input          Input
	fault          error
}

// Frame is part of Dialog.
func (d *LineDialog) Frame() Frame { return Frame{d.Title, theme.Accent, 70} }

// Typing is part of Typist.
func (d *LineDialog) Typing() bool { return true }

// Type is part of Typist.
func (d *LineDialog) Type(_ Host, msg tea.Msg) tea.Cmd {
	if d.input.Update(msg) {
		d.fault = nil
	}
	return nil
}

// Draw is part of Dialog.
func (d *LineDialog) Draw(s Scene) string {
	field := d.input.Draw(s.Sized(s.Width-2, 1), d.Example)
	lines := append(d.Above(s), nil, draw.Text(theme.Accent|theme.Bold, "› ").Then(field))
	if d.fault != nil {
		lines = append(lines, draw.Wrap(theme.Danger, d.fault.Error(), s.Width)...)
	}
	return s.Rows(lines...)
}

// Bindings is part of Dialog.
func (d *LineDialog) Bindings(h Host) []Binding {
	submit := Fixed("enter").Runs(func() (cmd tea.Cmd) {
		if cmd, d.fault = d.Submit(d.input.Value()); d.fault == nil {
			h.Close(d)
		}
		return cmd
	})
	cancel := Fixed("esc").Does(func() { h.Close(d) })
	return slices.Concat([]Binding{submit.As("ok")}, d.Keys, []Binding{cancel.As("cancel")})
}
