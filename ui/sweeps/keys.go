package sweeps

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/form"
	"fleettop/ui/kit"
)

// KeyReview opens the review.
var KeyReview = kit.Key{Name: "review", Default: "V", Help: "Review the items: each one's diff, notes and answer"}

var (
	keyOpen = kit.Key{
		Name: "open-item", Default: "enter", Help: "Go to the items; on an item, open its transcript",
	}
	keyBack        = kit.Key{Name: "leave-items", Default: "esc", Help: "Go back to the list of sweeps"}
	keyPrevious    = kit.Key{Name: "previous-item", Default: "left h", Help: "Previous item"}
	keyNext        = kit.Key{Name: "next-item", Default: "right l", Help: "Next item"}
	keyResult      = kit.Key{Name: "result", Default: "v", Help: "Show the whole result or error"}
	keyNextFailed  = kit.Key{Name: "next-failed", Default: "n", Help: "Next failed item"}
	keyRetryFailed = kit.Key{Name: "retry-failed", Default: "r", Acts: true, Help: "Retry the failed items"}
	keyDelete      = kit.Key{Name: "delete", Default: "D", Acts: true, Help: "Delete the sweep and its items' branches"}
	keyAgain       = kit.Key{Name: "run-again", Default: "R", Acts: true, Help: "Run the sweep again, from the form"}
	keySave        = kit.Key{Name: "save", Default: "W", Acts: true, Help: "Save the sweep as a TOML file"}
)

// Keys lists the view's keys.
func Keys() kit.KeyGroup {
	return kit.KeyGroup{Title: "Sweeps", Keys: []kit.Key{
		keyOpen, KeyReview, keyBack, keyPrevious, keyNext, keyResult, keyNextFailed, keyRetryFailed,
		keyApply, keyDelete, keyAgain, keySave,
	}}
}

// Bindings is part of kit.View.
func (v *View) Bindings(h kit.Host) []kit.Binding {
	if v.Reviewing() {
		return v.review.bindings(h)
	}
	sweep := cmp.Or(v.sweep, &fleet.Sweep{})
	ref := sweep.Ref()
	none := kit.If(v.sweep == nil, "There is no sweep yet; "+h.Keys().Label(kit.KeySweep)+" starts one.")
	noItems := cmp.Or(none, kit.If(len(sweep.Items) == 0, "That sweep has no items."))
	noFailure := cmp.Or(none, kit.If(sweep.Failed == 0, "No item has failed."))
	stillRuns := cmp.Or(none, kit.If(sweep.Live(), "That sweep has not ended."))
	asked := func(ctx context.Context) (spec.Spec, error) { return h.Launcher().SweepSpec(ctx, ref) }
	retry := func() tea.Cmd { return kit.Act(h, fleet.ActRetryFailed.On(ref)) }
	open := keyOpen.Does(func() { v.inGrid = true }).As("items").Unless(noItems)
	if v.inGrid {
		open = transcriptBinding(h, keyOpen, sweep, v.item()).As("transcript")
	}
	return append([]kit.Binding{
		open,
		KeyReview.Does(func() { v.OpenReview(ref) }).As("review").Unless(noItems),
		keyBack.Does(func() { v.inGrid = false }).As(kit.If(v.inGrid, "back")),
		keyPrevious.Does(func() { v.moveSideways(-1) }).Unless(noItems),
		keyNext.Does(func() { v.moveSideways(1) }).Unless(noItems),
		keyResult.Runs(func() tea.Cmd { return v.showWhole(h) }).As(kit.If(v.inGrid, "view")).Unless(none),
		keyNextFailed.Does(v.nextFailed).As("next failed").Unless(noFailure),
		keyRetryFailed.Runs(retry).As("retry").Unless(noFailure).Unless(stillRuns),
		applyBinding(h, sweep),
		keyDelete.Runs(func() tea.Cmd { return remove(h, ref) }).Unless(stillRuns),
		keyAgain.Runs(func() tea.Cmd { return v.draft.FillFrom(h, "", asked) }).As("again").Unless(none),
		keySave.Does(func() { h.Open(form.SaveDialog(h, asked)) }).As("save").Unless(none),
	}, kit.Moves(v)...)
}

func transcriptBinding(h kit.Host, key kit.Key, sweep *fleet.Sweep, item *fleet.SweepItem) kit.Binding {
	worker := h.Snapshot().Session(sweep.Origin, item.SessionID)
	open := func() { h.Go(kit.InDetails, worker.Ref()) }
	return key.Does(open).Needs(worker != nil, "That item has no transcript yet.")
}

func (v *View) moveSideways(by int) {
	if v.inGrid {
		v.grid.move(by)
	}
	v.inGrid = true
}

func (v *View) nextFailed() {
	v.grid.nextFailed(!v.inGrid)
	v.inGrid = true
}

// showWhole opens the selected item or sweep in full.
func (v *View) showWhole(h kit.Host) tea.Cmd {
	sweep := v.sweep
	item := v.item()
	if item == nil {
		h.Open(kit.FactsDialog(sweep.Name, itemLabel, func(s kit.Scene, f *draw.Facts) { writeSweep(s, sweep, f) }))
		return nil
	}
	return kit.Await(h, "",
		readWork(h, sweep, v.grid.cursor), kit.OrSayThenOpen(h, func(work fleet.ItemWork) kit.Dialog {
			return kit.FactsDialog(item.Item, itemLabel, func(_ kit.Scene, f *draw.Facts) {
				writeItem(item, f)
				f.Text("Resume", theme.Info, work.Commands.Resume)
				f.Text("Fork", theme.Info, work.Commands.Fork)
			})
		}))
}

func readWork(h kit.Host, sweep *fleet.Sweep, index int) kit.Work[fleet.ItemWork] {
	return func(ctx context.Context) (fleet.ItemWork, error) { return h.Source().ItemWork(ctx, sweep.Ref(), index) }
}

func remove(h kit.Host, sweep fleet.Ref) tea.Cmd {
	const planning = "Looking for work that is nowhere else"
	return kit.Request{Action: fleet.ActRemove.On(sweep), Planning: planning, Yes: "delete"}.Start(h)
}
