package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
)

// review steps through a sweep's items, with the work of the one under the cursor beside them.
type review struct {
	sweepID string
	sweep   *fleet.Sweep
	list    draw.List
	pane    reviewPane
	asking  bool

	listTop, listWidth int // of the last frame, for the mouse
}

// workKey changes whenever an item has other work to read.
type workKey struct {
	index    int
	status   fleet.ItemStatus
	commit   string
	attempts int
}

func (r *review) item() *fleet.SweepItem { return &r.sweep.Items[r.list.Cursor] }

func (r *review) key() workKey {
	item := r.item()
	return workKey{r.list.Cursor, item.Status, item.Commit, item.Attempts}
}

// sync reads one item at a time, so that holding a key down queues nothing up.
func (r *review) sync(m *Model, sweep *fleet.Sweep) tea.Cmd {
	r.sweep = sweep
	r.list.SetCount(len(sweep.Items))
	key := r.key()
	if r.pane.key != key {
		r.pane = reviewPane{key: key, whole: r.pane.whole}
	}
	if r.pane.loaded || r.asking {
		return nil
	}
	r.asking = true
	read := func() (reviewedWork, error) {
		work, err := m.engine.ItemWork(r.sweepID, key.index)
		return layOutWork(work), err
	}
	return call(read, func(work reviewedWork, err error) tea.Cmd {
		if r.asking = false; r.pane.key == key {
			r.pane.take(work, err)
		}
		return nil
	})
}

func (r *review) click(x, y int) {
	if x < r.listWidth {
		r.list.Click(y - r.listTop)
	}
}

func (r *review) bindings(m *Model) []binding {
	return slices.Concat(r.ownBindings(m), moveBindings(&r.list))
}

func needsLook(item *fleet.SweepItem) bool {
	isOdd := len(item.Notes) > 0 || item.Status != fleet.ItemSucceeded
	return item.Status.Ended() && item.Review == fleet.Unreviewed && isOdd
}

func (r *review) ownBindings(m *Model) []binding {
	sweep, item := &fleet.Sweep{}, &fleet.SweepItem{}
	if r.sweep != nil {
		sweep, item = r.sweep, r.item()
	}
	open := unless(item.Status.Ended(), "That item has not ended.")
	worker := sessionByID(m.snapshot, item.SessionID)
	judge := func(verdict fleet.Verdict) func() tea.Cmd { return func() tea.Cmd { return r.judge(m, verdict) } }
	pane := &r.pane
	return []binding{
		{keys: "a", help: "Accept the item, and go to the next", hint: "accept", acts: true, why: open, run: judge(fleet.Accepted)},
		{keys: "d", help: "Reject the item, and go to the next", hint: "reject", acts: true, why: open, run: judge(fleet.Rejected)},
		{keys: "backspace", help: "Take back the verdict", acts: true, why: open, run: judge(fleet.Unreviewed)},
		{keys: "r", help: "Retry it, or all like it, with a new prompt, verify or model, or a note", hint: "retry", acts: true, why: open,
			run: func() tea.Cmd { return m.openRetry(sweep, r.list.Cursor) }},
		{keys: "n", help: "Next item that is flagged, unchanged or failed, and has no verdict", hint: "next flagged", run: do(func() { r.nextFlagged(m) })},
		{keys: "space pgdown ctrl+d", help: "Page down the diff", hint: "scroll", run: do(func() { pane.scroll(pane.page()) })},
		{keys: "pgup ctrl+u", help: "Page up the diff", run: do(func() { pane.scroll(-pane.page()) })},
		{keys: "J", help: "Scroll the diff down", run: do(func() { pane.scroll(1) })},
		{keys: "K", help: "Scroll the diff up", run: do(func() { pane.scroll(-1) })},
		{keys: "]", help: "Next file of the diff, or its end", run: do(pane.nextFile)},
		{keys: "[", help: "Previous file of the diff", run: do(pane.previousFile)},
		{keys: "right l", help: "Scroll long lines to the right", run: do(func() { pane.shift(1) })},
		{keys: "left h", help: "Scroll them back", run: do(func() { pane.shift(-1) })},
		{keys: "v", help: "Show the answer, the files and verify's output whole, or in short", run: do(pane.toggleWhole)},
		{keys: "enter", help: "Open the worker's transcript", why: unless(worker != nil, "That item has no transcript yet."),
			run: do(func() { m.openDetails(fleet.Node{Session: worker}) })},
		m.applyBinding(sweep),
		{keys: "esc", help: "Go back to the list of sweeps", hint: "back", run: do(func() { m.sweeps.review = nil })},
	}
}

func (r *review) judge(m *Model, verdict fleet.Verdict) tea.Cmd {
	index := r.list.Cursor
	record := func(context.Context) (int, error) {
		return index, m.engine.JudgeItems(r.sweepID, []int{index}, verdict)
	}
	return await(m, "", record, orComplain(m, func(int) tea.Cmd {
		next := slices.IndexFunc(r.sweep.Items[index+1:], func(item fleet.SweepItem) bool { return item.Status.Ended() })
		if verdict != fleet.Unreviewed && next >= 0 {
			r.list.Cursor = index + 1 + next
		}
		return nil
	}))
}

func (r *review) nextFlagged(m *Model) {
	items := r.sweep.Items
	for step := 1; step <= len(items); step++ {
		if at := (r.list.Cursor + step) % len(items); needsLook(&items[at]) {
			r.list.Cursor = at
			return
		}
	}
	m.explain("Nothing that is flagged, unchanged or failed lacks a verdict.")
}
