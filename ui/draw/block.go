package draw

import (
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
		hung[i], head = head.Then(line), indent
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

// Fill cuts or pads lines to exactly width by height.
func Fill(lines []Line, width, height int) []Line {
	filled := make([]Line, max(height, 0))
	for i := range filled {
		if i < len(lines) {
			filled[i] = lines[i]
		}
		filled[i] = filled[i].Fit(width)
	}
	return filled
}

// Beside puts two blocks side by side. The left one must be filled, and at least as tall.
func Beside(left, right []Line) []Line {
	for i, line := range right {
		left[i] = left[i].Then(line)
	}
	return left
}

// Center puts a block in the middle of width by height.
func Center(lines []Line, width, height int) []Line {
	return Over(Fill(nil, width, height), lines)
}

// Over draws top on the middle of a filled block.
func Over(base, top []Line) []Line {
	if len(base) == 0 {
		return base
	}
	width, topWidth := base[0].Width(), 0
	for _, line := range top {
		topWidth = min(width, max(topWidth, line.Width()))
	}
	x, y := (width-topWidth)/2, max(0, (len(base)-len(top))/2)
	for i, line := range top[:min(len(top), len(base))] {
		base[y+i] = base[y+i].Cut(0, x).Then(line.Fit(topWidth)).Then(base[y+i].Cut(x+topWidth, width))
	}
	return base
}

// Box is a frame with text set into its edges.
type Box struct {
	Title, Corner, Foot Line // top left, top right and bottom left
	Style               theme.Style
}

// BoxMargin is the width that a box's frame and padding take.
const BoxMargin = 4

// Around frames lines, to a total of width cells.
func (b Box) Around(lines []Line, width int) []Line {
	framed := []Line{b.edge('╭', '╮', b.Title, b.Corner, width)}
	for _, line := range lines {
		framed = append(framed, Text(b.Style, "│ ").Then(line.Fit(width-BoxMargin)).Add(b.Style, " │"))
	}
	return append(framed, b.edge('╰', '╯', b.Foot, nil, width))
}

func (b Box) edge(first, last rune, left, right Line, width int) Line {
	spaced := func(l Line, room int) Line {
		if len(l) == 0 || room < 3 {
			return nil
		}
		return Space(1).Then(l.Clip(room - 2)).Then(Space(1))
	}
	right = spaced(right, width*2/3)
	left = spaced(left, width-3-right.Width())
	rule := Repeat(b.Style, '─', width-2-left.Width()-right.Width())
	return Repeat(b.Style, first, 1).Then(left).Then(rule).Then(right).Then(Repeat(b.Style, last, 1))
}

// Rule is a horizontal line that starts with a title.
func Rule(title Line, width int) Line {
	title = title.Clip(width - 2).Then(Space(1))
	return title.Then(Repeat(theme.Border, '─', width-title.Width()))
}
