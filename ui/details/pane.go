// Package details is the pane with everything about one session, agent or workflow run: facts and transcript.
package details

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// layout is how the pane is shared between the facts and the transcript.
type layout int

const (
	factsAndTranscript layout = iota
	factsOnly
	transcriptOnly
	layouts
)

// refreshEvery spaces out the reading of a busy thread's details.
const refreshEvery = 2 * time.Second

// Pane is a kit.View of one node.
type Pane struct {
	// Step, if it is set, turns to the row of the tree above or below.
	Step func(by int)

	node     fleet.Node
	revision fleet.Revision // of the snapshot that node is from
	layout   layout
	pager    kit.Pager

	details fleet.Details
	err     error
	asked   progress // at the last request for details
	askedAt time.Time
	asking  bool

	transcript    transcript
	transcriptTop int // of the last frame, for the mouse
}

// progress changes whenever a thread may have more to read.
type progress struct {
	lastActiveNano int64
	status         string
}

func progressOf(node fleet.Node) progress {
	return progress{node.Thread().LastActive.UnixNano(), node.Status()}
}

// Open returns the pane for a node. It takes the place, and the layout, of any that was open before.
func Open(h kit.Host, node fleet.Node, before *Pane) *Pane {
	p := &Pane{node: node, revision: h.Snapshot().Revision}
	if before != nil {
		p.layout = before.layout
		before.Close()
	}
	p.transcript.open(h.Tasks().Context(), h.Source(), node.Ref())
	return p
}

// ShowAt turns the transcript to a line, and marks a text in it.
func (p *Pane) ShowAt(place fleet.Place, text string) {
	t := &p.transcript
	t.jumpTo(false)
	t.jump.From = place
	t.search.input.Set(text)
	t.search.text = strings.ToLower(text)
	if p.layout == factsOnly {
		p.layout = factsAndTranscript
	}
}

// Close ends the pane's reading.
func (p *Pane) Close() { p.transcript.close() }

// Selected is part of kit.View.
func (p *Pane) Selected() fleet.Node { return p.node }

// Sync is part of kit.View.
func (p *Pane) Sync(h kit.Host) tea.Cmd {
	if snapshot := h.Snapshot(); p.revision != snapshot.Revision {
		p.revision = snapshot.Revision
		if node, err := snapshot.Find(p.node.Ref()); err == nil {
			p.node = node
		}
	}
	if p.node.Run != nil {
		return nil
	}
	return tea.Batch(p.refresh(h), p.transcript.sync(progressOf(p.node)))
}

func (p *Pane) refresh(h kit.Host) tea.Cmd {
	now := progressOf(p.node)
	if p.asking || p.asked == now {
		return nil
	}
	if wait := refreshEvery - h.Clock().Now.Sub(p.askedAt); p.asked.status == now.status && wait > 0 {
		h.Clock().RedrawIn(wait)
		return nil
	}
	p.asked = now
	p.askedAt = h.Clock().Now
	p.asking = true
	ref := p.node.Ref()
	read := func(ctx context.Context) (fleet.Details, error) { return h.Source().Details(ctx, ref) }
	return kit.Call(p.transcript.ctx, read, func(details fleet.Details, err error) tea.Cmd {
		p.details = details
		p.err = err
		p.asking = false
		return nil
	})
}

func (p *Pane) showsTranscript() bool { return p.layout != factsOnly && p.node.Run == nil }

// Typing is part of kit.Typist.
func (p *Pane) Typing() bool { return p.transcript.search.typing }

// Type is part of kit.Typist.
func (p *Pane) Type(_ kit.Host, msg tea.Msg) tea.Cmd {
	p.transcript.search.input.Update(msg)
	return nil
}

// Click is part of kit.View.
func (p *Pane) Click(_, y int) {
	if p.showsTranscript() && p.transcript.list.Click(y-p.transcriptTop) {
		p.transcript.toggle()
	}
}

// Draw is part of kit.View.
func (p *Pane) Draw(s kit.Scene) string {
	box := kit.Box{Style: theme.Accent}
	box.Title = draw.Text(theme.Bold, p.node.Name())
	box.Corner = describe.Status(p.node.Status())
	inside := s.Inside()
	if !p.showsTranscript() {
		return box.Around(s, inside.Fit(p.pager.DrawRows(inside, p.facts(inside, kit.ToTheEnd))))
	}
	var facts []draw.Line
	if p.layout == factsAndTranscript {
		facts = draw.Head(p.facts(inside, max(1, inside.Height/12)), inside.Height*3/5, inside.Width)
	}
	p.transcriptTop = len(facts) + 2
	transcript := p.transcript.draw(inside.Sized(inside.Width, inside.Height-len(facts)), p.node.Live())
	return box.Around(s, inside.Fill(append(facts, transcript...)))
}
