package draw

import (
	"slices"
	"strings"
	"unicode"

	"fleettop/theme"
)

// Input edits text on one line. It stands in for the textinput of Bubbles, whose clipboard
// library searches PATH as the program starts, and so on every call of the hook.
type Input struct {
	text   []rune
	cursor int
}

// Value is the text.
func (in *Input) Value() string { return string(in.text) }

// Set replaces the text, and puts the cursor at its end.
func (in *Input) Set(text string) {
	in.text = []rune(text)
	in.cursor = len(in.text)
}

// Insert types or pastes text. Line breaks are kept, and drawn as spaces.
func (in *Input) Insert(text string) {
	runes := []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	in.text = slices.Insert(in.text, in.cursor, runes...)
	in.cursor += len(runes)
}

// Edit applies an editing key, by its Bubble Tea name.
func (in *Input) Edit(key string) {
	switch key {
	case "left", "ctrl+b":
		in.cursor = max(0, in.cursor-1)
	case "right", "ctrl+f":
		in.cursor = min(len(in.text), in.cursor+1)
	case "alt+left", "ctrl+left", "alt+b":
		in.cursor = in.wordStart()
	case "home", "ctrl+a":
		in.cursor = 0
	case "end", "ctrl+e":
		in.cursor = len(in.text)
	case "backspace", "ctrl+h":
		in.remove(max(0, in.cursor-1), in.cursor)
	case "delete", "ctrl+d":
		in.remove(in.cursor, min(len(in.text), in.cursor+1))
	case "ctrl+w", "alt+backspace":
		in.remove(in.wordStart(), in.cursor)
	case "ctrl+u":
		in.remove(0, in.cursor)
	case "ctrl+k":
		in.remove(in.cursor, len(in.text))
	}
}

func (in *Input) remove(from, to int) { in.text, in.cursor = slices.Delete(in.text, from, to), from }

func (in *Input) wordStart() int {
	at := in.cursor
	for at > 0 && unicode.IsSpace(in.text[at-1]) {
		at--
	}
	for at > 0 && !unicode.IsSpace(in.text[at-1]) {
		at--
	}
	return at
}

// Draw shows the part of the text around the cursor, or a hint while there is none.
func (in *Input) Draw(width int, hint string) Line {
	under, after := " ", Line(nil)
	if len(in.text) == 0 {
		after = Text(theme.Muted, hint)
	} else if in.cursor < len(in.text) {
		under = string(in.text[in.cursor])
		after = Text(theme.Text, string(in.text[in.cursor+1:min(len(in.text), in.cursor+1+max(width, 0))]))
	}
	before := Text(theme.Text, string(in.text[max(0, in.cursor-max(width, 0)):in.cursor]))
	return before.ClipLeft(width-1-min(after.Width(), 4)).Add(theme.Reverse, under).Then(after).Clip(width)
}
