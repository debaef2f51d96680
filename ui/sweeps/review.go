package sweeps

import (
	"context"
	"slices"

	"fleettop/ui/kit"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
)

// review steps through a sweep's items, with the work of the one under the cursor beside them.
type review struct {
	of     fleet.Ref
	leave  func()
	sweep  *fleet.Sweep
	list   draw.List
	pane   reviewPane
	asking bool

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
func (r *review) sync(h kit.Host, sweep *fleet.Sweep) tea.Cmd {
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
	read := func(ctx context.Context) (reviewedWork, error) {
		work, err := h.Source().ItemWork(ctx, sweep.Ref(), key.index)
		return layOutWork(work), err
	}
	return kit.Call(h.Tasks().Context(), read, func(work reviewedWork, err error) tea.Cmd {
		r.asking = false
		if r.pane.key == key {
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

func needsLook(item *fleet.SweepItem) bool {
	isOdd := len(item.Notes) > 0 || item.Status != fleet.ItemSucceeded
	return item.Status.Ended() && item.Review == fleet.Unreviewed && isOdd
}

// judge keeps the next key waiting until the cursor has moved on, so that a quick a a accepts two items.
func (r *review) judge(h kit.Host, verdict fleet.Verdict) tea.Cmd {
	index := r.list.Cursor
	action := fleet.ActJudge.On(r.of)
	action.Items = []int{index}
	action.Verdict = verdict
	record := func(ctx context.Context) (fleet.Outcome, error) {
		plan, err := kit.Request{Action: action}.Plan(h)(ctx)
		if err != nil {
			return fleet.Outcome{}, err
		}
		return h.Source().Do(ctx, plan)
	}
	return kit.Await(h, "", record, kit.OrSay(h, func(fleet.Outcome) tea.Cmd {
		hasEnded := func(item fleet.SweepItem) bool { return item.Status.Ended() }
		if next := slices.IndexFunc(r.sweep.Items[index+1:], hasEnded); next >= 0 && verdict != fleet.Unreviewed {
			r.list.Cursor = index + 1 + next
		}
		return nil
	}))
}

func (r *review) nextFlagged(h kit.Host) {
	items := r.sweep.Items
	for step := 1; step <= len(items); step++ {
		if at := (r.list.Cursor + step) % len(items); needsLook(&items[at]) {
			r.list.Cursor = at
			return
		}
	}
	h.Say(kit.Note("Nothing that is flagged, unchanged or failed lacks a verdict."))
}
