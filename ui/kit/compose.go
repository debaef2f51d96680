package kit

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// Compose is a dialog that takes the words of an action. It stays open until they are delivered, so that a
// failure loses none of them.
type Compose struct {
	Title, About, Example string
	Action                fleet.Action // without these words
	MayBeEmpty            bool
	Sent                  func()

	editor  Editor
	sending bool
	fault   error
}

// Frame is part of Dialog.
func (d *Compose) Frame() Frame { return Frame{d.Title, theme.Accent, DialogWidth} }

// Typing is part of Typist.
func (d *Compose) Typing() bool { return true }

// Type is part of Typist.
func (d *Compose) Type(_ Host, msg tea.Msg) tea.Cmd {
	if !d.sending && d.editor.Update(msg) {
		d.fault = nil
	}
	return nil
}

// Draw is part of Dialog.
func (d *Compose) Draw(s Scene) string {
	lines := draw.Head(draw.Wrap(theme.Muted, d.About, s.Width), s.Height/3, s.Width)
	var fault []draw.Line
	if d.fault != nil {
		fault = draw.Wrap(theme.Danger, Capitalized(d.fault.Error()), s.Width)
	}
	field := d.editor.Draw(s.Sized(s.Width-2, s.Height-len(lines)-len(fault)), d.Example)
	lines = append(lines, draw.Hang(draw.Text(theme.Accent|theme.Bold, "› "), field)...)
	return s.Rows(append(lines, fault...)...)
}

// Bindings is part of Dialog.
func (d *Compose) Bindings(h Host) []Binding {
	isEmpty := strings.TrimSpace(d.editor.Value()) == ""
	return []Binding{
		Fixed("enter").Runs(func() tea.Cmd { return d.send(h) }).As("send").
			Needs(!d.sending, "It is being sent.").Needs(!isEmpty || d.MayBeEmpty, "Type something first."),
		Fixed("ctrl+j alt+enter").Does(func() { d.Type(h, tea.KeyPressMsg{Code: tea.KeyEnter}) }).As("new line"),
		Fixed("esc").Does(func() { h.Close(d) }).As("cancel"),
	}
}

func (d *Compose) send(h Host) tea.Cmd {
	action := d.Action
	action.Words = []string{d.editor.Value()}
	return Request{
		Action:    action,
		Confirmed: func() { d.sending = true },
		Failed: func(err error) {
			d.sending = false
			d.fault = err
			h.Open(d)
		},
		Done: func(outcome fleet.Outcome) {
			h.Close(d)
			h.Say(Done(outcome.Message + "\n" + outcome.Hint))
			if d.Sent != nil {
				d.Sent()
			}
		},
	}.Start(h)
}
