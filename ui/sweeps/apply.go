package sweeps

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

var keyApply = kit.Key{
	Name: "apply", Default: "A", Acts: true,
	Help: "Gather the changes that are not rejected onto one new branch",
}

func applyBinding(h kit.Host, sweep *fleet.Sweep) kit.Binding {
	return keyApply.Runs(func() tea.Cmd { return apply(h, sweep) }).As("apply").
		Needs(sweep.Edits, "Select a sweep that edits.").
		Needs(!sweep.Live(), "That sweep has not ended.")
}

func countItems(sweep *fleet.Sweep, counts func(*fleet.SweepItem) bool) (count int) {
	for i := range sweep.Items {
		if counts(&sweep.Items[i]) {
			count++
		}
	}
	return count
}

// apply plans each answer before it asks, so that either does just what was on screen.
func apply(h kit.Host, sweep *fleet.Sweep) tea.Cmd {
	request := kit.Request{Action: fleet.ActApply.On(sweep.Ref()), Yes: "apply"}
	request.Done = func(outcome fleet.Outcome) {
		h.Open(appliedDialog(sweep.Host, cmp.Or(outcome.Applied, &fleet.Applied{})))
	}
	all := countItems(sweep, func(item *fleet.SweepItem) bool { return item.Applies(false) })
	accepted := countItems(sweep, func(item *fleet.SweepItem) bool { return item.Applies(true) })
	if accepted == 0 || accepted == all {
		return request.Start(h)
	}
	narrow := request
	narrow.Action.OnlyAccepted = true
	return kit.Await(h, "", narrow.Plan(h), kit.OrSay(h, func(plan fleet.Plan) tea.Cmd {
		only := kit.Key{Default: "a", Acts: true}.Runs(func() tea.Cmd { return narrow.Do(h, plan) })
		request.Others = []kit.Binding{only.As(fmt.Sprint("only the ", accepted, " accepted"))}
		return request.Start(h)
	}))
}

func appliedDialog(host string, applied *fleet.Applied) kit.Dialog {
	return kit.FactsDialog("Applied", itemLabel, func(_ kit.Scene, f *draw.Facts) {
		f.Text("Host", theme.Text, host)
		f.Text("Branch", theme.Bold, applied.Branch)
		f.Text("Holds", theme.Text, humanize.Plural(len(applied.Items), "item"))
		for _, c := range applied.Conflicts {
			files := strings.Join(c.Files, ", ")
			f.Text("Conflict", theme.Danger, fmt.Sprintf("%s, on %s, in %s", c.Item, c.Branch, files))
		}
		for _, missing := range applied.Missing {
			f.Text("Missing", theme.Danger, missing.Item+": "+missing.Reason)
		}
		f.Text("Next", theme.Info, "git merge "+applied.Branch)
	})
}
