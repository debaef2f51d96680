// Package sweeps is the view of past and running sweeps and their items, and the review of those.
package sweeps

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
	"fleettop/ui/form"
	"fleettop/ui/kit"
)

// View lists the sweeps, over the items of the selected one.
type View struct {
	draft    *form.Draft
	snapshot *fleet.Snapshot
	wanted   fleet.Ref    // the sweep to select
	sweep    *fleet.Sweep // the selected one; nil if there is none
	list     draw.List
	grid     itemGrid
	inGrid   bool    // the cursor is among the items
	gridTop  int     // of the last frame, for the mouse
	review   *review // nil while closed
}

// New returns the view. It fills a draft to run a sweep again.
func New(draft *form.Draft) *View { return &View{draft: draft} }

// Aim selects the sweep that a node is or works for.
func (v *View) Aim(node fleet.Node) {
	if node.Sweep != nil {
		v.wanted = node.Ref()
	} else if node.Session.SweepID != "" {
		v.wanted = fleet.Ref{Origin: node.Origin(), ID: node.Session.SweepID}
	}
}

// Expect selects a sweep as soon as a snapshot has it.
func (v *View) Expect(sweep fleet.Ref) {
	v.wanted = sweep
	v.inGrid = false
}

// Shows reports whether a sweep is the one selected.
func (v *View) Shows(sweep fleet.Ref) bool { return v.wanted == sweep }

// Sync is part of kit.View.
func (v *View) Sync(h kit.Host) tea.Cmd {
	v.snapshot = h.Snapshot()
	v.list.SetCount(len(v.snapshot.Sweeps))
	if at := slices.IndexFunc(v.snapshot.Sweeps, func(s *fleet.Sweep) bool { return s.Ref() == v.wanted }); at >= 0 {
		v.list.Cursor = at
	}
	v.takeCursor()
	v.wanted = cmp.Or(v.wanted, v.grid.of)
	if v.review != nil && v.review.of != v.wanted {
		v.review = nil
	}
	if v.Reviewing() {
		return v.review.sync(h, v.sweep)
	}
	return nil
}

// Reviewing is false until the sweep of a review that was asked for has been read.
func (v *View) Reviewing() bool {
	return v.review != nil && v.sweep != nil && v.sweep.Ref() == v.review.of && len(v.sweep.Items) > 0
}

// OpenReview begins at the item under the cursor, if that is one of the sweep's.
func (v *View) OpenReview(sweep fleet.Ref) {
	v.review = &review{of: sweep, leave: func() { v.review = nil }}
	if v.inGrid && v.wanted == sweep {
		v.review.list.Cursor = v.grid.cursor
	}
	v.Expect(sweep)
}

func (v *View) takeCursor() {
	v.sweep = nil
	if len(v.snapshot.Sweeps) > 0 {
		v.sweep = v.snapshot.Sweeps[v.list.Cursor]
		v.grid.show(v.sweep)
	}
	v.inGrid = v.inGrid && v.sweep != nil && len(v.sweep.Items) > 0
}

// Move is part of kit.Mover.
func (v *View) Move(by int) {
	if v.inGrid {
		v.grid.moveRows(by)
	} else if v.sweep != nil {
		v.list.Move(by)
		v.takeCursor()
		v.wanted = v.sweep.Ref()
	}
}

// Page is part of kit.Mover.
func (v *View) Page() int { return v.list.Page() + 4 }

// item is the one under the cursor, or nil while the cursor is in the list.
func (v *View) item() *fleet.SweepItem {
	if !v.inGrid {
		return nil
	}
	return &v.sweep.Items[v.grid.cursor]
}

// Selected is the sweep or, among its items, the worker of one.
func (v *View) Selected() fleet.Node {
	if item := v.item(); item != nil {
		return fleet.Node{Session: v.snapshot.Session(v.sweep.Origin, item.SessionID)}
	}
	return v.Sweep()
}

// Sweep is the selected sweep, wherever the cursor is.
func (v *View) Sweep() fleet.Node { return fleet.Node{Sweep: v.sweep} }

// Click is part of kit.View.
func (v *View) Click(x, y int) {
	switch {
	case v.Reviewing():
		v.review.click(x, y)
	case v.list.Click(y - 1):
		v.inGrid = false
		v.Move(0)
	case v.sweep != nil && v.grid.click(x, y-v.gridTop):
		v.inGrid = true
	}
}
