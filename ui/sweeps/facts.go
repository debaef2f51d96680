package sweeps

import (
	"strconv"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

const itemLabel = 9

func writeSweep(s kit.Scene, sweep *fleet.Sweep, f *draw.Facts) {
	const mostItems = 50
	f.Text("Why", theme.Warn, sweep.Reason)
	if !sweep.ResetsAt.IsZero() {
		f.Text("Quota", theme.Warn, "resets at "+s.Clock.Stamp(sweep.ResetsAt))
	}
	f.Text("Summary", theme.Text, sweep.Summary)
	f.Text("Folder", theme.Text, sweep.Dir)
	f.Text("Report", theme.Text, sweep.Report)
	listItems := func(status fleet.ItemStatus, label string) {
		for i, left := 0, mostItems; i < len(sweep.Items) && left > 0; i++ {
			if item := &sweep.Items[i]; item.Status == status {
				name := draw.Text(theme.Text, item.Item+"  ")
				fault := humanize.Gist(item.Error, f.Room()-len(item.Item)-2)
				f.Line(label, name.Add(theme.Danger, fault).Add(theme.Muted, item.Result))
				label = ""
				left--
			}
		}
	}
	listItems(fleet.ItemFailed, "Failed")
	listItems(fleet.ItemUnchanged, "Same")
	listItems(fleet.ItemSucceeded, "Results")
}

func writeItem(item *fleet.SweepItem, f *draw.Facts) {
	writeItemState(item, f)
	f.Line("Review", verdictText(item.Review))
	for _, note := range item.Notes {
		f.Text("Flag", theme.Warn, note)
	}
	f.Text("Error", theme.Danger, item.Error)
	f.Text("Result", theme.Text, item.Result)
}

func writeItemState(item *fleet.SweepItem, f *draw.Facts) {
	f.Line("Status", draw.Join(" · ",
		itemGlyph(item.Status).Add(theme.Text, " "+string(item.Status)),
		draw.Text(theme.Muted, "wave "+strconv.Itoa(item.Wave)),
		draw.TextIf(item.Attempts > 0, theme.Muted, humanize.Plural(item.Attempts, "attempt")),
		draw.TextIf(item.Took > 0, theme.Muted, humanize.Duration(item.Took)),
		draw.TextIf(item.CostUSD > 0, theme.Text, humanize.USD(item.CostUSD))))
	f.Line("Branch", draw.Join(" · ", draw.Text(theme.Text, item.Branch), draw.Text(theme.Muted, item.Diff)))
}
