package draw

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"fleettop/internal/safetext"
	"fleettop/theme"
)

// Wrap breaks text into lines of at most width cells, keeping its own line breaks.
func Wrap(style theme.Style, text string, width int) []Line {
	text = strings.TrimRight(safetext.Block(text), "\n ")
	if text == "" {
		return nil
	}
	// ansi.Wrap breaks at any hyphen, which would split paths and flags that fit whole.
	const unbroken = "\u2011"
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "-", unbroken), max(width, 2), "")
	var lines []Line
	for line := range strings.SplitSeq(strings.ReplaceAll(wrapped, unbroken, "-"), "\n") {
		lines = append(lines, Text(style, line))
	}
	return lines
}

// Hang puts head before the first line, and indents the rest to match.
func Hang(head Line, lines []Line) []Line {
	hung := make([]Line, len(lines))
	indent := Space(head.Width())
	for i, line := range lines {
		hung[i] = head.Then(line)
		head = indent
	}
	return hung
}

// Head returns the first lines, ending in an ellipsis if there were more.
func Head(lines []Line, count, width int) []Line {
	if len(lines) <= count || count <= 0 {
		return lines[:max(0, min(count, len(lines)))]
	}
	return append(lines[:count-1:count-1], lines[count-1].Add(theme.Muted, " …").Clip(width))
}

// Rule is a horizontal line that starts with a title.
func Rule(title Line, width int) Line {
	title = title.Clip(width - 2).Then(Space(1))
	return title.Then(Repeat(theme.Border, '─', width-title.Width()))
}

// Block paints rows as a block of exactly width by height, which Lip Gloss can frame, join and place.
func Block(t *theme.Theme, rows []Line, width, height int) string {
	var out strings.Builder
	for y := range height {
		if y > 0 {
			out.WriteByte('\n')
		}
		var row Line
		if y < len(rows) {
			row = rows[y]
		}
		row.Fit(width).paint(&out, t)
	}
	return out.String()
}

// Choices draws options side by side, with the chosen one in brackets.
func Choices[T ~string](options []T, chosen T) Line {
	var line Line
	for _, option := range options {
		if option == chosen {
			line = line.Add(theme.Accent|theme.Bold, "["+string(option)+"]")
		} else {
			line = line.Add(theme.Muted, " "+string(option)+" ")
		}
	}
	return line
}

// Checkbox draws a switch.
func Checkbox(on bool) Line {
	if on {
		return Text(theme.Accent|theme.Bold, "[x]")
	}
	return Text(theme.Muted, "[ ]")
}

// TextIf is Text where a condition holds, and otherwise nothing.
func TextIf(shown bool, style theme.Style, text string) Line {
	if !shown {
		return nil
	}
	return Text(style, text)
}

// InMargin puts notes to the left of rows, in a margin of some width.
func InMargin(notes []Line, width int, rows []Line) []Line {
	lines := make([]Line, len(rows))
	for y, row := range rows {
		var note Line
		if y < len(notes) {
			note = notes[y]
		}
		lines[y] = note.Fit(width).Then(row)
	}
	return lines
}

// Padded adds empty lines up to a height.
func Padded(lines []Line, height int) []Line {
	return append(lines, make([]Line, max(0, height-len(lines)))...)
}

// Call lays out a tool call so that every character of it shows, with an edit's lines in their colours.
func Call(text string, width int) (lines []Line) {
	for line := range strings.SplitSeq(safetext.Exact(text), "\n") {
		style := theme.Text
		switch {
		case strings.HasPrefix(line, "+ "):
			style = theme.Good
		case strings.HasPrefix(line, "- "):
			style = theme.Danger
		}
		for i, part := range Verbatim(style, line, width-1) {
			lines = append(lines, TextIf(i > 0, theme.Muted, "…").Then(part))
		}
	}
	return lines
}

// Kept is the layout of a long text, which is done again only when the text or the width changes.
type Kept struct {
	text  string
	width int
	lines []Line
}

// Of returns the lines, which the caller must not change.
func (k *Kept) Of(text string, width int, layOut func(text string, width int) []Line) []Line {
	if k.width != width || k.text != text {
		*k = Kept{text, width, slices.Clip(layOut(text, width))}
	}
	return k.lines
}

// Reply is Markdown in the colour of text.
func Reply(text string, width int) []Line { return Markdown(theme.Text, text, width) }
