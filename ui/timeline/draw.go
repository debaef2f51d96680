package timeline

import (
	"fmt"
	"slices"
	"time"

	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Draw is part of kit.View.
func (v *View) Draw(s kit.Scene) string {
	if len(v.lanes) == 0 {
		return s.Notice("There is nothing to chart yet.",
			"The timeline shows when a session's agents ran, and where the money went.")
	}
	now := s.Clock.Now
	type column = draw.Column[*lane]
	bar := func(l *lane, _ int) draw.Line { return v.chart.bar(l, now) }
	status := func(l *lane, _ int) draw.Line { return describe.Status(l.node.Status()) }
	cost := func(l *lane, _ int) draw.Line { return draw.Text(theme.Text, humanize.Spend(l.own())) }
	table := draw.NewTable(s.Width-draw.ListMargin,
		column{Width: min(34, max(16, s.Width/4)), Cell: v.laneName},
		column{Width: 1, Grow: 1, Cell: bar},
		column{Width: 9, Drop: 1, Cell: status},
		column{Width: 7, Right: true, Cell: cost},
	)
	key := chartKey{columns: max(1, table[1].Width), zoom: v.zoom, center: v.center, second: now.Unix()}
	if !v.chart.open {
		v.chart.key.second = key.second
	}
	if key != v.chart.key {
		v.chart = newChart(v.lanes, key, now)
	}
	if v.chart.open {
		s.Clock.RedrawIn(time.Second)
	}
	lines := append([]draw.Line{v.title(s)}, v.drawCharts(s, table[0].Width+2)...)
	v.rowsTop = len(lines)
	row := func(i int) draw.Line { return table.Row(v.lanes[i]) }
	return s.Fill(append(lines, v.list.Draw(s.Width, s.Height-len(lines), row)...))
}

func (v *View) title(s kit.Scene) draw.Line {
	var title draw.Line
	if v.subject.Sweep != nil {
		title = describe.SweepTitle(v.subject.Sweep)
	} else {
		title = describe.SessionTitle(v.subject.Session)
	}
	right := draw.Join(" · ",
		draw.TextIf(v.byCost, theme.Muted, "by cost"),
		draw.TextIf(v.zoom > 0, theme.Info, fmt.Sprintf("zoom ×%d", 1<<v.zoom)),
		draw.Text(theme.Muted, s.Clock.Stamp(v.chart.window.Start)),
		draw.Text(theme.Bold, humanize.Spend(v.subject.Spend())))
	return draw.Spread(draw.Space(1).Then(title), right, s.Width-1)
}

func (v *View) laneName(l *lane, _ int) draw.Line {
	switch {
	case l.node.Agent != nil:
		return draw.Space(min(l.node.Agent.Depth-1, 4)).Add(theme.Text, l.node.Name())
	case v.subject.Sweep != nil:
		return draw.Text(theme.Text, l.node.Name())
	}
	return draw.Text(theme.Text, "main thread")
}

// drawCharts draws the two charts and the axis, each to the right of a margin that describes it.
func (v *View) drawCharts(s kit.Scene, margin int) []draw.Line {
	c := &v.chart
	height := max(2, min(6, s.Height/7))
	beside := func(columns []draw.Line, notes ...draw.Line) []draw.Line {
		return draw.InMargin(draw.Hang(draw.Space(1), notes), margin, columns)
	}
	peak := slices.Max(c.atOnce)
	limit := v.limit()
	atOnce := draw.Columns(theme.Good, c.atOnce, max(peak, limit), height)
	peakNote := draw.Text(theme.Muted, fmt.Sprintf("peak %.0f, no cap", peak))
	if limit > 0 {
		peakNote = draw.Text(theme.Muted, fmt.Sprintf("peak %.0f, cap %.0f", peak, limit))
		y := height - draw.Cells(limit/max(peak, limit), height)
		atOnce[y] = draw.Dashed(atOnce[y], theme.Danger)
	}
	most := slices.Max(c.spend)
	spend := draw.Columns(theme.Info, c.spend, most, height)
	return slices.Concat(
		beside(atOnce, draw.Text(theme.Bold, "Agents at once"), peakNote),
		make([]draw.Line, height/4),
		beside(spend, draw.Text(theme.Bold, "Spend"), draw.Text(theme.Muted, "peak "+humanize.USD(most)+" a column")),
		[]draw.Line{draw.Space(margin).Then(c.axis(s.Clock.Now.Location()))},
	)
}

// limit is the cap on agents at once, or 0 for none.
func (v *View) limit() float64 {
	if v.subject.Sweep != nil {
		return float64(v.subject.Sweep.Width)
	}
	if limit := v.subject.Session.Caps.Concurrency.Limit; limit != nil {
		return *limit
	}
	return 0
}

func (c *chart) axis(zone *time.Location) draw.Line {
	layout := "15:04"
	if shown := c.window.Length(); shown < 20*time.Minute {
		layout = "15:04:05"
	} else if shown > 20*time.Hour {
		layout = "Jan 2 15:04"
	}
	var line draw.Line
	columns := c.key.columns
	every := len(layout) + 8
	for x := 0; x+len(layout)+2 <= columns; x += every {
		at := c.window.Start.Add(c.window.Length() / time.Duration(columns) * time.Duration(x))
		line = line.Then(draw.Repeat(theme.Border, '─', x-line.Width())).Add(theme.Border, "┬").Add(theme.Muted,
			at.In(zone).Format(layout))
	}
	return line.Then(draw.Repeat(theme.Border, '─', columns-line.Width()))
}

func (c *chart) bar(l *lane, now time.Time) draw.Line {
	style := describe.StatusStyle(l.node.Status())
	if style == theme.Muted {
		style = theme.Accent
	}
	var line draw.Line
	for _, span := range l.spans {
		if start, end, shown := c.place(span, now); shown {
			line = line.Then(draw.Space(c.column(start) - line.Width()))
			line = line.Then(draw.Repeat(style, '━', c.column(end)+1-line.Width()))
		}
	}
	return line
}
