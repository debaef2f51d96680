// Package humanize writes numbers as people read them, the same way on screen and in commands.
package humanize

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
)

// USD writes dollars. A small amount is never rounded down to nothing.
func USD(dollars float64) string {
	switch {
	case dollars > 0 && dollars < 0.005:
		return "<$0.01"
	case dollars >= 1000:
		return fmt.Sprintf("$%.0f", dollars)
	}
	return fmt.Sprintf("$%.2f", dollars)
}

// Cost writes a cost that may be incomplete: "?" when none of it has a price, and with a
// trailing "+" when it is a lower bound.
func Cost(dollars float64, unpriced, atLeast bool) string {
	switch {
	case unpriced && dollars == 0:
		return "?"
	case (unpriced || atLeast) && dollars < 0.005:
		return fmt.Sprintf("$%.3f+", dollars)
	case unpriced || atLeast:
		return USD(dollars) + "+"
	}
	return USD(dollars)
}

// Count writes a number in at most four characters, as in 950, 1.2k, 88k and 1.1M.
func Count(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	value := float64(n) / 1000
	units := "kMBT"
	for value >= 999.5 && len(units) > 1 {
		value = value / 1000
		units = units[1:]
	}
	if value < 9.95 {
		return fmt.Sprintf("%.1f%c", value, units[0])
	}
	return fmt.Sprintf("%.0f%c", value, units[0])
}

// Duration writes a length of time in its largest unit, as in 45s, 12m, 3h and 2d.
func Duration(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(0, d/time.Second))
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

// Plural writes a count with its noun, as in "1 agent" and "3 agents".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Some names the first few of a list, and counts the rest.
func Some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Gist shortens a failure to one line that keeps its end, where a command's output has its error.
func Gist(text string, most int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) <= most || most < 8 {
		return string(line)
	}
	head := most / 4
	return string(line[:head]) + "…" + string(line[len(line)-(most-head-1):])
}

// Spend is Cost for a sum of responses.
func Spend(spend fleet.Spend) string { return Cost(spend.USD, spend.Unpriced, spend.AtLeast) }

// Tokens writes the tokens of a sum of responses, with a trailing "+" when that is a lower bound.
func Tokens(spend fleet.Spend) string {
	if spend.AtLeast {
		return Count(spend.Tokens.Sum()) + "+"
	}
	return Count(spend.Tokens.Sum())
}

// Recap counts a recap's events, and gives its cost.
func Recap(recap fleet.Recap) string {
	var parts []string
	for _, kind := range fleet.EventKinds() {
		if count := recap.Count(kind); count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, kind))
		}
	}
	return strings.Join(append(parts, Spend(recap.Spend)+" spent"), ", ")
}

// Event says what became of some work, by which limit, and at what cost.
func Event(event fleet.Event) string {
	text := strings.Join(strings.Fields(event.Text), " ")
	if event.By != "" {
		text = "by the " + event.By + ": " + text
	}
	if event.Node.IsZero() {
		return text
	}
	return fmt.Sprintf("%s · %s (%s) %s", event.Node.Where(), event.Node.Name(), Spend(event.Spend), text)
}
