package dialogs

import (
	"cmp"
	"slices"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Log lists the actions that were taken.
func Log() kit.Dialog {
	return kit.FactsDialog("Actions, newest first", 14, func(s kit.Scene, f *draw.Facts) {
		names := targetNames(s.Snapshot)
		for _, entry := range slices.Backward(s.Snapshot.Control.Log) {
			what := draw.Text(theme.Bold, string(entry.Action)).Add(theme.Muted, " by "+entry.By+": ")
			what = what.Add(theme.Text, fleet.OnHost(entry.Host, cmp.Or(names[entry.Target], entry.Target)))
			f.Line(s.Clock.Stamp(entry.At), what)
			f.Text("", theme.Muted, entry.Reason)
			f.Text("", theme.Text, entry.Outcome)
		}
		if len(f.Lines) == 0 {
			f.Lines = draw.Wrap(theme.Muted, "No action has been taken, by you or by a rule.", s.Width)
		}
	})
}

// targetNames labels, by id, the nodes that budgets and log entries name.
func targetNames(snapshot *fleet.Snapshot) map[string]string {
	names := map[string]string{}
	for _, budget := range snapshot.Control.Budgets {
		names[budget.Target] = ""
	}
	for _, entry := range snapshot.Control.Log {
		names[entry.Target] = ""
	}
	for node := range snapshot.Nodes() {
		if _, named := names[node.ID()]; named {
			names[node.ID()] = node.Label()
		}
	}
	return names
}
