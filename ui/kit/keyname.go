package kit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// parseKey returns Bubble Tea's name for a key as a person writes it, such as K, Enter or Ctrl-K.
func parseKey(text string) (name string, known bool) {
	if text == " " {
		return "space", true
	}
	modifiers, last := splitModifiers(strings.TrimSpace(text))
	character, size := utf8.DecodeRuneInString(last)
	switch {
	case last == "":
		return "", false
	case size < len(last):
		last, known = namedKey(strings.ToLower(last))
	case slices.Equal(modifiers, []string{"shift"}): // a terminal sends the capital itself
		return strings.ToUpper(last), unicode.IsLetter(character)
	case slices.Contains(modifiers, "ctrl"):
		last = strings.ToLower(last)
		fallthrough
	default:
		known = unicode.IsGraphic(character)
	}
	name = strings.Join(append(modifiers, last), "+")
	sentAs := map[string]string{"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+[": "esc"}
	return cmp.Or(sentAs[name], name), known
}

// splitModifiers returns them in the order in which Bubble Tea names them.
func splitModifiers(text string) (modifiers []string, rest string) {
	order := []string{"ctrl", "alt", "shift"}
	for {
		at := strings.IndexAny(text, "+-")
		if at < 0 || !slices.Contains(order, strings.ToLower(text[:at])) {
			break
		}
		modifiers = append(modifiers, strings.ToLower(text[:at]))
		text = text[at+1:]
	}
	return slices.DeleteFunc(order, func(name string) bool { return !slices.Contains(modifiers, name) }), text
}

func namedKey(word string) (name string, known bool) {
	usual := map[string]string{
		"escape": "esc", "return": "enter", "pageup": "pgup", "pagedown": "pgdown", "pgdn": "pgdown", "del": "delete",
	}
	name = cmp.Or(usual[word], word)
	number, err := strconv.Atoi(strings.TrimPrefix(name, "f"))
	isFunctionKey := name[0] == 'f' && err == nil && number >= 1 && number <= 24
	const names = "enter esc tab space backspace delete insert home end pgup pgdown up down left right"
	return name, isFunctionKey || slices.Contains(strings.Fields(names), name)
}
