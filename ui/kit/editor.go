package kit

import (
	"math"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// mostLines is how many a text area holds. It drops the rest without a word.
const mostLines = 10_000

// Editor is a Field of many lines, for prompts. Its zero value is empty.
type Editor struct {
	value string
	model *textarea.Model
}

// Value is part of Field.
func (e *Editor) Value() string { return e.value }

// Set puts the cursor at the end.
func (e *Editor) Set(text string) {
	e.value = text
	e.model = nil
}

func (e *Editor) open() *textarea.Model {
	if e.model == nil {
		e.model = new(textarea.New())
		e.model.Prompt = ""
		e.model.ShowLineNumbers = false
		e.model.DynamicHeight = true
		e.model.MaxContentHeight = math.MaxInt32
		e.model.KeyMap.Paste.SetEnabled(false) // both would run a program
		e.model.KeyMap.CopySelection.SetEnabled(false)
		e.model.SetStyles(textarea.Styles{})
		e.model.Focus()
		e.model.SetValue(safetext.Block(e.value))
	}
	return e.model
}

// Update leaves the text as it is if the editor could not hold all of it.
func (e *Editor) Update(msg tea.Msg) (changed bool) {
	lines := strings.Count(e.value, "\n") + 1
	if paste, isPaste := msg.(tea.PasteMsg); isPaste {
		text := safetext.Block(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content))
		lines += strings.Count(text, "\n")
		msg = tea.PasteMsg{Content: text}
	}
	if lines >= mostLines {
		return false
	}
	model := e.open()
	before := model.Value()
	*model, _ = model.Update(msg) // its commands only make a cursor blink
	if changed = model.Value() != before; changed {
		e.value = model.Value()
	}
	return changed
}

// MoveLine moves the cursor up or down a line on screen, and reports false if there is none there.
func (e *Editor) MoveLine(by int) (moved bool) {
	model := e.open()
	at := model.LineInfo()
	switch {
	case by < 0 && (model.Line() > 0 || at.RowOffset > 0):
		e.Update(tea.KeyPressMsg{Code: tea.KeyUp})
	case by > 0 && (model.Line() < model.LineCount()-1 || at.RowOffset < at.Height-1):
		e.Update(tea.KeyPressMsg{Code: tea.KeyDown})
	default:
		return false
	}
	return true
}

// Draw takes as many lines as the text needs, up to the height of the scene.
func (e *Editor) Draw(s Scene, example string) (lines []draw.Line) {
	model := e.open()
	model.Placeholder = example
	model.SetStyles(textarea.Styles{Focused: textarea.StyleState{
		Placeholder: s.Theme.Style(theme.Muted),
		Selection:   s.Theme.Style(theme.Reverse),
	}})
	if width, height := max(2, s.Width), max(1, s.Height); width != model.Width() || height != model.MaxHeight {
		model.MaxHeight = height
		model.SetWidth(width)
		*model, _ = model.Update(nil) // which scrolls to the cursor
	}
	for line := range strings.SplitSeq(model.View(), "\n") {
		lines = append(lines, draw.Painted(line))
	}
	return lines
}
