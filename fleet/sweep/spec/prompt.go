package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	itemMark     = "{item}"
	previousMark = "{previous}"
)

// braces matches a word in braces, and what makes it something other than a placeholder:
// doubled braces, or a shell's dollar sign.
var braces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{[a-z_]+\}\}|\$?\{ *[A-Za-z_][A-Za-z0-9_]* *\}`)
})

// Fill puts an item and the previous step's result into a prompt, in one pass, so that braces
// in them stay text. A prompt that does not place the previous result gets it at its end.
func Fill(prompt, item, previous string) string {
	placed := previous == ""
	filled := braces().ReplaceAllStringFunc(prompt, func(mark string) string {
		switch {
		case mark == itemMark:
			return item
		case mark == previousMark:
			placed = true
			return previous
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

// checkMarks refuses what looks like a placeholder and is not one of those allowed. It returns
// the allowed ones that text holds.
func checkMarks(text string, allowed ...string) (found []string, err error) {
	for _, mark := range braces().FindAllString(text, -1) {
		word := strings.Trim(mark, "{ }")
		known := Nearest(word, []string{"item", "previous"})
		// Code such as {useState} or { id } is left alone, unless it is a slip for a placeholder.
		slip := known != "" && (mark == "{"+word+"}" || strings.EqualFold(word, known))
		switch {
		case slices.Contains(allowed, mark):
			found = append(found, mark)
		case strings.HasPrefix(mark, "{{"), strings.HasPrefix(mark, "$"):
		case slip || mark == "{"+strings.ToLower(word)+"}":
			fix := "no placeholder can stand here"
			if len(allowed) > 0 {
				fix = "use " + strings.Join(allowed, " or ")
			}
			return nil, fmt.Errorf("%s is not a placeholder here; %s, or write {{%s}} for the text in braces", mark, fix, strings.ToLower(word))
		}
	}
	return found, nil
}

// CheckPrompt refuses a prompt with a mistyped placeholder, or one that is the same for every item.
func CheckPrompt(prompt string, firstStep bool) error {
	allowed := []string{itemMark}
	if !firstStep {
		allowed = append(allowed, previousMark)
	}
	found, err := checkMarks(prompt, allowed...)
	switch {
	case err != nil:
		return Errorf("prompt", "%w", err)
	case firstStep && len(found) == 0:
		if marks := braces().FindAllString(prompt, 3); len(marks) > 0 {
			return Errorf("prompt", "it has %s but no {item}; put {item} where the item belongs", strings.Join(marks, " and "))
		}
		return Errorf("prompt", "it has no {item}, so every worker would do the same; put {item} where the item belongs")
	}
	return nil
}
