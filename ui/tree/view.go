package tree

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// View is the tree of sessions, agents and sweeps, under the gauges of the selection.
type View struct {
	tree     *Tree
	snapshot *fleet.Snapshot
	rows     []*Row
	list     draw.List
	touched  bool      // the user has moved the cursor
	wanted   fleet.Ref // a sweep to select as soon as it is in a snapshot

	filter    kit.Input
	filtering bool
	filterErr error

	rowsTop, nameWidth int // of the last frame, for the mouse
}

// New returns a view of live work, by start.
func New() *View { return &View{tree: newTree(), snapshot: &fleet.Snapshot{}} }

func (v *View) row() *Row {
	if len(v.rows) == 0 {
		return &Row{}
	}
	return v.rows[v.list.Cursor]
}

// Selected is part of kit.View.
func (v *View) Selected() fleet.Node {
	if row := v.row(); row.Group == nil {
		return row.Node
	}
	return fleet.Node{}
}

// Session is that of the row under the cursor, which may be a group of ended agents.
func (v *View) Session() *fleet.Session { return v.row().Session }

// Sync keeps the cursor on its node, and keeps that node listed when it ends.
func (v *View) Sync(h kit.Host) tea.Cmd {
	if v.snapshot.Revision == h.Snapshot().Revision {
		v.snapshot = h.Snapshot()
		return nil
	}
	before := v.row()
	wasLoading := v.snapshot.Loading || len(v.snapshot.HostsThatAre(fleet.HostConnecting)) > 0
	fromTop := v.list.Cursor - v.list.Top
	v.snapshot = h.Snapshot()
	switch {
	case !v.touched && (wasLoading || before.IsZero() || !before.Live()):
		v.rebuild(rowKey{})
		v.list.Cursor = busiest(v.rows)
	case !v.rebuild(before.key()) && before.Group == nil && len(v.tree.Settings().Filter) == 0:
		if node, err := v.snapshot.Find(before.Ref()); err == nil {
			v.tree.Reveal(node)
			v.rebuild(before.key())
		}
	}
	if v.list.Top > 0 {
		v.list.Top = v.list.Cursor - fromTop
	}
	v.Expect(v.wanted)
	return nil
}

// busiest finds the session with the most agents at work, which is the one that a first kill is meant for.
func busiest(rows []*Row) (at int) {
	most := 0
	for i, row := range rows {
		if row.Parent == nil && row.Sweep == nil && row.live && row.Session.Active > most {
			at = i
			most = row.Session.Active
		}
	}
	return at
}

// Expect selects a node now or, if it is too new for the snapshot, when it comes.
func (v *View) Expect(ref fleet.Ref) {
	v.wanted = ref
	if ref.ID == "" {
		return
	}
	if node, err := v.snapshot.Find(ref); err == nil {
		v.Reveal(node)
	}
}

// rebuild lists the rows afresh, and puts the cursor on a key if it is among them.
func (v *View) rebuild(key rowKey) bool {
	v.rows = v.tree.Rows(v.snapshot)
	v.list.SetCount(len(v.rows))
	at := slices.IndexFunc(v.rows, func(r *Row) bool { return r.ID() == key.ID && r.key() == key })
	if at >= 0 {
		v.list.Cursor = at
	}
	return at >= 0
}

// Reveal selects a node, whatever hid it.
func (v *View) Reveal(node fleet.Node) {
	v.Move(0)
	v.tree.Reveal(node)
	if key := (rowKey{Ref: node.Ref()}); !v.rebuild(key) {
		v.filter.Set("")
		v.applyFilter()
		v.rebuild(key)
	}
}

// Move is part of kit.Mover.
func (v *View) Move(by int) {
	v.touched = true
	v.wanted = fleet.Ref{}
	v.list.Move(by)
}

// Page is part of kit.Mover.
func (v *View) Page() int { return v.list.Page() }

// Step moves up or down to the next row that has details, and reports whether there is one.
func (v *View) Step(by int) bool {
	for at := v.list.Cursor + by; at >= 0 && at < len(v.rows); at += by {
		if v.rows[at].Group == nil && v.rows[at].Sweep == nil {
			v.Move(at - v.list.Cursor)
			return true
		}
	}
	return false
}

func (v *View) change(edit func(*Settings)) {
	settings := v.tree.Settings()
	edit(&settings)
	resorted := settings.Order != v.tree.Settings().Order
	v.tree.Set(settings)
	if wasFirst := v.list.Cursor == 0; !v.rebuild(v.row().key()) || wasFirst && resorted {
		v.list.Cursor = 0
	}
}

func (v *View) fold(folded bool) {
	row := v.row()
	switch {
	case row.Foldable && row.Folded != folded:
		v.Move(0)
		v.tree.Fold(row, folded)
		v.rebuild(row.key())
	case folded && row.Parent != nil:
		v.Move(slices.Index(v.rows, row.Parent) - v.list.Cursor)
	case !folded && row.Foldable:
		v.Move(1)
	}
}

func (v *View) toggle() {
	if row := v.row(); row.Foldable {
		v.fold(!row.Folded)
	}
}

// Click is part of kit.View.
func (v *View) Click(x, y int) {
	if v.list.Click(y - v.rowsTop) {
		v.Move(0)
		if x <= guides(v.row(), v.nameWidth).Width() {
			v.toggle()
		}
	}
}

// Typing is part of kit.Typist.
func (v *View) Typing() bool { return v.filtering }

// Type puts the cursor on the first match of the filter.
func (v *View) Type(_ kit.Host, msg tea.Msg) tea.Cmd {
	if v.filter.Update(msg) {
		v.applyFilter()
		v.rebuild(rowKey{})
		v.Move(slices.IndexFunc(v.rows, func(r *Row) bool { return !r.Context }) - v.list.Cursor)
	}
	return nil
}

func (v *View) applyFilter() {
	settings := v.tree.Settings()
	settings.Filter, v.filterErr = ParseFilter(v.filter.Value())
	v.tree.Set(settings)
}

func (v *View) clearFilter() {
	v.filtering = false
	if v.filter.Value() == "" {
		return
	}
	v.filter.Set("")
	v.applyFilter()
	if row := v.row(); !v.rebuild(row.key()) && !row.IsZero() && row.Group == nil {
		v.Reveal(row.Node)
	}
}
