package sweeps

import (
	"slices"
	"sort"
	"strconv"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

const (
	gridLabel = 11 // the margin that holds "wave 100"
	gridCell  = 2
)

// itemGrid shows a sweep's items as one glyph each, a wave to a line or, if it is long, to several.
type itemGrid struct {
	of      fleet.Ref
	sweep   *fleet.Sweep
	starts  []int // the first item of each line, and then the number of items
	perLine int
	cursor  int
	top     int
	height  int
}

func (g *itemGrid) show(sweep *fleet.Sweep) {
	if g.of != sweep.Ref() || len(g.sweep.Items) != len(sweep.Items) {
		*g = itemGrid{of: sweep.Ref()}
	}
	g.sweep = sweep
}

func (g *itemGrid) layOut(perLine int) {
	items := g.sweep.Items
	g.perLine = perLine
	g.starts = nil
	for i := range items {
		if i == 0 || i-g.starts[len(g.starts)-1] == perLine || !g.sweep.Rolling && items[i].Wave != items[i-1].Wave {
			g.starts = append(g.starts, i)
		}
	}
	g.starts = append(g.starts, len(items))
}

func (g *itemGrid) lineOf(item int) int { return sort.SearchInts(g.starts, item+1) - 1 }

func (g *itemGrid) move(by int) { g.cursor = max(0, min(g.cursor+by, len(g.sweep.Items)-1)) }

func (g *itemGrid) moveRows(by int) {
	if len(g.starts) > 1 {
		from := g.lineOf(g.cursor)
		to := max(0, min(from+by, len(g.starts)-2))
		g.cursor = min(g.starts[to]+g.cursor-g.starts[from], g.starts[to+1]-1)
	}
}

func isFailed(item fleet.SweepItem) bool { return item.Status == fleet.ItemFailed }

func (g *itemGrid) nextFailed(fromStart bool) {
	if at := slices.IndexFunc(g.sweep.Items[g.cursor+1:], isFailed); at >= 0 && !fromStart {
		g.cursor += at + 1
	} else {
		g.cursor = max(0, slices.IndexFunc(g.sweep.Items, isFailed))
	}
}

func (g *itemGrid) click(x, y int) bool {
	if y < 0 || y >= g.height || x < gridLabel {
		return false
	}
	g.cursor = min(g.starts[g.top+y]+(x-gridLabel)/gridCell, g.starts[g.top+y+1]-1)
	return true
}

// draw keeps the cursor in view or, without one, the work in progress.
func (g *itemGrid) draw(width, height int, focused bool) []draw.Line {
	if perLine := max(1, (width-gridLabel-1)/gridCell); perLine != g.perLine {
		g.layOut(perLine)
	}
	items := g.sweep.Items
	count := len(g.starts) - 1
	g.height = min(height, count)
	anchor := g.lineOf(g.cursor)
	if !focused && g.sweep.Live() {
		anchor = g.lineOf(g.sweep.Done())
	}
	g.top = max(0, min(max(g.top, anchor-g.height+1), anchor, count-g.height))
	lines := make([]draw.Line, g.height)
	for y := range lines {
		start := g.starts[g.top+y]
		end := g.starts[g.top+y+1]
		label := ""
		if g.sweep.Rolling {
			label = " " + strconv.Itoa(start+1)
		} else if y == 0 || items[start].Wave != items[start-1].Wave {
			label = " wave " + strconv.Itoa(items[start].Wave)
		}
		line := draw.Text(theme.Muted, label).Fit(gridLabel)
		for i := start; i < end; i++ {
			glyph := itemGlyph(items[i].Status)
			if focused && i == g.cursor {
				glyph = glyph.With(theme.Reverse | theme.Bold)
			}
			line = append(append(line, glyph...), draw.Space(1)...)
		}
		lines[y] = line
	}
	return lines
}

func itemGlyph(status fleet.ItemStatus) draw.Line {
	switch status {
	case fleet.ItemSucceeded:
		return draw.Text(theme.Good, "✓")
	case fleet.ItemUnchanged:
		return draw.Text(theme.Warn, "=")
	case fleet.ItemFailed:
		return draw.Text(theme.Danger|theme.Bold, "✗")
	case fleet.ItemRunning:
		return draw.Text(theme.Accent, "●")
	}
	return draw.Text(theme.Muted, "·")
}

func itemLegend() draw.Line {
	var line draw.Line
	statuses := []fleet.ItemStatus{
		fleet.ItemSucceeded, fleet.ItemUnchanged, fleet.ItemFailed, fleet.ItemRunning, fleet.ItemPending,
	}
	for _, status := range statuses {
		line = draw.Join("  ", line, itemGlyph(status).Add(theme.Muted, " "+string(status)))
	}
	return line
}
