package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// fleetView is the tree of sessions, agents and sweeps, under the gauges of the selection.
type fleetView struct {
	tree     *tree.Tree
	snapshot *fleet.Snapshot
	rows     []*tree.Row
	list     draw.List
	touched  bool   // the user has moved the cursor
	wanted   string // a sweep to select as soon as it is in a snapshot

	filter    draw.Input
	filtering bool
	filterErr error

	rowsTop, nameWidth int // of the last frame, for the mouse
}

func newFleetView() *fleetView { return &fleetView{tree: tree.New(), snapshot: &fleet.Snapshot{}} }

func (v *fleetView) row() *tree.Row {
	if len(v.rows) == 0 {
		return &tree.Row{}
	}
	return v.rows[v.list.Cursor]
}

func (v *fleetView) selected() fleet.Node {
	if row := v.row(); row.Group == nil {
		return row.Node
	}
	return fleet.Node{}
}

// sync keeps the cursor on its node, and keeps that node listed when it ends.
func (v *fleetView) sync(m *Model) tea.Cmd {
	if v.snapshot == m.snapshot {
		return nil
	}
	before, wasLoading := v.row(), v.snapshot.Loading
	fromTop := v.list.Cursor - v.list.Top
	v.snapshot = m.snapshot
	switch {
	case !v.touched && (wasLoading || before.Key == "" || !tree.Live(before.Node)):
		v.rebuild("")
	case !v.rebuild(before.Key) && before.Group == nil && len(v.tree.Settings().Filter) == 0:
		if node, err := v.snapshot.Find(before.Key); err == nil {
			v.tree.Reveal(node)
			v.rebuild(before.Key)
		}
	}
	if v.list.Top > 0 {
		v.list.Top = v.list.Cursor - fromTop
	}
	v.expect(v.wanted)
	return nil
}

// expect selects a node now or, if it is too new for the snapshot, when it comes.
func (v *fleetView) expect(id string) {
	v.wanted = id
	if id == "" {
		return
	}
	if node, err := v.snapshot.Find(id); err == nil {
		v.reveal(node)
	}
}

// rebuild lists the rows afresh, and puts the cursor on a key if it is among them.
func (v *fleetView) rebuild(key string) bool {
	v.rows = v.tree.Rows(v.snapshot)
	v.list.SetCount(len(v.rows))
	at := slices.IndexFunc(v.rows, func(r *tree.Row) bool { return r.Key == key })
	if at >= 0 {
		v.list.Cursor = at
	}
	return at >= 0
}

// reveal selects a node, whatever hid it.
func (v *fleetView) reveal(node fleet.Node) {
	v.touched, v.wanted = true, ""
	v.tree.Reveal(node)
	if !v.rebuild(node.ID()) {
		v.filter.Set("")
		v.applyFilter()
		v.rebuild(node.ID())
	}
}

func (v *fleetView) Move(by int) {
	v.touched, v.wanted = true, ""
	v.list.Move(by)
}

func (v *fleetView) Page() int { return v.list.Page() }

func (v *fleetView) change(edit func(*tree.Settings)) {
	settings := v.tree.Settings()
	edit(&settings)
	resorted := settings.Order != v.tree.Settings().Order
	v.tree.Set(settings)
	if wasFirst := v.list.Cursor == 0; !v.rebuild(v.row().Key) || wasFirst && resorted {
		v.list.Cursor = 0
	}
}

func (v *fleetView) fold(folded bool) {
	row := v.row()
	switch {
	case row.Foldable && row.Folded != folded:
		v.Move(0)
		v.tree.Fold(row, folded)
		v.rebuild(row.Key)
	case folded && row.Parent != nil:
		v.Move(slices.Index(v.rows, row.Parent) - v.list.Cursor)
	case !folded && row.Foldable:
		v.Move(1)
	}
}

func (v *fleetView) toggle() {
	if row := v.row(); row.Foldable {
		v.fold(!row.Folded)
	}
}

func (v *fleetView) click(x, y int) {
	if v.list.Click(y - v.rowsTop) {
		v.Move(0)
		if x <= guides(v.row(), v.nameWidth).Width() {
			v.toggle()
		}
	}
}

func (v *fleetView) bindings(m *Model) []binding {
	if v.filtering {
		return v.filterBindings()
	}
	return append(v.ownBindings(m), moveBindings(v)...)
}

func (v *fleetView) ownBindings(m *Model) []binding {
	scope, noRows := "all", unless(len(v.rows) > 0, "Nothing is listed.")
	if v.tree.Settings().All {
		scope = "live"
	}
	return []binding{
		{keys: "/", help: "Filter by text, status:, model:, project:, type:, warning: or cost>", hint: "filter", run: do(func() { v.filtering = true })},
		{keys: "enter", help: "Open the details", hint: "open", why: noRows, run: do(func() { v.enter(m) })},
		{keys: "esc", help: "Clear the filter", run: do(v.clearFilter)},
		{keys: "o", help: "Sort by start, cost, tokens, activity or name", hint: "sort", run: do(func() { v.change(func(s *tree.Settings) { s.Order = s.Order.Next() }) })},
		{keys: "a", help: "List live sessions or all", hint: scope, run: do(func() { v.change(func(s *tree.Settings) { s.All = !s.All }) })},
		{keys: "left h", help: "Fold, or go to the parent", run: do(func() { v.fold(true) })},
		{keys: "right l", help: "Unfold", run: do(func() { v.fold(false) })},
		{keys: "space", help: "Fold or unfold", run: do(v.toggle)},
	}
}

func (v *fleetView) enter(m *Model) {
	switch row := v.row(); {
	case row.Group != nil:
		v.toggle()
	case row.Sweep != nil:
		m.show(m.sweeps)
	default:
		v.Move(0)
		m.openDetails(row.Node)
	}
}

func (v *fleetView) filterBindings() []binding {
	return []binding{
		{keys: "enter", hint: "keep", run: do(func() { v.filtering = false })},
		{keys: "esc", hint: "clear", run: do(v.clearFilter)},
		{keys: "up", run: do(func() { v.Move(-1) })},
		{keys: "down", run: do(func() { v.Move(1) })},
	}
}

func (v *fleetView) editor() *draw.Input {
	if v.filtering {
		return &v.filter
	}
	return nil
}

// edited puts the cursor on the first match.
func (v *fleetView) edited(*Model) tea.Cmd {
	v.applyFilter()
	v.rebuild("")
	v.Move(slices.IndexFunc(v.rows, func(r *tree.Row) bool { return !r.Context }) - v.list.Cursor)
	return nil
}

func (v *fleetView) applyFilter() {
	settings := v.tree.Settings()
	settings.Filter, v.filterErr = tree.ParseFilter(v.filter.Value())
	v.tree.Set(settings)
}

func (v *fleetView) clearFilter() {
	v.filtering = false
	if v.filter.Value() == "" {
		return
	}
	v.filter.Set("")
	v.applyFilter()
	if row := v.row(); !v.rebuild(row.Key) && row.Key != "" && row.Group == nil {
		v.reveal(row.Node)
	}
}
