package safetext

import (
	"strings"
	"unicode"
)

// Inline makes text stay text on one line of Markdown, anywhere but at its start.
func Inline(text string) string { return Markdown(Line(text)) }

// Markdown escapes what Markdown would take for markup within a line.
func Markdown(text string) string {
	var out strings.Builder
	runes := []rune(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		// An underscore inside a word is never emphasis, and names are easier to search for without the backslash.
		if strings.ContainsRune("\\`*[]<>|~&$#", r) || (r == '_' && (!inWord(i-1) || !inWord(i+1))) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Fenced puts text in a code block that nothing in it can end.
func Fenced(text string) string {
	text = strings.TrimRight(Block(text), "\n")
	longest, run := 2, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + text + "\n" + fence + "\n"
}
