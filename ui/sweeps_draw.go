package ui

import (
	"fmt"
	"strconv"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

const itemLabel = 9

func (v *sweepsView) draw(s scene) []draw.Line {
	if v.sweep == nil {
		return notice(s, "No sweeps yet.",
			"A sweep runs one prompt over many items, in waves of workers under a budget, and ends in one report.",
			"Press s to plan one, or see: fleettop sweep run --help")
	}
	if v.reviewing() {
		return v.review.draw(s)
	}
	sweeps, table := s.snapshot.Sweeps, sweepsTable(s)
	lines := []draw.Line{draw.Space(1).Then(table.Header())}
	lines = append(lines, v.list.Draw(s.width, min(len(sweeps), max(2, s.height/5)), func(i int) draw.Line { return table.Row(fleet.Node{Sweep: sweeps[i]}) })...)
	lines = append(lines, drawGauges(s, fleet.Node{Sweep: v.sweep})...)

	v.gridTop = len(lines)
	lines = append(lines, v.grid.draw(s.width, max(1, (s.height-len(lines))/2), v.inGrid)...)
	f := facts{width: s.width - 2, label: itemLabel}
	if item := v.item(); item != nil {
		f.heading(item.Item)
		writeItem(item, &f)
	} else {
		f.lines = []draw.Line{draw.Rule(itemLegend(), f.width)}
		writeSweep(s, v.sweep, &f)
	}
	return append(lines, draw.Hang(draw.Space(1), draw.Head(f.lines, s.height-len(lines), f.width))...)
}

func sweepsTable(s scene) draw.Table[fleet.Node] {
	type column = draw.Column[fleet.Node]
	return draw.NewTable(s.width-draw.ListMargin,
		column{Title: "SWEEP", Width: 24, Grow: 3, Cell: func(n fleet.Node, _ int) draw.Line { return draw.Text(theme.Text, tree.Name(n)) }},
		column{Title: "STATUS", Width: 11, Cell: func(n fleet.Node, _ int) draw.Line { return statusText(tree.Status(n)) }},
		column{Title: "ITEMS", Width: 18, Grow: 1, Drop: 1, Cell: func(n fleet.Node, width int) draw.Line { return sweepProgress(n.Sweep, width) }},
		column{Title: "MODEL", Width: 10, Drop: 4, Cell: func(n fleet.Node, _ int) draw.Line { return draw.Text(theme.Muted, tree.Model(n)) }},
		column{Title: "COST", Width: 7, Right: true, Drop: 2, Cell: func(n fleet.Node, _ int) draw.Line { return draw.Text(theme.Text, tree.Cost(tree.Spend(n))) }},
		column{Title: "TIME", Width: 4, Right: true, Drop: 5, Cell: func(n fleet.Node, _ int) draw.Line { return draw.Text(theme.Muted, age(s.clock, n)) }},
		column{Title: "STARTED", Width: 12, Right: true, Drop: 3, Cell: func(n fleet.Node, _ int) draw.Line { return draw.Text(theme.Muted, s.clock.stamp(n.Sweep.Started)) }},
	)
}

func sweepTitle(sweep *fleet.Sweep) draw.Line {
	return draw.Text(theme.Info|theme.Bold, "sweep ").Add(theme.Bold, sweep.Name).Add(theme.Muted, " · "+sweep.ID)
}

func sweepGauges(s scene, sweep *fleet.Sweep) []draw.Line {
	done, total := sweep.Done(), len(sweep.Items)
	progress := []draw.Line{labelled("Items", draw.Bar(theme.Accent, float64(done)/float64(total), barWidth(s)).Add(theme.Bold, fmt.Sprintf(" %d/%d", done, total)))}
	if sweep.Unchanged > 0 {
		progress = append(progress, draw.Text(theme.Warn, fmt.Sprintf("%d unchanged", sweep.Unchanged)))
	}
	if sweep.Failed > 0 {
		progress = append(progress, draw.Text(theme.Danger, fmt.Sprintf("%d failed", sweep.Failed)))
	}
	cost := tree.Cost(tree.Spend(fleet.Node{Sweep: sweep}))
	spend := []draw.Line{labelled("Spend", draw.Text(theme.Bold, cost)).Add(theme.Muted, " (no budget)")}
	if limit := sweep.BudgetUSD; limit != nil {
		spend[0] = gauge("Spend  ", sweep.CostUSD / *limit, barWidth(s), cost+"/"+humanize.USD(*limit))
	}
	if sweep.Live() {
		progress = append(progress, draw.Text(theme.Text, hintIf(!sweep.Rolling, fmt.Sprintf("wave %d/%d", sweep.Wave, sweep.Waves))),
			draw.Text(theme.Good, fmt.Sprintf("%d running", sweep.Running)), draw.Text(theme.Muted, fmt.Sprintf("%d at once", sweep.Width)))
	}
	if rest := sweep.ToGo; rest != nil {
		spend = append(spend, draw.Text(theme.Text, fmt.Sprintf("about %s and %s to go", humanize.Duration(rest.Time), humanize.Cost(rest.USD, sweep.Unpriced, false))))
	}
	return []draw.Line{draw.JoinWithin(s.width, " · ", progress...), draw.JoinWithin(s.width, " · ", spend...), sweepOutcome(s, sweep)}
}

func sweepOutcome(s scene, sweep *fleet.Sweep) draw.Line {
	if sweep.Reason != "" {
		return labelled("Why", draw.Text(theme.Warn, sweep.Reason))
	}
	var count draw.Line
	if sweep.Count != nil {
		count = labelled("Count", draw.Text(theme.Bold, strconv.FormatInt(*sweep.Count, 10))).Then(draw.Space(3))
	}
	if sweep.Live() {
		return count
	}
	return count.Then(labelled("Report", draw.Text(theme.Text, sweep.Report).ClipLeft(s.width-gaugeLabel-count.Width())))
}

func writeSweep(s scene, sweep *fleet.Sweep, f *facts) {
	const mostItems = 50
	f.text("Why", theme.Warn, sweep.Reason)
	if !sweep.ResetsAt.IsZero() {
		f.text("Quota", theme.Warn, "resets at "+s.clock.stamp(sweep.ResetsAt))
	}
	f.text("Summary", theme.Text, sweep.Summary)
	f.text("Folder", theme.Text, sweep.Dir)
	f.text("Report", theme.Text, sweep.Report)
	listItems := func(status fleet.ItemStatus, label string) {
		for i, left := 0, mostItems; i < len(sweep.Items) && left > 0; i++ {
			if item := &sweep.Items[i]; item.Status == status {
				f.line(label, draw.Text(theme.Text, item.Item+"  ").Add(theme.Danger, humanize.Gist(item.Error, f.room()-len(item.Item)-2)).Add(theme.Muted, item.Result))
				label, left = "", left-1
			}
		}
	}
	listItems(fleet.ItemFailed, "Failed")
	listItems(fleet.ItemUnchanged, "Same")
	listItems(fleet.ItemSucceeded, "Results")
}

func writeItem(item *fleet.SweepItem, f *facts) {
	writeItemState(item, f)
	f.line("Review", verdictText(item.Review))
	for _, note := range item.Notes {
		f.text("Flag", theme.Warn, note)
	}
	f.text("Error", theme.Danger, item.Error)
	f.text("Result", theme.Text, item.Result)
}

func writeItemState(item *fleet.SweepItem, f *facts) {
	state := []draw.Line{itemGlyph(item.Status).Add(theme.Text, " "+string(item.Status)), draw.Text(theme.Muted, "wave "+strconv.Itoa(item.Wave))}
	if item.Attempts > 0 {
		state = append(state, draw.Text(theme.Muted, humanize.Plural(item.Attempts, "attempt")))
	}
	if item.Took > 0 {
		state = append(state, draw.Text(theme.Muted, humanize.Duration(item.Took)))
	}
	if item.CostUSD > 0 {
		state = append(state, draw.Text(theme.Text, humanize.USD(item.CostUSD)))
	}
	f.line("Status", draw.Join(" · ", state...))
	f.line("Branch", draw.Join(" · ", draw.Text(theme.Text, item.Branch), draw.Text(theme.Muted, item.Diff)))
}
