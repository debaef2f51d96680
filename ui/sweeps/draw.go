package sweeps

import (
	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/gauges"
	"fleettop/ui/kit"
)

// Draw is part of kit.View.
func (v *View) Draw(s kit.Scene) string {
	if v.sweep == nil {
		return s.Notice("No sweeps yet.",
			"A sweep runs one prompt over many items, in waves of workers under a budget, and ends in one report.",
			"Press "+s.Keys.Label(kit.KeySweep)+" to plan one, or see: fleettop sweep run --help")
	}
	if v.Reviewing() {
		return v.review.draw(s)
	}
	top := kit.Stack(v.drawList(s), gauges.Box(s, fleet.Node{Sweep: v.sweep}, false))
	v.gridTop = kit.HeightOf(top)
	room := s.Below(top)
	grid := v.grid.draw(s.Width, max(1, room.Height/2), v.inGrid)
	f := draw.Facts{Width: s.Width - 2, Label: itemLabel}
	if item := v.item(); item != nil {
		f.Heading(item.Item)
		writeItem(item, &f)
	} else {
		f.Lines = []draw.Line{draw.Rule(itemLegend(), f.Width)}
		writeSweep(s, v.sweep, &f)
	}
	facts := draw.Hang(draw.Space(1), draw.Head(f.Lines, room.Height-len(grid), f.Width))
	return kit.Stack(top, room.Fill(append(grid, facts...)))
}

func (v *View) drawList(s kit.Scene) string {
	type column = draw.Column[fleet.Node]
	text := func(style theme.Style, of func(fleet.Node) string) func(fleet.Node, int) draw.Line {
		return func(n fleet.Node, _ int) draw.Line { return draw.Text(style, of(n)) }
	}
	name := func(n fleet.Node, _ int) draw.Line {
		return describe.HostTag(s.Snapshot.Host(n.Sweep.Host)).Add(theme.Text, n.Name())
	}
	status := func(n fleet.Node, _ int) draw.Line { return describe.Status(n.Status()) }
	items := func(n fleet.Node, width int) draw.Line { return describe.SweepProgress(n.Sweep, width) }
	cost := func(n fleet.Node) string { return humanize.Spend(n.Spend()) }
	age := func(n fleet.Node) string { return describe.Age(s.Clock, n) }
	started := func(n fleet.Node) string { return s.Clock.Stamp(n.Sweep.Started) }
	table := draw.NewTable(s.Width-draw.ListMargin,
		column{Title: "SWEEP", Width: 24, Grow: 3, Cell: name},
		column{Title: "STATUS", Width: 11, Cell: status},
		column{Title: "ITEMS", Width: 18, Grow: 1, Drop: 1, Cell: items},
		column{Title: "MODEL", Width: 10, Drop: 4, Cell: text(theme.Muted, fleet.Node.Model)},
		column{Title: "COST", Width: 7, Right: true, Drop: 2, Cell: text(theme.Text, cost)},
		column{Title: "TIME", Width: 4, Right: true, Drop: 5, Cell: text(theme.Muted, age)},
		column{Title: "STARTED", Width: 12, Right: true, Drop: 3, Cell: text(theme.Muted, started)},
	)
	sweeps := s.Snapshot.Sweeps
	row := func(i int) draw.Line { return table.Row(fleet.Node{Sweep: sweeps[i]}) }
	return s.Rows(table.Draw(&v.list, s.Width, 1+min(len(sweeps), max(2, s.Height/5)), row)...)
}
