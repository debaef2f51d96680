// Package usage is the view of spend by day, project, model or agent type.
package usage

import (
	"context"
	"time"

	"fleettop/ui/kit"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
)

// refreshEvery spaces out the adding up of all history while agents write.
const refreshEvery = 2 * time.Second

var (
	keyNext = kit.Key{
		Name: "next-grouping", Default: "o right l", Help: "Group by day, project, model or agent type",
	}
	keyPrevious = kit.Key{Name: "previous-grouping", Default: "left h", Help: "Previous grouping"}
	keyPeriod   = kit.Key{Name: "period", Default: "a", Help: "Cover 30 days, all time, today or 7 days"}
)

// Keys lists the view's keys.
func Keys() kit.KeyGroup {
	return kit.KeyGroup{Title: "Usage", Keys: []kit.Key{keyNext, keyPrevious, keyPeriod}}
}

// View is a kit.View. Its zero value is ready.
type View struct {
	query   query
	report  *report // nil until the first is ready
	of      fleet.Revision
	askedAt time.Time
	asking  bool
	list    draw.List
	rowsTop int // of the last frame, for the mouse
}

// Sync is part of kit.View.
func (v *View) Sync(h kit.Host) tea.Cmd {
	if v.asking || v.goodForNow(h) {
		return nil
	}
	snapshot := h.Snapshot()
	asked := v.query
	now := h.Clock().Now
	v.of = snapshot.Revision
	v.askedAt = now
	v.asking = true
	addUp := func(context.Context) (*report, error) { return newReport(snapshot, asked, now), nil }
	return kit.Call(h.Tasks().Context(), addUp, func(r *report, _ error) tea.Cmd {
		v.report = r
		v.asking = false
		v.list.SetCount(len(r.rows))
		return nil
	})
}

func (v *View) goodForNow(h kit.Host) bool {
	if v.report == nil || v.report.query != v.query || v.report.incomplete != h.Snapshot().Loading {
		return false
	}
	if v.of == h.Snapshot().Revision {
		return true
	}
	wait := refreshEvery - h.Clock().Now.Sub(v.askedAt)
	if wait > 0 {
		h.Clock().RedrawIn(wait)
	}
	return wait > 0
}

// Selected is part of kit.View.
func (v *View) Selected() fleet.Node { return fleet.Node{} }

// Click is part of kit.View.
func (v *View) Click(_, y int) { v.list.Click(y - v.rowsTop) }

// Bindings is part of kit.View.
func (v *View) Bindings(kit.Host) []kit.Binding {
	turn := func(which *int, by, count int) func() {
		return func() {
			*which = (*which + count + by) % count
			v.list.Cursor = 0
		}
	}
	return append([]kit.Binding{
		keyNext.Does(turn(&v.query.by, 1, len(fleet.Groupings()))).As("group by"),
		keyPrevious.Does(turn(&v.query.by, -1, len(fleet.Groupings()))),
		keyPeriod.Does(turn(&v.query.period, 1, len(periods()))).As("period"),
	}, kit.Moves(&v.list)...)
}
