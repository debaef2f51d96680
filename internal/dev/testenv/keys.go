package testenv

import (
	"strings"
	"unicode/utf8"
)

var keySequences = map[string]string{
	"enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ", "backspace": "\x7f",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
	"home": "\x1b[H", "end": "\x1b[F", "pgup": "\x1b[5~", "pgdown": "\x1b[6~", "delete": "\x1b[3~",
}

// Press presses keys: a character such as "x", or a name such as "enter", "down" or "ctrl+c".
// A key right after "esc" reads as that key with alt, so wait for the effect of "esc" first.
func (t *Terminal) Press(keys ...string) {
	t.env.t.Helper()
	for _, key := range keys {
		letter, control := strings.CutPrefix(key, "ctrl+")
		switch {
		case keySequences[key] != "":
			t.Type(keySequences[key])
		case control && len(letter) == 1:
			t.Type(string(letter[0] & 0x1f))
		case utf8.RuneCountInString(key) == 1:
			t.Type(key)
		default:
			t.env.t.Fatalf("no key is called %q", key)
		}
	}
}

// Type sends text as it is.
func (t *Terminal) Type(text string) {
	t.env.t.Helper()
	_, err := t.PTY.WriteString(text)
	Check(t.env.t, err)
}

// Submit types a line and presses enter. It waits for the echo in between, because Claude Code
// takes an enter that arrives with the text as part of a paste.
func (t *Terminal) Submit(line string) {
	t.env.t.Helper()
	words := strings.Fields(line)
	last := words[len(words)-1]
	before := strings.Count(t.Screen(), last)
	t.Type(line)
	t.WaitScreen("the echo of "+line, func(screen string) bool { return strings.Count(screen, last) > before })
	t.Press("enter")
}
