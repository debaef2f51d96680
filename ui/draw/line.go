// Package draw makes rows of styled text: lists, tables and charts. Text from outside reaches the
// screen through Text, which makes it safe, so no view can let an escape sequence through.
package draw

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"fleettop/internal/safetext"
	"fleettop/theme"
)

// Line is a run of styled text. Its methods return new lines.
type Line []span

type span struct {
	text    string
	width   int
	style   theme.Style
	painted bool // its text has its own sequences, and its style means nothing
}

// longestLine bounds the work on a title or an error of any size; no terminal is this wide.
const longestLine = 4096

// Text returns a line of text in one style.
func Text(style theme.Style, text string) Line {
	if text == "" {
		return nil
	}
	if isPlain(text) {
		return Line{{text: text, width: len(text), style: style}}
	}
	text = strings.Map(dropJoiner, safetext.Line(text[:min(len(text), longestLine)]))
	return Line{{text: text, width: ansi.StringWidth(text), style: style}}
}

// Painted takes one line from a Bubbles component into a row. What that was given must be safe already.
func Painted(view string) Line {
	if view == "" {
		return nil
	}
	return Line{{text: view, width: ansi.StringWidth(view), painted: true}}
}

func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// dropJoiner drops what fuses emoji: terminals disagree on the width of the result.
func dropJoiner(r rune) rune {
	if r == '\u200d' || r == '\ufe0f' || r >= 0x1f3fb && r <= 0x1f3ff {
		return -1
	}
	return r
}

// Repeat returns count copies of a glyph that is one cell wide.
func Repeat(style theme.Style, glyph rune, count int) Line {
	if count <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(string(glyph), count), width: count, style: style}}
}

// Space returns blank cells.
func Space(count int) Line { return Repeat(theme.Text, ' ', count) }

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, Text(theme.Muted, separator)...)
		}
		joined = append(joined, part...)
	}
	return joined
}

// JoinWithin is Join that leaves out each later part that does not fit whole.
func JoinWithin(width int, separator string, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if longer := Join(separator, joined, part); len(joined) == 0 || longer.Width() <= width {
			joined = longer
		}
	}
	return joined.Clip(width)
}

// Spread puts left and right at the two ends of width cells. It is left that gets cut.
func Spread(left, right Line, width int) Line {
	if len(right) == 0 {
		return left.Fit(width)
	}
	right = right.Clip(width)
	room := width - right.Width()
	return left.Clip(room - 1).Fit(room).Then(right)
}

// Add appends text in a style.
func (l Line) Add(style theme.Style, text string) Line { return l.Then(Text(style, text)) }

// Then appends a line.
func (l Line) Then(next Line) Line { return slices.Concat(l, next) }

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

// Cut returns the cells from one column up to another. Half of a wide character becomes a space.
func (l Line) Cut(from, to int) Line {
	var cut Line
	for _, s := range l {
		start := max(from, 0)
		end := min(to, s.width)
		from = from - s.width
		to = to - s.width
		if start >= end {
			continue
		}
		switch {
		case end-start == s.width:
		case s.painted:
			s.text = ansi.Cut(s.text, start, end)
			s.text += strings.Repeat(" ", max(0, end-start-ansi.StringWidth(s.text)))
		default:
			s.text = cutCells(s.text, start, end)
		}
		s.width = end - start
		cut = append(cut, s)
	}
	return cut
}

func cutCells(text string, start, end int) string {
	var out strings.Builder
	for at := 0; text != "" && at < end; {
		cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		if at >= start && at+width <= end {
			out.WriteString(cluster)
		} else {
			out.WriteString(strings.Repeat(" ", max(0, min(at+width, end)-max(at, start))))
		}
		text = text[len(cluster):]
		at = at + width
	}
	return out.String()
}

// Clip shortens the line to width, ending it in an ellipsis if anything is lost.
func (l Line) Clip(width int) Line {
	switch {
	case width <= 0:
		return nil
	case l.Width() <= width:
		return l
	}
	return l.Cut(0, width-1).Add(theme.Muted, "…")
}

// ClipLeft is Clip that keeps the end, as suits a path.
func (l Line) ClipLeft(width int) Line {
	whole := l.Width()
	if whole <= width || width <= 0 {
		return l.Clip(width)
	}
	return Text(theme.Muted, "…").Then(l.Cut(whole-width+1, whole))
}

// Fit clips or pads the line to exactly width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	if l.Width() < width {
		return l.Then(Space(width - l.Width()))
	}
	return l
}

// Right is Fit with the padding on the left.
func (l Line) Right(width int) Line {
	l = l.Clip(width)
	return Space(width - l.Width()).Then(l)
}

// With adds attributes to the whole line.
func (l Line) With(attributes theme.Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style |= attributes
	}
	return l
}

// In puts the whole line in one style.
func (l Line) In(style theme.Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = style
	}
	return l
}

// String is the line's text without its styles.
func (l Line) String() string {
	var out strings.Builder
	for _, s := range l {
		out.WriteString(s.text)
	}
	return out.String()
}

// Highlight marks each place where the line holds text, in any letter case.
func (l Line) Highlight(text string) Line {
	if text == "" {
		return l
	}
	whole := strings.ToLower(l.String())
	text = strings.ToLower(text)
	for from := 0; ; {
		at := strings.Index(whole[from:], text)
		if at < 0 {
			return l
		}
		from += at + len(text)
		end := ansi.StringWidth(whole[:from])
		start := end - ansi.StringWidth(text)
		l = l.Cut(0, start).Then(l.Cut(start, end).In(theme.Warn | theme.Reverse)).Then(l.Cut(end, l.Width()))
	}
}

// Paint turns the line into what a terminal is sent.
func (l Line) Paint(t *theme.Theme) string {
	var out strings.Builder
	l.paint(&out, t)
	return out.String()
}

func (l Line) paint(out *strings.Builder, t *theme.Theme) {
	for _, s := range l {
		if s.painted {
			out.WriteString(s.text)
		} else {
			t.Paint(out, s.style, s.text)
		}
	}
}
