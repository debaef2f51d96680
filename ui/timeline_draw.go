package ui

import (
	"fmt"
	"slices"
	"time"

	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

func (v *timelineView) draw(s scene) []draw.Line {
	if len(v.lanes) == 0 {
		return notice(s, "There is nothing to chart yet.", "The timeline shows when a session's agents ran, and where the money went.")
	}
	now := s.clock.now
	type column = draw.Column[*lane]
	table := draw.NewTable(s.width-draw.ListMargin,
		column{Width: min(34, max(16, s.width/4)), Cell: laneName},
		column{Width: 1, Grow: 1, Cell: func(l *lane, _ int) draw.Line { return v.chart.bar(l, now) }},
		column{Width: 9, Drop: 1, Cell: func(l *lane, _ int) draw.Line { return statusText(l.status) }},
		column{Width: 7, Right: true, Cell: func(l *lane, _ int) draw.Line { return draw.Text(theme.Text, tree.Cost(l.own())) }},
	)
	key := chartKey{columns: max(1, table[1].Width), zoom: v.zoom, center: v.center, second: now.Unix()}
	if !v.chart.open {
		v.chart.key.second = key.second
	}
	if key != v.chart.key {
		v.chart = newTimelineChart(v.lanes, key, now)
	}
	if v.chart.open {
		s.clock.redrawIn(time.Second)
	}
	lines := append([]draw.Line{v.title(s)}, v.drawCharts(s, table[0].Width+2)...)
	v.rowsTop = len(lines)
	return append(lines, v.list.Draw(s.width, s.height-len(lines), func(i int) draw.Line { return table.Row(v.lanes[i]) })...)
}

func (v *timelineView) title(s scene) draw.Line {
	var title draw.Line
	if v.subject.Sweep != nil {
		title = sweepTitle(v.subject.Sweep)
	} else {
		title = sessionTitle(v.subject.Session)
	}
	right := draw.Join(" · ", draw.Text(theme.Muted, hintIf(v.byCost, "by cost")), draw.Text(theme.Info, hintIf(v.zoom > 0, fmt.Sprintf("zoom ×%d", 1<<v.zoom))),
		draw.Text(theme.Muted, s.clock.stamp(v.chart.window.Start)), draw.Text(theme.Bold, tree.Cost(tree.Spend(v.subject))))
	return draw.Spread(draw.Space(1).Then(title), right, s.width-1)
}

func laneName(l *lane, _ int) draw.Line {
	if l.node.Agent == nil {
		return draw.Text(theme.Text, l.name)
	}
	return draw.Space(min(l.node.Agent.Depth-1, 4)).Add(theme.Text, l.name)
}

// drawCharts draws the two charts and the axis, each to the right of a margin that describes it.
func (v *timelineView) drawCharts(s scene, margin int) []draw.Line {
	c, height := &v.chart, max(2, min(6, s.height/7))
	beside := func(chart []draw.Line, notes ...draw.Line) []draw.Line {
		return draw.Beside(draw.Fill(draw.Hang(draw.Space(1), notes), margin, height), chart)
	}
	peak, limit := slices.Max(c.atOnce), v.limit()
	atOnce := draw.Columns(theme.Good, c.atOnce, max(peak, limit), height)
	peakNote := draw.Text(theme.Muted, fmt.Sprintf("peak %.0f, no cap", peak))
	if limit > 0 {
		peakNote = draw.Text(theme.Muted, fmt.Sprintf("peak %.0f, cap %.0f", peak, limit))
		y := height - draw.Cells(limit/max(peak, limit), height)
		atOnce[y] = draw.Dashed(atOnce[y], theme.Danger)
	}
	most := slices.Max(c.spend)
	return slices.Concat(
		beside(atOnce, draw.Text(theme.Bold, "Agents at once"), peakNote),
		make([]draw.Line, height/4),
		beside(draw.Columns(theme.Info, c.spend, most, height), draw.Text(theme.Bold, "Spend"), draw.Text(theme.Muted, "peak "+humanize.USD(most)+" a column")),
		[]draw.Line{draw.Space(margin).Then(c.axis(s.clock.now.Location()))},
	)
}

// limit is the cap on agents at once, or 0 for none.
func (v *timelineView) limit() float64 {
	if v.subject.Sweep != nil {
		return float64(v.subject.Sweep.Width)
	}
	if limit := v.subject.Session.Caps.Concurrency.Limit; limit != nil {
		return *limit
	}
	return 0
}

func (c *timelineChart) axis(zone *time.Location) draw.Line {
	layout := "15:04"
	if shown := length(c.window); shown < 20*time.Minute {
		layout = "15:04:05"
	} else if shown > 20*time.Hour {
		layout = "Jan 2 15:04"
	}
	var line draw.Line
	columns, every := c.key.columns, len(layout)+8
	for x := 0; x+len(layout)+2 <= columns; x += every {
		at := c.window.Start.Add(length(c.window) / time.Duration(columns) * time.Duration(x))
		line = line.Then(draw.Repeat(theme.Border, '─', x-line.Width())).Add(theme.Border, "┬").Add(theme.Muted, at.In(zone).Format(layout))
	}
	return line.Then(draw.Repeat(theme.Border, '─', columns-line.Width()))
}

func (c *timelineChart) bar(l *lane, now time.Time) draw.Line {
	style := statusStyle(l.status)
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
