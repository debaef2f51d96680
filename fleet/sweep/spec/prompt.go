package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	itemMark     = "{item}"
	previousMark = "{previous}"
)

// braces matches a word in braces, what makes it something other than a placeholder (doubled
// braces, or a shell's dollar sign), and what can only be a column's heading in braces.
var braces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{[a-z_]+\}\}|\$?\{ *[A-Za-z_][A-Za-z0-9_]* *\}|\$?\{[\pL\pN][\pL\pN_ -]*\}`)
})

// ColumnName turns a list's heading, such as "File name", into the name of its placeholder.
func ColumnName(heading string) string {
	words := strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.Join(words, "_")
}

// columnOf returns the index of the column that a mark names, or -1.
func columnOf(mark string, columns []string) int {
	inner := mark[1 : len(mark)-1]
	if mark[0] != '{' || inner[0] == '{' || inner != strings.TrimSpace(inner) {
		return -1
	}
	return slices.Index(columns, ColumnName(inner))
}

// Values are what one item puts in place of the placeholders.
type Values struct {
	Item    string
	Columns []string
	Row     []string
}

// Fill puts an item and the previous step's result into a prompt, in one pass, so that braces
// in them stay text. A prompt that does not place the previous result gets it at its end.
func Fill(prompt string, values Values, previous string) string {
	placed := previous == ""
	filled := braces().ReplaceAllStringFunc(prompt, func(mark string) string {
		switch column := columnOf(mark, values.Columns); {
		case mark == itemMark:
			return values.Item
		case mark == previousMark:
			placed = true
			return previous
		case column >= 0:
			return values.Row[column]
		case strings.HasPrefix(mark, "{{"):
			return mark[1 : len(mark)-1]
		}
		return mark
	})
	if !placed {
		filled += "\n\nThe result of the step before this one:\n\n" + previous
	}
	return filled
}

// NamesColumn reports whether a text has the placeholder of one of the columns, other than {item}.
func NamesColumn(text string, columns []string) bool {
	return slices.ContainsFunc(braces().FindAllString(text, -1), func(mark string) bool {
		return mark != itemMark && columnOf(mark, columns) >= 0
	})
}

func isASCIIWord(word string) bool {
	return !unicode.IsDigit(rune(word[0])) && !strings.ContainsFunc(word, func(r rune) bool {
		return r == ' ' || r == '-' || r > unicode.MaxASCII
	})
}

// checkMarks refuses what looks like a placeholder and is not one of those allowed. It returns
// the allowed ones that text holds.
func checkMarks(text string, columns []string, allowed ...string) (found []string, err error) {
	for _, column := range columns {
		if column != "item" {
			allowed = append(allowed, "{"+column+"}")
		}
	}
	for _, mark := range braces().FindAllString(text, -1) {
		word := strings.Trim(mark, "{ }")
		known := Nearest(word, []string{"item", "previous"})
		// Code such as {useState} or { id } is left alone, unless it is a slip for a placeholder.
		slip := known != "" && (mark == "{"+word+"}" || strings.EqualFold(word, known))
		switch {
		case slices.Contains(allowed, mark), columnOf(mark, columns) >= 0:
			found = append(found, mark)
		case strings.HasPrefix(mark, "{{"), strings.HasPrefix(mark, "$"), !isASCIIWord(word):
		case slip || mark == "{"+strings.ToLower(word)+"}":
			fix := "no placeholder can stand here"
			if len(allowed) > 0 {
				fix = "use " + strings.Join(allowed, " or ")
			}
			return nil, fmt.Errorf("%s is not a placeholder here; %s, or write {{%s}} for the text in braces",
				mark, fix, strings.ToLower(word))
		}
	}
	return found, nil
}

// CheckPrompt refuses a prompt with a mistyped placeholder, or one that is the same for every item.
func CheckPrompt(prompt string, firstStep bool, columns []string) error {
	allowed := []string{itemMark}
	if !firstStep {
		allowed = append(allowed, previousMark)
	}
	found, err := checkMarks(prompt, columns, allowed...)
	switch {
	case err != nil:
		return Errorf("prompt", "%w", err)
	case firstStep && len(found) == 0:
		if marks := braces().FindAllString(prompt, 3); len(marks) > 0 {
			return Errorf("prompt", "it has %s but no {item}; put {item} where the item belongs",
				strings.Join(marks, " and "))
		}
		return Errorf("prompt",
			"it has no {item}, so every worker would do the same; put {item} where the item belongs")
	}
	return nil
}
