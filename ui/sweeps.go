package ui

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// sweepsView lists past and running sweeps, over the items of the selected one.
type sweepsView struct {
	snapshot *fleet.Snapshot
	id       string       // of the selected sweep
	sweep    *fleet.Sweep // nil if there is none
	list     draw.List
	grid     itemGrid
	inGrid   bool    // the cursor is among the items
	gridTop  int     // of the last frame, for the mouse
	review   *review // nil while closed
}

// aim selects the sweep that a node is or works for.
func (v *sweepsView) aim(node fleet.Node) {
	if node.Sweep != nil {
		v.id = node.Sweep.ID
	} else {
		v.id = cmp.Or(node.Session.SweepID, v.id)
	}
}

func (v *sweepsView) sync(m *Model) tea.Cmd {
	v.snapshot = m.snapshot
	v.list.SetCount(len(v.snapshot.Sweeps))
	if at := slices.IndexFunc(v.snapshot.Sweeps, func(s *fleet.Sweep) bool { return s.ID == v.id }); at >= 0 {
		v.list.Cursor = at
	}
	v.takeCursor()
	v.id = cmp.Or(v.id, v.grid.sweepID)
	if v.review != nil && v.review.sweepID != v.id {
		v.review = nil
	}
	if v.reviewing() {
		return v.review.sync(m, v.sweep)
	}
	return nil
}

// reviewing is false until the sweep of a review that was asked for at the start has been read.
func (v *sweepsView) reviewing() bool {
	return v.review != nil && v.sweep != nil && v.sweep.ID == v.review.sweepID
}

func (v *sweepsView) openReview(id string) {
	review := &review{sweepID: id}
	if v.inGrid && v.id == id {
		review.list.Cursor = v.grid.cursor
	}
	v.id, v.inGrid, v.review = id, false, review
}

// noticePilots opens the review of a pilot that has just ended, if its sweep is what the user is looking at.
func (m *Model) noticePilots(before *fleet.Snapshot) {
	for _, sweep := range m.snapshot.Sweeps {
		wasLive := func(old *fleet.Sweep) bool { return old.ID == sweep.ID && old.Live() }
		if !sweep.Piloted || sweep.Live() || !slices.ContainsFunc(before.Sweeps, wasLive) {
			continue
		}
		_, typing := m.typing()
		selected := m.selected()
		watched := selected.Sweep != nil && selected.Sweep.ID == sweep.ID || m.view == m.sweeps && m.sweeps.id == sweep.ID
		switch {
		case m.view == m.sweeps && m.sweeps.reviewing() && watched:
		case watched && !typing && len(m.dialogs) == 0 && m.details == nil && m.pending == nil:
			m.show(m.sweeps)
			m.sweeps.openReview(sweep.ID)
		default:
			m.mention(theme.Warn, "The pilot of "+sweep.Name+" has ended. V in the Sweeps view opens its review.")
		}
	}
}

func (v *sweepsView) takeCursor() {
	v.sweep = nil
	if len(v.snapshot.Sweeps) > 0 {
		v.sweep = v.snapshot.Sweeps[v.list.Cursor]
		v.grid.show(v.sweep)
	}
	v.inGrid = v.inGrid && v.sweep != nil && len(v.sweep.Items) > 0
}

func (v *sweepsView) Move(by int) {
	if v.inGrid {
		v.grid.moveRows(by)
	} else if v.sweep != nil {
		v.list.Move(by)
		v.takeCursor()
		v.id = v.sweep.ID
	}
}

func (v *sweepsView) Page() int { return v.list.Page() + 4 }

// item is the one under the cursor, or nil while the cursor is in the list.
func (v *sweepsView) item() *fleet.SweepItem {
	if !v.inGrid {
		return nil
	}
	return &v.sweep.Items[v.grid.cursor]
}

func (v *sweepsView) worker() *fleet.Session {
	if item := v.item(); item != nil {
		return sessionByID(v.snapshot, item.SessionID)
	}
	return nil
}

func (v *sweepsView) selected() fleet.Node {
	if worker := v.worker(); worker != nil {
		return fleet.Node{Session: worker}
	}
	if v.inGrid {
		return fleet.Node{}
	}
	return fleet.Node{Sweep: v.sweep}
}

func (v *sweepsView) click(x, y int) {
	if v.reviewing() {
		v.review.click(x, y)
	} else if v.list.Click(y - 1) {
		v.inGrid = false
		v.Move(0)
	} else if v.sweep != nil && v.grid.click(x, y-v.gridTop) {
		v.inGrid = true
	}
}

func (v *sweepsView) bindings(m *Model) []binding {
	if v.reviewing() {
		return v.review.bindings(m)
	}
	return append(v.ownBindings(m), moveBindings(v)...)
}

func (v *sweepsView) ownBindings(m *Model) []binding {
	sweep := cmp.Or(v.sweep, &fleet.Sweep{})
	none := unless(v.sweep != nil, "There is no sweep yet; s starts one.")
	noItems := cmp.Or(none, unless(len(sweep.Items) > 0, "That sweep has no items."))
	noFailure := cmp.Or(none, unless(sweep.Failed > 0, "No item has failed."))
	stillRuns := unless(!sweep.Live(), "That sweep has not ended.")
	pastSpec := func() (spec.Spec, error) { return m.engine.SweepSpec(sweep.ID) }
	enter := binding{keys: "enter", help: "Go to the items; on an item, open its transcript", hint: "items", why: noItems, run: do(func() { v.inGrid = true })}
	if v.inGrid {
		enter.hint, enter.why = "transcript", unless(v.worker() != nil, "That item has no transcript yet.")
		enter.run = do(func() { m.openDetails(v.selected()) })
	}
	sideways := func(by int) func() tea.Cmd {
		return do(func() {
			if v.inGrid {
				v.grid.move(by)
			}
			v.inGrid = true
		})
	}
	return []binding{
		enter,
		{keys: "V", help: "Review the items: each one's diff, notes and answer", hint: "review", why: noItems, run: do(func() { v.openReview(sweep.ID) })},
		{keys: "esc", help: "Go back to the list of sweeps", hint: hintIf(v.inGrid, "back"), run: do(func() { v.inGrid = false })},
		{keys: "left h", help: "Previous item", why: noItems, run: sideways(-1)},
		{keys: "right l", help: "Next item", why: noItems, run: sideways(1)},
		{keys: "v", help: "Show the whole result or error", hint: hintIf(v.inGrid, "view"), why: none, run: func() tea.Cmd { return v.view(m) }},
		{keys: "n", help: "Next failed item", hint: "next failed", why: noFailure, run: do(func() {
			v.grid.nextFailed(!v.inGrid)
			v.inGrid = true
		})},
		{keys: "r", help: "Retry the failed items", hint: "retry", acts: true, why: cmp.Or(noFailure, stillRuns), run: func() tea.Cmd {
			return m.act(fleet.Action{Kind: fleet.ActRetryFailed, IDs: []string{sweep.ID}})
		}},
		m.applyBinding(sweep),
		{keys: "D", help: "Delete the sweep and its items' branches", acts: true, why: cmp.Or(none, stillRuns), run: func() tea.Cmd { return m.removeSweep(sweep.ID) }},
		{keys: "R", help: "Run the sweep again, from the form", hint: "again", acts: true, why: none, run: func() tea.Cmd {
			return await(m, "", func(context.Context) (spec.Spec, error) { return pastSpec() }, orComplain(m, m.fillForm))
		}},
		{keys: "W", help: "Save the sweep as a TOML file", hint: "save", acts: true, why: none, run: do(func() { m.open(m.saveSpecDialog(pastSpec)) })},
	}
}

// view opens the selected item or sweep in full.
func (v *sweepsView) view(m *Model) tea.Cmd {
	sweep, item := v.sweep, v.item()
	if item == nil {
		m.open(factsDialog(sweep.Name, itemLabel, func(s scene, f *facts) { writeSweep(s, sweep, f) }))
		return nil
	}
	return await(m, "", func(context.Context) (fleet.WorkerCommands, error) {
		if item.SessionID == "" {
			return fleet.WorkerCommands{}, nil
		}
		return m.engine.WorkerCommands(sweep.ID, item.SessionID)
	}, orComplain(m, func(commands fleet.WorkerCommands) tea.Cmd {
		m.open(factsDialog(item.Item, itemLabel, func(_ scene, f *facts) {
			writeItem(item, f)
			f.text("Resume", theme.Info, commands.Resume)
			f.text("Fork", theme.Info, commands.Fork)
		}))
		return nil
	}))
}
