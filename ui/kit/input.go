package kit

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// Input is a field of one line. Its zero value is empty.
type Input struct {
	value string
	model *textinput.Model
}

// Value is the text.
func (in *Input) Value() string { return in.value }

// Set puts the cursor at the end.
func (in *Input) Set(text string) {
	in.value = text
	in.model = nil
}

func (in *Input) open() *textinput.Model {
	if in.model == nil {
		in.model = new(textinput.New())
		in.model.Prompt = ""
		in.model.KeyMap.Paste.SetEnabled(false) // it would run a program; the terminal pastes by itself
		in.model.SetStyles(textinput.Styles{})
		in.model.Focus()
		in.model.SetValue(safetext.Line(in.value))
	}
	return in.model
}

// Update takes a key or a paste, and reports whether that changed the text.
func (in *Input) Update(msg tea.Msg) (changed bool) {
	if paste, isPaste := msg.(tea.PasteMsg); isPaste {
		lines := strings.FieldsFunc(paste.Content, func(r rune) bool { return r == '\n' || r == '\r' })
		msg = tea.PasteMsg{Content: safetext.Line(strings.Join(lines, " "))}
	}
	model := in.open()
	before := model.Value()
	*model, _ = model.Update(msg) // its commands only make a cursor blink
	if changed = model.Value() != before; changed {
		in.value = model.Value()
	}
	return changed
}

// Draw shows the text around the cursor or, while there is none, an example.
func (in *Input) Draw(s Scene, example string) draw.Line {
	model := in.open()
	model.Placeholder = example
	model.SetStyles(textinput.Styles{Focused: textinput.StyleState{Placeholder: s.Theme.Style(theme.Muted)}})
	if width := max(1, s.Width-1); width != model.Width() {
		model.SetWidth(width)
		model.SetCursor(model.Position()) // which scrolls to it
	}
	return draw.Painted(model.View()).Cut(0, s.Width)
}
