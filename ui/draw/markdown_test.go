package draw

import (
	"strings"
	"testing"

	"fleettop/theme"
)

func TestMarkdownKeepsEveryWord(t *testing.T) {
	for source, want := range map[string]string{
		"## A **b**\n\n- one `two` three four five\n  1. six": "A b\n\n• one two three four\n  five\n  1. six",
		"```go\n  a**b**\n```\n2**3**4 [x](y)":                "    a**b**\n2**3**4 x (y)",
		"| a | bb |\n|---|:-:|\n| 漢字 | d |":                   "a    │ bb\n漢字 │ d ",
		"```\nnever closed":                                   "  never closed",
		"#1 \x1b[2J":                                          "#1 " + Text(theme.Text, "\x1b[2J").String(),
	} {
		var got []string
		for _, line := range Reply(source, 20) {
			got = append(got, line.String())
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("%q is drawn as %q, want %q", source, got, want)
		}
	}
}
