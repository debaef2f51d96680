package ui

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

func (v *usageView) draw(s scene) []draw.Line {
	var periods []string
	for _, period := range usagePeriods() {
		periods = append(periods, period.name)
	}
	lines := []draw.Line{draw.Spread(draw.Text(theme.Muted, " By ").Then(choices(fleet.Groupings(), v.query.grouping())), choices(periods, periods[v.query.period]), s.width-1)}
	r := v.report
	switch {
	case r == nil:
		return append(lines, notice(s.sized(s.width, s.height-1), "Adding up…")...)
	case len(r.rows) == 0:
		return append(lines, notice(s.sized(s.width, s.height-1), "Nothing was spent in this period.", "Press a for another.")...)
	}
	total := draw.Join(" · ", draw.Text(theme.Bold, tree.Cost(r.total)), draw.Text(theme.Muted, tokenCount(r.total)+" tokens"),
		draw.Text(theme.Muted, humanize.Plural(r.total.Responses, "response")), draw.Text(theme.Info, hintIf(r.incomplete, "still loading")))
	box := draw.Box{Title: total, Corner: draw.Text(theme.Muted, "at list prices"), Style: theme.Border}
	lines = append(lines, box.Around(r.drawChart(s.width-draw.BoxMargin, max(2, min(10, s.height/4))), s.width)...)
	table := r.table(s.width - draw.ListMargin)
	lines = append(lines, draw.Space(1).Then(table.Header()))
	v.rowsTop = len(lines)
	return append(lines, v.list.Draw(s.width, s.height-len(lines), func(i int) draw.Line { return table.Row(r.rows[i]) })...)
}

// drawChart draws a column for each day or, where they do not fit, for each run of days.
func (r *usageReport) drawChart(width, height int) []draw.Line {
	const margin, widestColumn = 9, 12
	width -= margin
	perColumn := (len(r.daily) + width - 1) / width
	var sums []float64
	for days := range slices.Chunk(r.daily, perColumn) {
		sum := 0.0
		for _, cost := range days {
			sum += cost
		}
		sums = append(sums, sum)
	}
	each := min(widestColumn, width/len(sums))
	layout := "Jan 2"
	if len(r.daily) > 365 {
		layout = "Jan 2006"
	}
	labelEvery := (len(layout) + 2 + each) / each
	var cells []float64
	var axis draw.Line
	for i, sum := range sums {
		label := r.firstDay.AddDate(0, 0, i*perColumn).Format(layout)
		if at := i * each; i%labelEvery == 0 && at+len(label) <= width {
			axis = axis.Fit(at).Add(theme.Muted, label)
		}
		cells = append(cells, slices.Repeat([]float64{sum}, max(1, each-1))...)
		cells = append(cells, make([]float64, min(1, each-1))...)
	}
	unit := "a day"
	if perColumn > 1 {
		unit = fmt.Sprintf("in %dd", perColumn)
	}
	scale := []draw.Line{draw.Text(theme.Text, humanize.USD(slices.Max(sums))), draw.Text(theme.Muted, unit)}
	chart := draw.Beside(draw.Fill(scale, margin, height), draw.Columns(theme.Accent, cells, slices.Max(sums), height))
	return append(chart, draw.Space(margin).Then(axis))
}

func (r *usageReport) table(width int) draw.Table[fleet.UsageRow] {
	type column = draw.Column[fleet.UsageRow]
	count := func(title string, drop int, of func(fleet.Tokens) int64) column {
		return column{Title: title, Width: len(title) + 1, Right: true, Drop: drop, Cell: func(row fleet.UsageRow, _ int) draw.Line {
			return draw.Text(theme.Muted, humanize.Count(of(row.Tokens)))
		}}
	}
	name := column{Title: strings.ToUpper(string(r.query.grouping())), Width: 24, Grow: 1, Cell: func(row fleet.UsageRow, width int) draw.Line {
		return draw.Text(theme.Text, row.Key).ClipLeft(width)
	}}
	if r.query.grouping() == fleet.ByDay {
		name.Width, name.Grow = 11, 0
	}
	return draw.NewTable(width, name,
		column{Title: "COST", Width: 8, Right: true, Cell: func(row fleet.UsageRow, _ int) draw.Line { return draw.Text(theme.Bold, tree.Cost(row.Spend)) }},
		column{Title: "SHARE", Width: 5, Right: true, Drop: 2, Cell: func(row fleet.UsageRow, _ int) draw.Line {
			return draw.Text(theme.Muted, hintIf(row.USD > 0, fmt.Sprintf("%.0f%%", 100*row.USD/r.total.USD)))
		}},
		column{Width: 12, Grow: 1, Drop: 1, Cell: func(row fleet.UsageRow, width int) draw.Line {
			return draw.Repeat(theme.Accent, '━', draw.Cells(row.USD/r.most, width))
		}},
		count("INPUT", 4, func(t fleet.Tokens) int64 { return t.Input }),
		count("OUTPUT", 3, func(t fleet.Tokens) int64 { return t.Output }),
		count("CACHE READ", 5, func(t fleet.Tokens) int64 { return t.CacheRead }),
		count("CACHE WRITE", 6, func(t fleet.Tokens) int64 { return t.CacheWrite }),
	)
}
