package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/humanize"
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
	inGrid   bool // the cursor is among the items
	gridTop  int  // of the last frame, for the mouse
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
	return nil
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
	if v.list.Click(y - 1) {
		v.inGrid = false
		v.Move(0)
	} else if v.sweep != nil && v.grid.click(x, y-v.gridTop) {
		v.inGrid = true
	}
}

func (v *sweepsView) bindings(m *Model) []binding {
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
		{keys: "A", help: "Gather the items' changes onto one new branch", hint: "apply", acts: true,
			why: cmp.Or(none, unless(sweep.Edits, "That sweep edits nothing."), stillRuns), run: do(func() { m.open(m.applyDialog(sweep)) })},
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

func (m *Model) applyDialog(sweep *fleet.Sweep) dialog {
	d := confirmDialog("", fleet.Confirmation{
		Question: fmt.Sprintf("Gather the changes of %s onto one new branch?", humanize.Plural(sweep.Succeeded, "item")),
		Notes:    []string{"Your checkout is not touched. An item that conflicts is left out and named."},
	})
	d.keys = askKeys("apply", func() tea.Cmd {
		return commit(m, "Applying", func() (fleet.Applied, error) { return m.engine.ApplySweep(m.ctx, sweep.ID) }, orComplain(m, func(applied fleet.Applied) tea.Cmd {
			m.message = message{}
			m.open(factsDialog("Applied", itemLabel, func(_ scene, f *facts) {
				f.text("Branch", theme.Bold, applied.Branch)
				f.text("Holds", theme.Text, humanize.Plural(len(applied.Items), "item"))
				for _, c := range applied.Conflicts {
					f.text("Conflict", theme.Danger, fmt.Sprintf("%s, on %s, in %s", c.Item, c.Branch, strings.Join(c.Files, ", ")))
				}
			}))
			return nil
		}))
	})
	return d
}
