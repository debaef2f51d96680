package safetext

import (
	"strings"
)

// ShellLine joins words into a command that a shell splits into the same.
func ShellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = ShellWord(word)
	}
	return strings.Join(quoted, " ")
}
