package details

import (
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// block is one entry of a transcript or, for a tool call, the call with its result.
type block struct {
	fleet.Entry
	result  *fleet.Entry
	flipped bool // folded or unfolded against the rest

	lines []draw.Line
	shape blockShape // what lines was laid out for
}

type blockShape struct {
	width  int
	open   bool
	result *fleet.Entry
}

func newPage(read fleet.TranscriptPage) page {
	p := page{start: read.Start, end: read.End}
	for _, entry := range read.Entries {
		p.blocks = append(p.blocks, &block{Entry: entry})
	}
	return p
}

// pairResults moves each result into its call, and returns the blocks that are left.
func pairResults(blocks []*block) []*block {
	calls := map[string]*block{}
	shown := blocks[:0]
	for _, b := range blocks {
		if call := calls[b.CallID]; call != nil && b.Kind == fleet.EntryToolResult {
			call.result = &b.Entry
			continue
		}
		if b.Kind == fleet.EntryToolCall && b.CallID != "" {
			calls[b.CallID] = b
		}
		shown = append(shown, b)
	}
	return shown
}

func (b *block) layOut(width int, openAll bool) []draw.Line {
	if shape := (blockShape{width, openAll != b.flipped, b.result}); shape != b.shape || b.lines == nil {
		b.shape, b.lines = shape, b.draw(max(width, 20), shape.open)
	}
	return b.lines
}

func (b *block) draw(width int, open bool) []draw.Line {
	const promptLines = 6
	arrow := draw.Text(theme.Accent, "▸ ")
	if open {
		arrow = draw.Text(theme.Accent, "▾ ")
	}
	var head draw.Line
	switch b.Kind {
	case fleet.EntryAssistant:
		return draw.Hang(draw.Text(theme.Good, "● "), draw.Reply(b.Text, width-2))
	case fleet.EntryUser:
		lines := draw.Wrap(theme.Bold, b.Text, width-2)
		if !open {
			lines = draw.Head(lines, promptLines, width-2)
		}
		return draw.Hang(draw.Text(theme.Accent|theme.Bold, "› "), lines)
	case fleet.EntryToolCall:
		head = arrow.Add(theme.Info|theme.Bold, b.Tool+" ").Add(theme.Text, b.Summary)
		head = draw.Spread(head, resultNote(b.result), width)
	case fleet.EntryToolResult:
		head = arrow.Add(theme.Info, "result ").Add(theme.Muted, kit.If(!open, b.Text))
		head = draw.Spread(head, resultNote(&b.Entry), width)
	case fleet.EntryThinking:
		head = arrow.Add(theme.Muted, "thinking "+kit.If(!open, b.Text)).Clip(width)
	default:
		head = arrow.Add(theme.Warn, "notice ").Add(theme.Muted, kit.If(!open, b.Text)).Clip(width)
	}
	lines := []draw.Line{head}
	if open {
		lines = append(lines, draw.Hang(draw.Space(4), draw.Wrap(theme.Muted, b.Text, width-4))...)
	}
	if open && b.result != nil {
		style := theme.Text
		if b.result.IsError {
			style = theme.Danger
		}
		result := draw.Wrap(style, b.result.Text, width-4)
		lines = append(lines, draw.Hang(draw.Text(theme.Border, "  └ "), result)...)
	}
	return lines
}

func resultNote(result *fleet.Entry) draw.Line {
	switch {
	case result == nil:
		return nil
	case result.IsError:
		return draw.Text(theme.Danger, "✗ error")
	}
	lines := strings.Count(strings.TrimRight(result.Text, "\n"), "\n") + 1
	return draw.Text(theme.Muted, humanize.Plural(lines, "line"))
}
