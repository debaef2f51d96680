package vterm

import "github.com/charmbracelet/x/ansi"

// titleFilter blanks what is not ASCII in an OSC string. The emulator takes the byte 0x9c for the
// string's end even inside a character, such as the ✳ in Claude Code's title, and draws the rest.
type titleFilter struct {
	previous byte
	inside   bool
}

func (f *titleFilter) apply(chunk []byte) []byte {
	for i, b := range chunk {
		switch {
		case b == ']' && f.previous == ansi.ESC:
			f.inside = true
		case b == ansi.BEL || b == ansi.ESC:
			f.inside = false
		case f.inside && b > ansi.DEL:
			chunk[i] = '?'
		}
		f.previous = b
	}
	return chunk
}
