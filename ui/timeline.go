package ui

import (
	"cmp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// timelineView shows one session or sweep over time: a bar for each agent, under charts of how
// many ran at once and of the spend.
type timelineView struct {
	id       string // of the subject
	cursorID string
	snapshot *fleet.Snapshot
	subject  fleet.Node
	lanes    []*lane
	byCost   bool
	list     draw.List
	rowsTop  int // of the last frame, for the mouse

	zoom   int // each step halves the time shown
	center time.Time
	chart  timelineChart
}

// lane is one thread's bar.
type lane struct {
	node    fleet.Node
	name    string
	status  string
	spans   []fleet.Span
	counted bool    // among the agents that run at once
	rank    float64 // by which it is sorted
	place   int     // among those of equal rank
}

func (l *lane) own() fleet.Spend { return l.node.Thread().Own }

// aim turns to the session or sweep that holds a node.
func (v *timelineView) aim(node fleet.Node) {
	v.cursorID, v.snapshot = node.ID(), nil
	id := node.ID()
	if node.Session != nil {
		id = cmp.Or(node.Session.SweepID, node.Session.ID)
	}
	if id != v.id {
		v.id, v.zoom, v.list = id, 0, draw.List{}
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

func (v *timelineView) sync(m *Model) tea.Cmd {
	if v.snapshot == m.snapshot {
		return nil
	}
	first, subject := v.snapshot == nil, fleet.Node{}
	v.snapshot = m.snapshot
	if all := subjects(v.snapshot); len(all) > 0 {
		subject = all[max(0, slices.IndexFunc(all, func(n fleet.Node) bool { return n.ID() == v.id }))]
		v.id = subject.ID()
	}
	if first || subject != v.subject || subject.Sweep != nil {
		v.subject = subject
		v.arrange()
	}
	return nil
}

func (v *timelineView) arrange() {
	v.lanes, v.chart = v.lanes[:0], timelineChart{}
	if v.subject.Sweep != nil {
		v.addWorkers(v.subject.Sweep)
	} else if v.subject.Session != nil {
		v.addSession(v.subject.Session, fleet.SweepItem{Item: "main thread"}, false)
	}
	slices.SortFunc(v.lanes, func(a, b *lane) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return a.place - b.place
	})
	v.list.SetCount(len(v.lanes))
	if at := slices.IndexFunc(v.lanes, func(l *lane) bool { return l.node.ID() == v.cursorID }); at >= 0 {
		v.list.Cursor = at
	}
}

func (v *timelineView) addWorkers(sweep *fleet.Sweep) {
	items := map[string]fleet.SweepItem{}
	for i := range sweep.Items {
		items[sweep.Items[i].SessionID] = sweep.Items[i]
	}
	for _, session := range v.snapshot.Sessions {
		if session.SweepID == sweep.ID {
			v.addSession(session, items[session.ID], true)
		}
	}
}

func (v *timelineView) addSession(session *fleet.Session, work fleet.SweepItem, counted bool) {
	main := fleet.Span{Start: session.Started, End: session.LastActive}
	if session.Status == fleet.SessionBusy {
		main.End = time.Time{}
	}
	row := tree.Row{Node: fleet.Node{Session: session}, Outcome: work.Status}
	v.add(&lane{node: row.Node, name: cmp.Or(work.Item, session.Title), status: row.Status(), spans: []fleet.Span{main}, counted: counted})
	for _, agent := range session.Agents {
		node := fleet.Node{Session: session, Agent: agent}
		spans := agent.Spans
		if len(spans) == 0 {
			spans = []fleet.Span{tree.Lifetime(node)}
		}
		v.add(&lane{node: node, name: tree.Name(node), status: tree.Status(node), spans: spans, counted: !counted})
	}
}

func (v *timelineView) add(l *lane) {
	l.place, l.rank = len(v.lanes), float64(l.node.Thread().Started.UnixMilli())
	if v.byCost {
		l.rank = -l.own().SafeUSD
	}
	v.lanes = append(v.lanes, l)
}

func (v *timelineView) selected() fleet.Node {
	if len(v.lanes) == 0 {
		return v.subject
	}
	return v.lanes[v.list.Cursor].node
}

func (v *timelineView) Move(by int) {
	v.list.Move(by)
	if len(v.lanes) > 0 {
		v.cursorID = v.selected().ID()
	}
}

func (v *timelineView) Page() int { return v.list.Page() }

func (v *timelineView) click(_, y int) {
	if v.list.Click(y - v.rowsTop) {
		v.Move(0)
	}
}

func (v *timelineView) bindings(m *Model) []binding {
	return append(v.ownBindings(m), moveBindings(v)...)
}

func (v *timelineView) ownBindings(m *Model) []binding {
	const deepestZoom = 16
	empty := unless(len(v.lanes) > 0, "Nothing is listed.")
	whole := unless(v.zoom > 0, "All of the time is in view; + zooms in.")
	turn := func(by int) func() tea.Cmd {
		return do(func() {
			if all := subjects(m.snapshot); len(all) > 0 {
				v.aim(all[(slices.Index(all, v.subject)+len(all)+by)%len(all)])
			}
		})
	}
	pan := func(quarters int) func() tea.Cmd {
		return do(func() { v.center = v.chart.window.Start.Add(length(v.chart.window) / 4 * time.Duration(2+quarters)) })
	}
	return []binding{
		{keys: "enter", help: "Open the details", hint: "open", why: empty, run: do(func() { m.openDetails(v.selected()) })},
		{keys: "o", help: "Sort by start or by cost", hint: "sort", run: do(func() {
			v.byCost, v.cursorID, v.list.Cursor = !v.byCost, "", 0
			v.arrange()
		})},
		{keys: "]", help: "Next session or sweep", hint: "next session", run: turn(1)},
		{keys: "[", help: "Previous session or sweep", run: turn(-1)},
		{keys: "+ =", help: "Zoom in on the selected bar", hint: "zoom", why: empty, run: do(func() {
			span := closed(v.lanes[v.list.Cursor].spans[0], m.clock.now)
			v.zoom, v.center = min(v.zoom+1, deepestZoom), span.Start.Add(length(span)/2)
		})},
		{keys: "-", help: "Zoom out", hint: "out", why: whole, run: do(func() { v.zoom-- })},
		{keys: "left h", help: "Earlier", why: whole, run: pan(-1)},
		{keys: "right l", help: "Later", why: whole, run: pan(1)},
		{keys: "esc", help: "Go to the selection in the Fleet view", why: empty, run: do(func() { m.goTo(v.selected().ID()) })},
	}
}
