package draw

import (
	"math"
	"slices"
	"strings"

	"fleettop/theme"
)

// Cells is how many of width cells a share from 0 to 1 fills. Anything above nothing shows, and
// only the whole fills them all.
func Cells(share float64, width int) int {
	switch {
	case share >= 1:
		return width
	case share > 0:
		return max(1, min(width-1, int(math.Round(share*float64(width)))))
	}
	return 0
}

// Gauge is a share from 0 to 1 on a track of width cells, whose colour warns as it nears its limit.
func Gauge(share float64, width int) Line {
	style := theme.Good
	switch {
	case share >= 0.9:
		style = theme.Danger
	case share >= 0.7:
		style = theme.Warn
	}
	full := Cells(share, width)
	return Repeat(style, '■', full).Then(Repeat(theme.Border, '·', width-full))
}

// Columns charts values as columns one cell wide, in which top reaches the full height.
func Columns(style theme.Style, values []float64, top float64, height int) []Line {
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	lines := make([]Line, height)
	glyphs := make([]rune, len(values))
	for row := range lines {
		for i, value := range values {
			glyphs[i] = eighths[max(0, min(8, Cells(value/top, height*8)-(height-1-row)*8))]
		}
		lines[row] = Line{{text: string(glyphs), width: len(glyphs), style: style}}
	}
	return lines
}

// Spark charts values on one line, against the largest of them.
func Spark(style theme.Style, values []float64) Line {
	top := slices.Max(values)
	raised := make([]float64, len(values))
	for i, value := range values {
		raised[i] = max(value, top/8)
	}
	return Columns(style, raised, top, 1)[0]
}

// Dashed runs a dashed line through the empty cells of one line of a chart, to mark a limit.
func Dashed(chart Line, style theme.Style) Line {
	var line Line
	for _, s := range chart {
		for i, run := range strings.Split(s.text, " ") {
			line = append(append(line, Repeat(style, '-', min(i, 1))...), Text(s.style, run)...)
		}
	}
	return line
}
