package kit

import (
	"math"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"

	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"

	tea "charm.land/bubbletea/v2"
)

// mostRows is the height to which an editor grows.
const mostRows = 12

// tabMark stands for a tab, which a text area would turn into spaces. It is a private character.
const tabMark = "\U0010fffd"

// Editor is a field of many lines, for prompts. Its zero value is empty. Until it is edited, its value
// is exactly what it was set to, though it shows only what is safe.
type Editor struct {
	value string
	// A text area lays out all of its text for each key, so it holds only a window around the cursor.
	window window
	model  *textarea.Model
	view   string // empty if it is out of date
	theme  *theme.Theme
}

// Value is the text.
func (e *Editor) Value() string { return e.value }

// Set replaces the text, and puts the cursor at its end.
func (e *Editor) Set(text string) { *e = Editor{value: text} }

func editable(text string) string { return safetext.Block(strings.ReplaceAll(text, "\t", tabMark)) }

func (e *Editor) open() *textarea.Model {
	if e.model == nil {
		e.model = new(textarea.New())
		e.model.Prompt = ""
		e.model.ShowLineNumbers = false
		e.model.DynamicHeight = true
		e.model.MaxHeight = mostRows
		e.model.MaxContentHeight = math.MaxInt32
		e.model.KeyMap.Paste.SetEnabled(false) // both would run a program
		e.model.KeyMap.CopySelection.SetEnabled(false)
		e.model.SetStyles(textarea.Styles{})
		e.model.Focus()
		e.show(editable(e.value), "")
	}
	return e.model
}

// show puts the cursor between two texts, and as much of them as is near it into the text area.
func (e *Editor) show(left, right string) {
	e.window, left, right = windowOn(left, right)
	e.model.KeyMap.SelectAll.SetEnabled(e.window == window{})
	e.model.SetValue(right)
	e.model.MoveToBegin()
	e.model.InsertString(left)
}

// atCursor returns the text area's text on either side of its cursor.
func (e *Editor) atCursor() (left, right string) {
	lines := strings.SplitAfter(e.model.Value(), "\n")
	row := e.model.Line()
	line := []rune(lines[row])
	left = strings.Join(lines[:row], "") + string(line[:e.model.Column()])
	return left, string(line[e.model.Column():]) + strings.Join(lines[row+1:], "")
}

func (e *Editor) text() string { return e.window.before + e.model.Value() + e.window.after }

// Update takes a key or a paste, and reports whether that changed the text.
func (e *Editor) Update(msg tea.Msg) (changed bool) {
	model := e.open()
	before := e.text()
	pressed, _ := msg.(tea.KeyPressMsg)
	switch paste, isPaste := msg.(tea.PasteMsg); {
	case isPaste:
		model.DeleteSelection()
		left, right := e.atCursor()
		text := editable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content))
		e.show(e.window.before+left+text, right+e.window.after)
	case key.Matches(pressed, model.KeyMap.InputBegin):
		e.show("", before)
	case key.Matches(pressed, model.KeyMap.InputEnd):
		e.show(before, "")
	default:
		*model, _ = model.Update(msg) // its commands only make a cursor blink
		if left, right := e.atCursor(); e.window.cramps(left, right) && !model.HasSelection() {
			e.show(e.window.before+left, right+e.window.after)
		}
	}
	e.view = ""
	if after := e.text(); after != before {
		e.value = strings.ReplaceAll(after, tabMark, "\t")
		return true
	}
	return false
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

// Draw takes as many lines as the text needs and the scene has, or shows an example while there is none.
func (e *Editor) Draw(s Scene, example string) (lines []draw.Line) {
	model := e.open()
	width := max(2, s.Width)
	height := max(1, min(mostRows, s.Height))
	if e.view == "" || e.theme != s.Theme || width != model.Width() || height != model.MaxHeight {
		e.theme = s.Theme
		model.Placeholder = example
		model.SetStyles(textarea.Styles{Focused: textarea.StyleState{
			Placeholder: s.Theme.Style(theme.Muted),
			Selection:   s.Theme.Style(theme.Reverse),
		}})
		model.MaxHeight = height
		model.SetWidth(width)
		*model, _ = model.Update(nil) // which scrolls to the cursor
		e.view = strings.ReplaceAll(model.View(), tabMark, "→")
	}
	for line := range strings.SplitSeq(e.view, "\n") {
		lines = append(lines, draw.Painted(line))
	}
	return lines
}
