package form

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/ui/kit"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
)

const planLabel = 10

func writePlan(plan *spec.Plan, f *draw.Facts) {
	for _, line := range plan.Lines() {
		f.Text(line.Label, theme.Text, line.Text)
	}
	for _, warning := range plan.Warnings {
		f.Text("Warning", theme.Warn, warning)
	}
}

// planDialog is the last look before money is spent, with the items wave by wave.
func (f *form) planDialog(h kit.Host, plan spec.Plan) kit.Dialog {
	write := func(_ kit.Scene, facts *draw.Facts) {
		writePlan(&plan, facts)
		writeItems(&plan, facts)
	}
	d := kit.FactsDialog("Start this sweep?", planLabel, write)
	d.Keys = kit.YesOrNo("start", func() tea.Cmd { return f.start(h, plan) })
	if plan.NeedsItems() {
		d.Title = "Run the planner? It spends money."
		d.Keys = kit.YesOrNo("run the planner", func() tea.Cmd { return f.proposeItems(h, plan) })
	}
	return d
}

func writeItems(plan *spec.Plan, f *draw.Facts) {
	const mostItems = 2000
	if len(plan.Items) > 0 {
		f.Heading("Items")
	}
	wave := 0
	for items := range slices.Chunk(plan.Items[:min(mostItems, len(plan.Items))], plan.Spec.Wave) {
		wave++
		f.Text(kit.If(!plan.Spec.Rolling, fmt.Sprintf("Wave %d", wave)), theme.Muted, strings.Join(items, ", "))
	}
	if more := len(plan.Items) - mostItems; more > 0 {
		f.Text("", theme.Muted, fmt.Sprintf("and %d more", more))
	}
}

func (f *form) proposeItems(h kit.Host, plan spec.Plan) tea.Cmd {
	work := func(ctx context.Context) (spec.Plan, error) { return h.Launcher().ProposeItems(ctx, plan) }
	show := func(proposed spec.Plan) kit.Dialog {
		h.Tasks().DropQueued() // a y pressed while waiting has not seen the items
		return f.planDialog(h, proposed)
	}
	return kit.Await(h, "The planner is finding the items", work, kit.OrSayThenOpen(h, show))
}

// start gives the form back as the draft if it fails, so that nothing typed is lost.
func (f *form) start(h kit.Host, plan spec.Plan) tea.Cmd {
	h.Close(f)
	f.draft.form = nil
	work := func(ctx context.Context) (fleet.Ref, error) { return h.Launcher().StartSweep(ctx, plan) }
	return kit.Commit(h, "Starting the sweep", work, func(sweep fleet.Ref, err error) tea.Cmd {
		if err != nil {
			f.draft.form = cmp.Or(f.draft.form, f)
			h.Say(kit.Fault(err.Error()))
			return nil
		}
		h.Go(kit.WhenListed, sweep)
		text := "Started sweep " + sweep.String() + ". It goes on if you quit."
		h.Say(kit.Message{Style: theme.Good, Text: text, Passing: true})
		return nil
	})
}
