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

func TestInputEdits(t *testing.T) {
	var in Input
	in.Insert("count 決済 uses")
	for _, step := range []struct{ key, want string }{
		{"ctrl+w", "count 決済 |"}, {"left", "count 決済| "}, {"backspace", "count 決| "}, {"ctrl+k", "count 決|"},
		{"alt+left", "count |決"}, {"delete", "count |"}, {"home", "|count "}, {"right", "c|ount "}, {"ctrl+u", "|ount "},
	} {
		in.Edit(step.key)
		if got := string(in.text[:in.cursor]) + "|" + string(in.text[in.cursor:]); got != step.want {
			t.Fatalf("after %s: %q, want %q", step.key, got, step.want)
		}
	}
}
