package kit

import (
	"strings"
	"unicode/utf8"
)

// A window holds up to so many bytes and lines on either side of the cursor, and moves when only a
// third of that is left.
const (
	windowBytes = 900
	windowLines = 15
)

// window is the part of an Editor's text that is outside its text area.
type window struct{ before, after string }

// windowOn cuts the texts on either side of a cursor down to what is near it. Where it can, it cuts
// at the end of a line or else of a word.
func windowOn(left, right string) (w window, nearLeft, nearRight string) {
	from := max(0, len(left)-windowBytes)
	if from > 0 {
		from += firstOf(left[from:from+windowBytes/2], strings.Index) + 1
	}
	for from < len(left) && !utf8.RuneStart(left[from]) {
		from++
	}
	for strings.Count(left[from:], "\n") > windowLines {
		from += strings.Index(left[from:], "\n") + 1
	}

	to := min(len(right), windowBytes)
	if to < len(right) {
		to = windowBytes/2 + max(0, firstOf(right[windowBytes/2:to], strings.LastIndex))
	}
	for to < len(right) && !utf8.RuneStart(right[to]) {
		to++
	}
	for strings.Count(right[:to], "\n") > windowLines {
		to = strings.LastIndex(right[:to], "\n")
	}
	return window{left[:from], right[to:]}, left[from:], right[:to]
}

// firstOf finds a line break or, if there is none, a space; or returns -1.
func firstOf(text string, find func(text, part string) int) int {
	if at := find(text, "\n"); at >= 0 {
		return at
	}
	return find(text, " ")
}

// cramps reports whether the cursor is close to text that the window leaves out, or the window has grown.
func (w window) cramps(left, right string) bool {
	isShort := func(text string) bool { return len(text) < windowBytes/3 && strings.Count(text, "\n") < windowLines/3 }
	return w.before != "" && isShort(left) || w.after != "" && isShort(right) || len(left)+len(right) > 3*windowBytes
}
