package usage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Draw is part of kit.View.
func (v *View) Draw(s kit.Scene) string {
	r := v.report
	heading := []draw.Line{v.drawChoices(groupings(s.Snapshot), s.Width-1)}
	if r != nil && len(r.faults) > 0 {
		heading = append(heading, draw.Text(theme.Warn, " "+strings.Join(r.faults, "; ")))
	}
	choices := s.Rows(heading...)
	switch {
	case r == nil, len(r.rows) == 0 && len(r.awaited) > 0:
		return kit.Stack(choices, s.Below(choices).Notice("Adding up…"))
	case len(r.rows) == 0:
		advice := "Press " + s.Keys.Label(keyPeriod) + " for another."
		return kit.Stack(choices, s.Below(choices).Notice("Nothing was spent in this period.", advice))
	}
	box := kit.Box{Title: r.drawTotal(), Corner: draw.Text(theme.Muted, "at list prices"), Style: theme.Border}
	chart := r.drawChart(s.Inside().Width, max(2, min(10, s.Height/4)))
	top := kit.Stack(choices, box.Around(s, s.Sized(s.Inside().Width, len(chart)).Fill(chart)))
	v.rowsTop = kit.HeightOf(top) + 1
	room := s.Below(top)
	table := r.table(s.Width - draw.ListMargin)
	row := func(i int) draw.Line { return table.Row(r.rows[i]) }
	return kit.Stack(top, room.Fill(table.Draw(&v.list, room.Width, room.Height, row)))
}

func (v *View) drawChoices(groupings []fleet.Grouping, width int) draw.Line {
	var names []string
	for _, period := range periods() {
		names = append(names, period.name)
	}
	by := draw.Text(theme.Muted, " By ").Then(draw.Choices(groupings, v.query.top()))
	if len(v.above) > 0 {
		by = nil
		for _, level := range v.above {
			by = draw.Join(" ›", by, draw.Text(theme.Bold, " "+level.name).Clip(width/3))
		}
	}
	chosen := names[v.query.period]
	periods := draw.Choices(names, chosen)
	if by.Width()+periods.Width() >= width {
		periods = draw.Choices([]string{chosen}, chosen)
	}
	return draw.Spread(by, periods, width)
}

func (r *report) nameOf(row fleet.UsageRow) string {
	switch spender := row.Spender; {
	case spender.SessionID == "":
		return row.Key
	case r.query.grouping() == fleet.BySession:
		where := fleet.Ref{Origin: spender.Origin, ID: filepath.Base(spender.Project)}.String()
		return where + " · " + cmp.Or(spender.Name, fleet.ShortID(row.Key)+" "+fleet.TranscriptGone)
	case spender.AgentID == "":
		return fleet.MainThread
	default:
		return cmp.Or(spender.Name, strings.TrimSpace(spender.AgentType+" "+row.Key))
	}
}

func (r *report) drawTotal() draw.Line {
	return draw.Join(" · ",
		draw.Text(theme.Bold, humanize.Spend(r.total)),
		draw.Text(theme.Muted, humanize.Tokens(r.total)+" tokens"),
		draw.Text(theme.Muted, humanize.Plural(r.total.Responses, "response")),
		draw.TextIf(r.incomplete, theme.Info, "still loading"),
		draw.TextIf(len(r.awaited) > 0, theme.Info, "waiting for "+strings.Join(r.awaited, ", ")))
}

// drawChart draws a column for each day or, where they do not fit, for each run of days.
func (r *report) drawChart(width, height int) []draw.Line {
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
	chart := draw.InMargin(scale, margin, draw.Columns(theme.Accent, cells, slices.Max(sums), height))
	return append(chart, draw.Space(margin).Then(axis))
}

func (r *report) table(width int) draw.Table[fleet.UsageRow] {
	type column = draw.Column[fleet.UsageRow]
	count := func(title string, drop int, of func(fleet.Tokens) int64) column {
		cell := func(row fleet.UsageRow, _ int) draw.Line {
			return draw.Text(theme.Muted, humanize.Count(of(row.Tokens)))
		}
		return column{Title: title, Width: len(title) + 1, Right: true, Drop: drop, Cell: cell}
	}
	name := column{Title: strings.ToUpper(string(r.query.grouping())), Width: 24, Grow: 1}
	name.Cell = func(row fleet.UsageRow, width int) draw.Line {
		if row.Spender.SessionID == "" {
			return draw.Text(theme.Text, row.Key).ClipLeft(width)
		}
		return draw.Text(theme.Text, r.nameOf(row))
	}
	if by := r.query.grouping(); by == fleet.BySession || by == fleet.ByThread {
		name.Width = min(40, width/2)
	} else if by.OfTime() {
		name.Width = max(len(r.rows[0].Key), len(time.DateOnly)) + 1
		name.Grow = 0
	}
	cost := func(row fleet.UsageRow, _ int) draw.Line { return draw.Text(theme.Bold, humanize.Spend(row.Spend)) }
	share := func(row fleet.UsageRow, _ int) draw.Line {
		return draw.TextIf(row.USD > 0, theme.Muted, fmt.Sprintf("%.0f%%", 100*row.USD/r.total.USD))
	}
	bar := func(row fleet.UsageRow, width int) draw.Line {
		return draw.Repeat(theme.Accent, '━', draw.Cells(row.USD/r.most, width))
	}
	return draw.NewTable(width, name,
		column{Title: "COST", Width: 8, Right: true, Cell: cost},
		column{Title: "SHARE", Width: 5, Right: true, Drop: 2, Cell: share},
		column{Width: 12, Grow: 1, Drop: 1, Cell: bar},
		count("INPUT", 4, func(t fleet.Tokens) int64 { return t.Input }),
		count("OUTPUT", 3, func(t fleet.Tokens) int64 { return t.Output }),
		count("CACHE READ", 5, func(t fleet.Tokens) int64 { return t.CacheRead }),
		count("CACHE WRITE", 6, func(t fleet.Tokens) int64 { return t.CacheWrite }),
	)
}
