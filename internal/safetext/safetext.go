// Package safetext keeps text from transcripts, items and workers from being taken as commands
// by a terminal, a shell or a spreadsheet.
package safetext

import (
	"strings"
	"unicode"
)

// Line makes text safe to show on one line of a terminal. Line breaks and tabs become spaces.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return visible(r)
	}, text)
}

// Block is Line for text that keeps its line breaks. Tabs become four spaces.
func Block(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\n', '\u2028', '\u2029':
			return '\n'
		case '\r':
			return -1
		}
		return visible(r)
	}, strings.ReplaceAll(text, "\t", "    "))
}

// visible replaces control characters, and drops those that reorder the text around them.
func visible(r rune) rune {
	switch {
	case unicode.IsControl(r):
		return unicode.ReplacementChar
	case IsCommand(r):
		return -1
	}
	return r
}

// IsCommand reports whether a terminal would act on a character instead of showing it.
func IsCommand(r rune) bool {
	return unicode.IsControl(r) || r >= 0x061c && unicode.Is(unicode.Bidi_Control, r)
}

// ShellWord quotes text as one word of a POSIX shell command.
func ShellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@%+,"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Cell makes text safe as a CSV field: a spreadsheet will not take it as a formula, nor a
// terminal as a command.
func Cell(text string) string {
	text = Block(text)
	if rest := strings.TrimLeft(text, " \n"); rest != "" && strings.ContainsRune("=+-@", rune(rest[0])) {
		return "'" + text
	}
	return text
}

// Code is Line for a line of a file, which keeps its tabs. Nothing in it is dropped, so that no change can hide
// from a reviewer.
func Code(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '␍'
		case r != '\t' && (IsCommand(r) || r == '\u2028' || r == '\u2029'):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Exact is Code for text of several lines, such as a command that the user is to approve.
func Exact(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Code(line)
	}
	return strings.Join(lines, "\n")
}
