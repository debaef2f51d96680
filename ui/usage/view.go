// Package usage is the view of spend by period, project, session, model or agent type.
package usage

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// refreshEvery spaces out the adding up of all history while agents write.
const refreshEvery = 2 * time.Second

var (
	keyNext = kit.Key{
		Name: "next-grouping", Default: "o right l", Help: "Group by a period, project, session, model or agent type",
	}
	keyPrevious = kit.Key{Name: "previous-grouping", Default: "left h", Help: "Previous grouping"}
	keyPeriod   = kit.Key{Name: "period", Default: "a", Help: "Cover 30 days, all time, today or 7 days"}
	keyInto     = kit.Key{
		Name: "into-group", Default: "enter", Help: "Go into a row: its sessions, their agents, a transcript",
	}
	keyForget = kit.Key{
		Name: "forget", Default: "D", Acts: true, Help: "Delete the history from before this day or week",
	}
	keyOut = kit.Key{Name: "out-of-group", Default: "esc backspace", Help: "Go back out"}
)

// Keys lists the view's keys.
func Keys() kit.KeyGroup {
	return kit.KeyGroup{Title: "Usage", Keys: []kit.Key{keyNext, keyPrevious, keyPeriod, keyInto, keyOut, keyForget}}
}

// View is a kit.View. Its zero value is ready.
type View struct {
	query    query
	above    []level // the reports that the user has gone into, outermost first
	returnTo int     // the cursor, once the next report is ready; -1 to leave it
	report   *report // nil until the first is ready
	snapshot *fleet.Snapshot
	of       fleet.Revision
	askedAt  time.Time
	asking   bool
	list     draw.List
	rowsTop  int // of the last frame, for the mouse
}

// level is a report that the user has left for one of its rows.
type level struct {
	query  query
	cursor int
	name   string
}

// Sync is part of kit.View.
func (v *View) Sync(h kit.Host) tea.Cmd {
	snapshot := h.Snapshot()
	v.snapshot = snapshot
	if v.asking || v.goodForNow(h) {
		return nil
	}
	asked := v.query
	now := h.Clock().Now
	v.of = snapshot.Revision
	v.askedAt = now
	v.asking = true
	source := h.Source()
	addUp := func(ctx context.Context) (fleet.Usage, error) { return source.Usage(ctx, asked.asked(now)) }
	return kit.Call(h.Tasks().Context(), addUp, func(usage fleet.Usage, err error) tea.Cmd {
		if err != nil {
			usage.Faults = append(usage.Faults, err.Error())
		}
		r := newReport(usage, asked, now)
		r.incomplete = snapshot.Loading
		v.report = r
		v.asking = false
		if r.query == v.query && v.returnTo >= 0 {
			v.list.Cursor = v.returnTo
			v.returnTo = -1
		}
		v.list.SetCount(len(r.rows))
		return nil
	})
}

func (v *View) goodForNow(h kit.Host) bool {
	if v.report == nil || v.report.query != v.query || v.report.incomplete != h.Snapshot().Loading {
		return false
	}
	if len(v.report.awaited) > 0 { // each call waits a moment for them
		return false
	} else if v.of == h.Snapshot().Revision {
		return true
	}
	wait := refreshEvery - h.Clock().Now.Sub(v.askedAt)
	if wait > 0 {
		h.Clock().RedrawIn(wait)
	}
	return wait > 0
}

// Selected is part of kit.View.
func (v *View) Selected() fleet.Node {
	spender := v.row().Spender
	if spender.SessionID == "" {
		return fleet.Node{}
	}
	node, _ := v.snapshot.Find(spender.Ref()) // the history alone may know of it
	return node
}

func (v *View) row() fleet.UsageRow {
	if v.report == nil || v.report.query != v.query || len(v.report.rows) == 0 {
		return fleet.UsageRow{}
	}
	return v.report.rows[v.list.Cursor]
}

func (v *View) goInto(h kit.Host) {
	row := v.row()
	if v.query.grouping() == fleet.ByThread {
		h.Go(kit.InDetails, row.Spender.Ref())
		return
	}
	v.above = append(v.above, level{v.query, v.list.Cursor, v.report.nameOf(row)})
	v.returnTo = 0
	if v.query.grouping() == fleet.BySession {
		v.query.session = row.Key
	} else {
		v.query.group = row.Key
	}
}

func (v *View) goOut() {
	outer := v.above[len(v.above)-1]
	v.above = v.above[:len(v.above)-1]
	outer.query.period = v.query.period
	v.query = outer.query
	v.returnTo = outer.cursor
}

// Click is part of kit.View.
func (v *View) Click(_, y int) { v.list.Click(y - v.rowsTop) }

// Bindings is part of kit.View.
func (v *View) Bindings(h kit.Host) []kit.Binding {
	turn := func(which *int, by, count int) func() {
		return func() {
			for which == &v.query.by && len(v.above) > 0 {
				v.goOut()
			}
			*which = (*which + count + by) % count
			v.returnTo = 0
		}
	}
	day, notADay := fleet.ParseDay(time.DateOnly, v.row().Key, h.Clock().Now.Location())
	forget := fleet.Action{Kind: fleet.ActForget, Before: day, Hosts: h.Snapshot().Machines()}
	return append([]kit.Binding{
		keyInto.Does(func() { v.goInto(h) }).As("open").Needs(v.row().Key != "", "There is no row to open.").
			Needs(v.query.grouping() != fleet.ByThread || !v.Selected().IsZero(), "Its transcript has been deleted."),
		keyForget.Runs(func() tea.Cmd { return kit.Act(h, forget) }).
			Needs(notADay == nil, "Move to a day or a week first."),
		keyOut.Does(v.goOut).As("back").Needs(len(v.above) > 0, "This is the whole report."),
		keyNext.Does(turn(&v.query.by, 1, len(groupings(h.Snapshot())))).As("group by"),
		keyPrevious.Does(turn(&v.query.by, -1, len(groupings(h.Snapshot())))),
		keyPeriod.Does(turn(&v.query.period, 1, len(periods()))).As("period"),
	}, kit.Moves(&v.list)...)
}
