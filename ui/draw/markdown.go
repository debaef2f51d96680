package draw

import (
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"fleettop/internal/safetext"
	"fleettop/theme"
)

// These compile on first use, since the hook starts in the same program.
var (
	listMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *([-*+>]|\d{1,3}[.)]) +`) })
	inlineMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("`([^`]+)`" + `|\B\*\*([^* ][^*]*)\*\*\B|\[([^][]+)\]\(([^() ]+)\)`)
	})
)

// Markdown lays out a model's reply. No word is left out: a link keeps its address, and marks that
// are not understood stay as they are.
func Markdown(style theme.Style, text string, width int) (lines []Line) {
	source := strings.Split(strings.TrimSpace(safetext.Block(text)), "\n")
	for len(source) > 0 && text != "" {
		first := strings.TrimSpace(source[0])
		taken := 1
		switch title := strings.TrimLeft(first, "#"); {
		case strings.HasPrefix(first, "```"):
			code := leading(source[1:], func(line string) bool { return strings.TrimSpace(line) != "```" })
			lines = append(lines, Hang(Space(2), Verbatim(theme.Info, strings.Join(code, "\n"), width-2))...)
			taken = min(len(code)+2, len(source))
		case strings.HasPrefix(first, "|"):
			rows := leading(source, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "|") })
			lines = append(lines, markdownTable(style, rows, width)...)
			taken = len(rows)
		case title != first && strings.HasPrefix(title, " "):
			lines = append(lines, paragraph(style|theme.Bold, title[1:], width)...)
		default:
			marker := listMarker().FindString(source[0])
			head := Text(theme.Muted, strings.NewReplacer("-", "•", "*", "•", ">", "│").Replace(marker)).Clip(width / 2)
			lines = append(lines, Hang(head, paragraph(style, source[0][len(marker):], width-head.Width()))...)
		}
		source = source[taken:]
	}
	return lines
}

func leading(lines []string, holds func(string) bool) []string {
	for i, line := range lines {
		if !holds(line) {
			return lines[:i]
		}
	}
	return lines
}

// Verbatim is Wrap that keeps every space, for text in which each character counts.
func Verbatim(style theme.Style, text string, width int) (lines []Line) {
	for line := range strings.SplitSeq(ansi.Hardwrap(safetext.Block(text), max(width, 2), true), "\n") {
		lines = append(lines, Text(style, line))
	}
	return lines
}

// paragraph wraps one line of Markdown.
func paragraph(style theme.Style, text string, width int) []Line {
	if len(text) > longestLine {
		return Wrap(style, text, width)
	}
	whole := inline(style, text)
	plain := whole.String()
	lines := Wrap(style, plain, width)
	done, cells := 0, 0
	for i, line := range lines {
		gap := strings.Index(plain[done:], line.String())
		if gap < 0 {
			break
		}
		lines[i] = whole.Cut(cells+gap, cells+gap+line.Width())
		done += gap + len(line.String())
		cells += gap + line.Width()
	}
	return Padded(lines, 1)
}

func inline(style theme.Style, text string) (line Line) {
	done := 0
	for _, at := range inlineMark().FindAllStringSubmatchIndex(text, -1) {
		part := func(group int) string { return text[at[2*group]:at[2*group+1]] }
		line = append(line, Text(style, text[done:at[0]])...)
		switch done = at[1]; text[at[0]] {
		case '`':
			line = append(line, Text(theme.Info, part(1))...)
		case '*':
			line = append(line, inline(style|theme.Bold, part(2))...)
		default:
			line = append(line, Text(style, part(3)).Add(theme.Muted, " ("+part(4)+")")...)
		}
	}
	return line.Add(style, text[done:])
}

// markdownTable lines up the cells or, where they do not fit, wraps each row.
func markdownTable(style theme.Style, source []string, width int) (lines []Line) {
	var rows [][]Line
	var widths []int
	for _, row := range source {
		if strings.Trim(row, "|-: ") == "" {
			continue
		}
		var cells []Line
		for i, cell := range strings.Split(strings.Trim(strings.TrimSpace(row), "|"), "|") {
			cells = append(cells, inline(style, strings.TrimSpace(cell)))
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], cells[i].Width())
		}
		rows = append(rows, cells)
	}
	for _, cells := range rows {
		for i := range cells {
			cells[i] = cells[i].Fit(widths[i])
		}
		if lines = append(lines, Join(" │ ", cells...)); lines[len(lines)-1].Width() > width {
			return Wrap(style, strings.Join(source, "\n"), width)
		}
	}
	return lines
}
