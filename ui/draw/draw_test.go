package draw

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"fleettop/theme"
)

func TestLinesTakeExactlyTheirWidth(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "Z ", "決済", "é", "e\u0301", "👩‍👩‍👧", "👍🏽", "❤️", "\x1b[31m", "\t", "\xff", "İ"})
	rapid.Check(t, func(t *rapid.T) {
		var line Line
		for _, piece := range rapid.SliceOf(pieces).Draw(t, "pieces") {
			line = line.Add(theme.Text, piece+piece)
		}
		width := rapid.IntRange(0, 30).Draw(t, "width")
		for _, fitted := range []Line{line.Fit(width), line.Right(width), line.ClipLeft(width).Fit(width), line.Highlight("z").Fit(width)} {
			if text := fitted.String(); ansi.StringWidth(text) != width || ansi.StringWidthWc(text) != width {
				t.Fatalf("%q is not %d wide", text, width)
			}
		}
	})
}
