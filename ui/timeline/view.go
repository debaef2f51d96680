// Package timeline is the view of one session or sweep over time: a bar for each agent, under charts
// of how many ran at once and of the spend.
package timeline

import (
	"cmp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// View is a kit.View. Its zero value is ready.
type View struct {
	wanted   fleet.Ref // the subject
	cursor   fleet.Ref
	arranged bool // the lanes are of that subject, as of revision
	revision fleet.Revision
	subject  fleet.Node
	lanes    []*lane
	byCost   bool
	list     draw.List
	rowsTop  int // of the last frame, for the mouse

	zoom   int // each step halves the time shown
	center time.Time
	chart  chart
}

// lane is one thread's bar.
type lane struct {
	node    fleet.Node
	spans   []fleet.Span
	counted bool    // among the agents that run at once
	rank    float64 // by which it is sorted
	place   int     // among those of equal rank
}

func (l *lane) own() fleet.Spend { return l.node.Thread().Own }

// Aim turns to the session or sweep that holds a node.
func (v *View) Aim(node fleet.Node) {
	v.cursor = node.Ref()
	v.arranged = false
	subject := node.Ref()
	if session := node.Session; session != nil {
		subject = fleet.Ref{Origin: session.Origin, ID: cmp.Or(session.SweepID, session.ID)}
	}
	if subject != v.wanted {
		v.wanted = subject
		v.zoom = 0
		v.list = draw.List{}
	}
}

// subjects lists what has a timeline: sessions, and sweeps in place of their workers.
func subjects(snapshot *fleet.Snapshot) []fleet.Node {
	var nodes []fleet.Node
	for _, session := range snapshot.Sessions {
		if session.SweepID == "" {
			nodes = append(nodes, fleet.Node{Session: session})
		}
	}
	for _, sweep := range snapshot.Sweeps {
		nodes = append(nodes, fleet.Node{Sweep: sweep})
	}
	return nodes
}

func (v *View) indexIn(subjects []fleet.Node) int {
	return max(0, slices.IndexFunc(subjects, func(n fleet.Node) bool { return n.Ref() == v.wanted }))
}

// Sync is part of kit.View.
func (v *View) Sync(h kit.Host) tea.Cmd {
	snapshot := h.Snapshot()
	if v.arranged && v.revision == snapshot.Revision {
		return nil
	}
	var subject fleet.Node
	if all := subjects(snapshot); len(all) > 0 {
		subject = all[v.indexIn(all)]
		v.wanted = subject.Ref()
	}
	changed := subject.Ref() != v.subject.Ref() || subject.Revision() != v.subject.Revision()
	if !v.arranged || changed || subject.Sweep != nil { // whose workers change without it
		v.subject = subject
		v.arrange(snapshot)
	}
	v.arranged = true
	v.revision = snapshot.Revision
	return nil
}

func (v *View) arrange(snapshot *fleet.Snapshot) {
	v.lanes = v.lanes[:0]
	v.chart = chart{}
	if v.subject.Sweep != nil {
		for _, worker := range v.subject.Sweep.Workers(snapshot.Sessions) {
			v.addSession(worker)
		}
	} else if v.subject.Session != nil {
		v.addSession(v.subject)
	}
	slices.SortFunc(v.lanes, func(a, b *lane) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.place-b.place) })
	v.list.SetCount(len(v.lanes))
	if at := slices.IndexFunc(v.lanes, func(l *lane) bool { return l.node.Ref() == v.cursor }); at >= 0 {
		v.list.Cursor = at
	}
}

// addSession counts a sweep's workers as running at once, and otherwise the agents.
func (v *View) addSession(main fleet.Node) {
	session := main.Session
	isWorker := v.subject.Sweep != nil
	life := fleet.Span{Start: session.Started, End: session.LastActive}
	if session.Status == fleet.SessionBusy {
		life.End = time.Time{}
	}
	v.add(&lane{node: main, spans: []fleet.Span{life}, counted: isWorker})
	for _, agent := range session.Agents {
		node := fleet.Node{Session: session, Agent: agent}
		spans := agent.Spans
		if len(spans) == 0 {
			spans = []fleet.Span{node.Lifetime()}
		}
		v.add(&lane{node: node, spans: spans, counted: !isWorker})
	}
}

func (v *View) add(l *lane) {
	l.place = len(v.lanes)
	l.rank = float64(l.node.Thread().Started.UnixMilli())
	if v.byCost {
		l.rank = -l.own().SafeUSD
	}
	v.lanes = append(v.lanes, l)
}

// Selected is part of kit.View.
func (v *View) Selected() fleet.Node {
	if len(v.lanes) == 0 {
		return v.subject
	}
	return v.lanes[v.list.Cursor].node
}

// Move is part of kit.Mover.
func (v *View) Move(by int) {
	v.list.Move(by)
	if len(v.lanes) > 0 {
		v.cursor = v.Selected().Ref()
	}
}

// Page is part of kit.Mover.
func (v *View) Page() int { return v.list.Page() }

// Click is part of kit.View.
func (v *View) Click(_, y int) {
	if v.list.Click(y - v.rowsTop) {
		v.Move(0)
	}
}
