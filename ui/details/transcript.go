package details

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

const (
	pageEntries = 100
	mostBlocks  = 2000 // held at once; pages far from the cursor are dropped
)

// transcript is a window of pages on a transcript of any size. At its end it follows the file.
type transcript struct {
	ctx    context.Context
	close  context.CancelFunc
	source fleet.Source
	thread fleet.Ref

	pages   []page
	err     error
	loading bool
	jumps   int      // so that a page asked for before one is dropped
	read    progress // the thread's, when the last page proved to be the end
	atEnd   bool     // the last page was the end when it was read
	jump    *fleet.TranscriptQuery

	follow  bool
	openAll bool
	lines   []blockLine
	width   int
	list    draw.List
	search  search
}

type page struct {
	start, end int64
	blocks     []*block
}

// blockLine is one line on screen: a block, and which of its lines.
type blockLine struct {
	block *block
	index int
}

func (t *transcript) open(ctx context.Context, source fleet.Source, thread fleet.Ref) {
	t.ctx, t.close = context.WithCancel(ctx)
	t.source = source
	t.thread = thread
	t.jumpTo(true)
}

// jumpTo replaces the window with the last page or the first.
func (t *transcript) jumpTo(end bool) {
	t.jump = &fleet.TranscriptQuery{Backward: end}
	t.follow = end
	if end {
		t.jump.Cursor = fleet.TranscriptEnd
	}
	t.jumps = t.jumps + 1
	t.loading = false
}

// sync reads the one page that is most wanted, if any is.
func (t *transcript) sync(now progress) tea.Cmd {
	var query fleet.TranscriptQuery
	replace := t.jump != nil
	readAhead := 2 * t.Page()
	switch {
	case t.loading || t.err != nil && t.read == now && !replace:
		return nil
	case replace:
		query = *t.jump
		t.jump = nil
	case len(t.pages) == 0:
		query = fleet.TranscriptQuery{Cursor: fleet.TranscriptEnd, Backward: true}
		replace = true
	case t.list.Cursor >= len(t.lines)-readAhead && (!t.atEnd || t.read != now):
		query = fleet.TranscriptQuery{Cursor: t.pages[len(t.pages)-1].end}
	case t.list.Top < readAhead && t.pages[0].start > 0:
		query = fleet.TranscriptQuery{Cursor: t.pages[0].start, Backward: true}
	default:
		return nil
	}
	query.Thread = t.thread
	query.Limit = pageEntries
	t.loading = true
	jumps := t.jumps
	return kit.Call(t.ctx, t.reading(query), func(read fleet.TranscriptPage, err error) tea.Cmd {
		if jumps != t.jumps {
			return nil
		}
		t.loading = false
		t.err = err
		if err != nil || replace || !query.Backward {
			t.read = now
		}
		switch {
		case err != nil:
		case replace:
			t.replace(read, query.Cursor == fleet.TranscriptEnd)
			if query.From.File != "" && len(t.lines) > 0 && t.search.matches(t.lines[0].block) {
				t.showMatch(0)
			}
		case query.Backward:
			t.prepend(read)
		default:
			t.append(read)
		}
		return nil
	})
}

func (t *transcript) reading(query fleet.TranscriptQuery) kit.Work[fleet.TranscriptPage] {
	return func(ctx context.Context) (fleet.TranscriptPage, error) { return t.source.Transcript(ctx, query) }
}

func (t *transcript) replace(read fleet.TranscriptPage, atEnd bool) {
	t.pages = []page{newPage(read)}
	t.lines = nil
	t.atEnd = atEnd
	t.layOut()
}

func (t *transcript) prepend(read fleet.TranscriptPage) {
	if read.Start >= t.pages[0].start {
		read.Start = 0 // no way further back: the file was cut under us
	}
	t.pages = slices.Insert(t.pages, 0, newPage(read))
	for t.tooLong() {
		t.pages = t.pages[:len(t.pages)-1]
		t.atEnd = false
		t.follow = false
	}
	t.layOut()
}

func (t *transcript) append(read fleet.TranscriptPage) {
	last := &t.pages[len(t.pages)-1]
	t.atEnd = read.End == last.end
	if read.End < last.end {
		t.jumpTo(true)
		return
	}
	if len(read.Entries) == 0 {
		last.end = read.End
		return
	}
	t.pages = append(t.pages, newPage(read))
	for t.tooLong() {
		t.pages = slices.Delete(t.pages, 0, 1)
	}
	t.layOut()
}

func (t *transcript) tooLong() bool { return len(t.pages) > 2 && len(t.blocks()) > mostBlocks }

func (t *transcript) blocks() []*block {
	var blocks []*block
	for _, p := range t.pages {
		blocks = append(blocks, p.blocks...)
	}
	return blocks
}

// layOut lists the lines afresh, leaving the cursor on its block and where it was on screen.
func (t *transcript) layOut() {
	cursor := t.current()
	fromTop := t.list.Cursor - t.list.Top
	t.lines = t.lines[:0]
	t.list.Cursor = 0
	for _, b := range pairResults(t.blocks()) {
		count := len(b.layOut(t.width, t.openAll))
		if b == cursor.block {
			t.list.Cursor = len(t.lines) + min(cursor.index, count-1)
		}
		for i := range count {
			t.lines = append(t.lines, blockLine{b, i})
		}
	}
	t.list.SetCount(len(t.lines))
	t.list.Top = max(0, t.list.Cursor-fromTop)
	if t.follow {
		t.list.Move(kit.ToTheEnd)
		t.list.Top = max(0, len(t.lines)-t.list.Page()-1)
	}
}

func (t *transcript) current() blockLine {
	if len(t.lines) == 0 {
		return blockLine{}
	}
	return t.lines[t.list.Cursor]
}

func (t *transcript) Page() int { return t.list.Page() }

func (t *transcript) Move(by int) {
	switch {
	case by == kit.ToTheEnd && !t.atEnd:
		t.jumpTo(true)
	case by == -kit.ToTheEnd && len(t.pages) > 0 && t.pages[0].start > 0:
		t.jumpTo(false)
	default:
		t.list.Move(by)
		t.follow = t.atEnd && t.list.Cursor >= len(t.lines)-1
	}
}

func (t *transcript) toggle() {
	if b := t.current().block; b != nil {
		b.flipped = !b.flipped
		t.follow = false
		t.lines[t.list.Cursor].index = 0
		t.layOut()
		t.list.Top = max(t.list.Top, min(t.list.Cursor, t.list.Cursor+len(b.lines)-t.list.Page()-1))
	}
}

func (t *transcript) toggleAll() {
	t.openAll = !t.openAll
	for _, b := range t.blocks() {
		b.flipped = false
	}
	t.layOut()
}

func (t *transcript) draw(s kit.Scene, live bool) []draw.Line {
	if width := s.Width - draw.ListMargin; width != t.width {
		t.width = width
		t.layOut()
	}
	title := draw.Text(theme.Bold, "Transcript")
	if b := t.current().block; live && t.follow {
		title = title.Add(theme.Good, " following")
	} else if b != nil && !b.At.IsZero() {
		follows := kit.If(live, " · "+s.Keys.Label(kit.KeyBottom)+" follows")
		title = title.Add(theme.Muted, " at "+s.Clock.Stamp(b.At)+follows)
	}
	lines := []draw.Line{draw.Rule(draw.Join("  ", title, t.search.draw(s.Sized(s.Width/2, 1))), s.Width)}
	switch {
	case t.err != nil:
		return append(lines, draw.Wrap(theme.Danger, t.err.Error(), s.Width)...)
	case len(t.lines) == 0 && len(t.pages) == 0:
		return append(lines, draw.Text(theme.Muted, "Reading…"))
	case len(t.lines) == 0:
		return append(lines, draw.Text(theme.Muted, "Nothing has been written yet."))
	}
	row := func(i int) draw.Line { return t.lines[i].block.lines[t.lines[i].index].Highlight(t.search.text) }
	return append(lines, t.list.Draw(s.Width, s.Height-1, row)...)
}
