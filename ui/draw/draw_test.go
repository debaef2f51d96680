package draw

import (
	"strconv"
	"testing"

	"charm.land/bubbles/v2/viewport"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"fleettop/theme"
)

func TestLinesTakeExactlyTheirWidth(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "Z ", "決済", "é", "e\u0301", "👩‍👩‍👧", "👍🏽", "❤️", "\x1b[31m", "\t", "\xff", "İ",
	})
	rapid.Check(t, func(t *rapid.T) {
		var line Line
		for _, piece := range rapid.SliceOf(pieces).Draw(t, "pieces") {
			line = line.Add(theme.Text, piece+piece)
		}
		width := rapid.IntRange(0, 30).Draw(t, "width")
		for _, fitted := range []Line{
			line.Fit(width), line.Right(width), line.ClipLeft(width).Fit(width), line.Highlight("z").Fit(width),
		} {
			if text := fitted.String(); ansi.StringWidth(text) != width || ansi.StringWidthWc(text) != width {
				t.Fatalf("%q is not %d wide", text, width)
			}
		}
	})
}

// BenchmarkScroll is why lists and diffs are drawn here, and only short texts go through Bubbles' viewport:
// each snapshot brings new rows, of which a list styles just those in view.
func BenchmarkScroll(b *testing.B) {
	const rows, width, height = 10_000, 160, 50
	colours, _ := theme.New(theme.Choice{}, theme.Terminal{Background: theme.Dark})
	row := func(i int) Line {
		return Text(theme.Bold, "Research topic "+strconv.Itoa(i)).Add(theme.Good, " running")
	}
	var painted []string
	for i := range rows {
		painted = append(painted, row(i).Paint(colours))
	}
	port := viewport.New(viewport.WithWidth(width), viewport.WithHeight(height))
	port.SetContentLines(painted)
	b.Run("list", func(b *testing.B) {
		list := List{count: rows}
		for b.Loop() {
			list.Cursor = (list.Cursor + height) % rows
			Block(colours, list.Draw(width, height, row), width, height)
		}
	})
	b.Run("viewport", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			port.SetYOffset(i * height % rows)
			port.View()
		}
	})
	b.Run("viewport-with-new-rows", func(b *testing.B) {
		for b.Loop() {
			port.SetContentLines(painted)
			port.View()
		}
	})
}
