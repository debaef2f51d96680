package vterm

import (
	"bytes"

	"github.com/charmbracelet/x/ansi"
)

// wholeFrames cuts output before a synchronized update that has not ended. A frame arrives in
// several reads, and a test must not see the top of one over the bottom of the last.
func wholeFrames(output []byte) []byte {
	begin := []byte(ansi.SetModeSynchronizedOutput)
	if i := bytes.LastIndex(output, begin); i > bytes.LastIndex(output, []byte(ansi.ResetModeSynchronizedOutput)) {
		return output[:i]
	}
	if i := bytes.LastIndexByte(output, ansi.ESC); i >= 0 && bytes.HasPrefix(begin, output[i:]) {
		return output[:i]
	}
	return output
}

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
