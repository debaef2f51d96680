// Package inbox is the view of what waits for the user, where it is answered.
package inbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// View is a kit.View. Its zero value is ready.
type View struct {
	AwaySince time.Time // where its recap starts

	of    fleet.Revision
	recap fleet.Recap
	items []fleet.InboxItem
	list  draw.List
	read  []string // finished turns that were seen here, and stay listed until the view is left
	gone  string   // the item under the cursor, if it was answered elsewhere
	own   string   // the topic of the item that was last answered here

	whole   struct{ need, text string } // a call or a reply, of which only its transcript has all
	pane    kit.Pager
	body    draw.Kept
	rowsTop int // of the last frame, for the mouse
}

func (v *View) item() fleet.InboxItem {
	if len(v.items) == 0 {
		return fleet.InboxItem{}
	}
	return v.items[v.list.Cursor]
}

// Selected is part of kit.View.
func (v *View) Selected() fleet.Node { return v.item().Node }

// Reset puts the cursor on the most urgent item, and lets go of what has been read.
func (v *View) Reset() { *v = View{AwaySince: v.AwaySince} }

// Sync is part of kit.View.
func (v *View) Sync(h kit.Host) tea.Cmd {
	snapshot := h.Snapshot()
	if v.of != snapshot.Revision || !v.recap.Since.Equal(v.AwaySince) {
		v.of = snapshot.Revision
		v.recap = snapshot.Recap(v.AwaySince)
		v.relist(snapshot)
	}
	return v.readWhole(h)
}

// relist keeps the cursor on its item. A prompt that was answered elsewhere keeps its row, so that a key
// meant for it does not fall on the next.
func (v *View) relist(snapshot *fleet.Snapshot) {
	before := v.item()
	v.items = slices.DeleteFunc(snapshot.Needs(), func(item fleet.InboxItem) bool {
		return item.Seen && !slices.Contains(v.read, item.ID)
	})
	at := slices.IndexFunc(v.items, func(item fleet.InboxItem) bool { return item.ID == before.ID })
	if at < 0 { // the same prompt has a new id once the hook has it, or has let it go
		at = slices.IndexFunc(v.items, func(item fleet.InboxItem) bool { return item.Topic == before.Topic })
	}
	v.gone = ""
	switch {
	case at >= 0:
		v.list.Cursor = at
	case before.Blocks() && before.Topic != v.own:
		v.gone = before.ID
		v.list.Cursor = min(v.list.Cursor, len(v.items))
		v.items = slices.Insert(v.items, v.list.Cursor, before)
	default:
		v.pane = kit.Pager{}
	}
	v.list.SetCount(len(v.items))
}

func (v *View) readWhole(h kit.Host) tea.Cmd {
	item := v.item()
	if item.Node.Session == nil || item.Blocks() && item.Prompt.Open() || v.whole.need == item.ID {
		return nil
	}
	v.whole.need = item.ID
	v.whole.text = ""
	read := func(ctx context.Context) (fleet.Details, error) { return h.Source().Details(ctx, item.Node.Ref()) }
	return kit.Call(h.Tasks().Context(), read, func(details fleet.Details, _ error) tea.Cmd {
		if v.whole.need == item.ID { // without it, the item's own words are shown
			v.whole.text = cmp.Or(kit.If(item.Blocks(), details.Pending), kit.If(!item.Blocks(), details.Result))
		}
		return nil
	})
}

// Move is part of kit.Mover.
func (v *View) Move(by int) {
	v.list.Move(by)
	v.pane = kit.Pager{}
	v.of = 0
}

// Page is part of kit.Mover.
func (v *View) Page() int { return v.list.Page() }

// Next goes to the item after this one, round and round.
func (v *View) Next() {
	if len(v.items) > 0 {
		v.Move((v.list.Cursor+1)%len(v.items) - v.list.Cursor)
	}
}

// Click is part of kit.View.
func (v *View) Click(_, y int) {
	if v.list.Click(y - v.rowsTop) {
		v.Move(0)
	}
}

// NoteRead takes a finished turn out of the inbox, now that the user has it before them. It is the one
// under the cursor, or that of a session whose details are open.
func (v *View) NoteRead(h kit.Host, opened fleet.Node) tea.Cmd {
	need := v.item().Need
	if !opened.IsZero() {
		if !opened.IsSession() || opened.Session.Need() == nil {
			return nil
		}
		need = *opened.Session.Need()
	}
	if need.Kind != fleet.NeedFinished || need.Seen || slices.Contains(v.read, need.ID) {
		return nil
	}
	v.read = append(v.read, need.ID)
	plan := kit.Request{Action: fleet.ActDismiss.For(need.ID)}.Plan(h)
	dismiss := func(ctx context.Context) (fleet.Outcome, error) {
		planned, err := plan(ctx)
		if err != nil {
			return fleet.Outcome{}, err
		}
		return h.Source().Do(ctx, planned)
	}
	return kit.Call(h.Tasks().Context(), dismiss, func(fleet.Outcome, error) tea.Cmd {
		return nil // at worst it is listed again
	})
}
