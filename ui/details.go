package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// detailsLayout is how the pane is shared between the facts and the transcript.
type detailsLayout int

const (
	factsAndTranscript detailsLayout = iota
	factsOnly
	transcriptOnly
	detailsLayouts
)

// detailsRefresh spaces out the reading of a busy thread's details.
const detailsRefresh = 2 * time.Second

// detailsPane is everything about one session, agent or workflow run.
type detailsPane struct {
	node     fleet.Node
	snapshot *fleet.Snapshot
	layout   detailsLayout
	pager    draw.Pager

	details fleet.Details
	err     error
	asked   revision // of the last request for details
	askedAt time.Time
	asking  bool

	transcript    transcript
	transcriptTop int // of the last frame, for the mouse
}

// revision changes whenever a thread may have more to read.
type revision struct {
	lastActive time.Time
	status     string
}

func revisionOf(node fleet.Node) revision {
	return revision{node.Thread().LastActive, tree.Status(node)}
}

func (m *Model) openDetails(node fleet.Node) {
	if node.Session == nil {
		return
	}
	pane := &detailsPane{node: node, snapshot: m.snapshot}
	if m.details != nil {
		pane.layout = m.details.layout
	}
	pane.transcript.open(m.ctx, m.engine, node.ID())
	m.closeDetails()
	m.details = pane
}

func (m *Model) closeDetails() {
	if m.details != nil {
		m.details.transcript.close()
		m.details = nil
	}
}

func (p *detailsPane) sync(m *Model) tea.Cmd {
	if p.snapshot != m.snapshot {
		p.snapshot = m.snapshot
		if node, err := m.snapshot.Find(p.node.ID()); err == nil {
			p.node = node
		}
	}
	if p.node.Run != nil {
		return nil
	}
	return tea.Batch(p.refresh(m), p.transcript.sync(revisionOf(p.node)))
}

func (p *detailsPane) refresh(m *Model) tea.Cmd {
	now, id := revisionOf(p.node), p.node.ID()
	if p.asking || p.asked == now {
		return nil
	}
	if wait := detailsRefresh - m.clock.now.Sub(p.askedAt); p.asked.status == now.status && wait > 0 {
		m.clock.redrawIn(wait)
		return nil
	}
	p.asked, p.askedAt, p.asking = now, m.clock.now, true
	return call(func() (fleet.Details, error) { return m.engine.Details(id) }, func(details fleet.Details, err error) tea.Cmd {
		p.details, p.err, p.asking = details, err, false
		return nil
	})
}

func (p *detailsPane) showsTranscript() bool { return p.layout != factsOnly && p.node.Run == nil }

func (p *detailsPane) editor() *draw.Input   { return p.transcript.search.editor() }
func (p *detailsPane) edited(*Model) tea.Cmd { return nil }

func (p *detailsPane) click(y int) {
	if p.showsTranscript() && p.transcript.list.Click(y-p.transcriptTop) {
		p.transcript.toggle()
	}
}

func (p *detailsPane) bindings(m *Model) []binding {
	switch {
	case p.editor() != nil:
		return p.transcript.searchBindings(m)
	case p.showsTranscript():
		return append(p.ownBindings(m), moveBindings(&p.transcript)...)
	}
	return append(p.ownBindings(m), moveBindings(&p.pager)...)
}

func (p *detailsPane) ownBindings(m *Model) []binding {
	t := &p.transcript
	hidden := unless(p.showsTranscript(), "No transcript is shown.")
	noSearch := unless(t.search.text != "", "Search with / first.")
	if hidden != "" {
		noSearch = hidden
	}
	return []binding{
		{keys: "esc", help: "Go back", hint: "back", run: do(m.closeDetails)},
		{keys: "d", help: "Show all the facts, the transcript alone, or both", hint: [...]string{"all facts", "transcript", "both"}[p.layout],
			why: unless(p.node.Run == nil, "A workflow run has no transcript; its agents do."), run: do(func() { p.layout = (p.layout + 1) % detailsLayouts })},
		{keys: "enter space", help: "Fold or unfold a tool call", hint: "unfold", why: hidden, run: do(t.toggle)},
		{keys: "z", help: "Fold or unfold every tool call", why: hidden, run: do(t.toggleAll)},
		{keys: "/", help: "Search the transcript, from the cursor back", hint: "search", why: hidden, run: do(t.search.begin)},
		{keys: "n", help: "Find an older match", hint: "older", why: noSearch, run: func() tea.Cmd { return t.find(m, true, false) }},
		{keys: "N", help: "Find a newer match", hint: "newer", why: noSearch, run: func() tea.Cmd { return t.find(m, false, false) }},
		{keys: "J", help: "Show the next row of the tree", why: unless(m.view == m.fleet, "That works in the Fleet view."), run: do(func() { m.stepDetails(1) })},
		{keys: "K", help: "Show the previous row of the tree", why: unless(m.view == m.fleet, "That works in the Fleet view."), run: do(func() { m.stepDetails(-1) })},
	}
}

func (m *Model) stepDetails(by int) {
	rows := m.fleet.rows
	for at := m.fleet.list.Cursor + by; at >= 0 && at < len(rows); at += by {
		if rows[at].Group == nil && rows[at].Sweep == nil {
			m.fleet.Move(at - m.fleet.list.Cursor)
			m.openDetails(rows[at].Node)
			return
		}
	}
}

func (p *detailsPane) draw(s scene) []draw.Line {
	inner := s.sized(s.width-draw.BoxMargin, s.height-2)
	var lines []draw.Line
	switch {
	case !p.showsTranscript():
		lines = p.pager.Draw(p.facts(inner, toTheEnd), inner.height)
	case p.layout == factsAndTranscript:
		lines = p.facts(inner, max(1, inner.height/12))
		lines = draw.Head(lines, inner.height*3/5, inner.width)
		fallthrough
	default:
		p.transcriptTop = len(lines) + 2
		lines = append(lines, p.transcript.draw(inner.sized(inner.width, inner.height-len(lines)), tree.Live(p.node))...)
	}
	box := draw.Box{Title: draw.Text(theme.Bold, tree.Name(p.node)), Corner: statusText(tree.Status(p.node)), Style: theme.Accent}
	return box.Around(draw.Fill(lines, inner.width, inner.height), s.width)
}
