package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
)

const (
	pageEntries = 100
	mostBlocks  = 2000 // held at once; pages far from the cursor are dropped
)

// transcript is a window of pages on a transcript of any size. At its end it follows the file.
type transcript struct {
	ctx    context.Context
	close  context.CancelFunc
	engine Watcher
	id     string

	pages   []page
	err     error
	loading bool
	era     int      // counts jumps, so that a page asked for before one is dropped
	read    revision // the thread's, when the last page proved to be the end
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

func (t *transcript) open(ctx context.Context, engine Watcher, id string) {
	t.ctx, t.close = context.WithCancel(ctx)
	t.engine, t.id = engine, id
	t.jumpTo(true)
}

// jumpTo replaces the window with the last page or the first.
func (t *transcript) jumpTo(end bool) {
	t.jump, t.follow = &fleet.TranscriptQuery{Backward: end}, end
	if end {
		t.jump.Cursor = fleet.TranscriptEnd
	}
	t.era, t.loading = t.era+1, false
}

// sync reads the one page that is most wanted, if any is.
func (t *transcript) sync(now revision) tea.Cmd {
	var query fleet.TranscriptQuery
	replace, readAhead := t.jump != nil, 2*t.Page()
	switch {
	case t.loading || t.err != nil && t.read == now && !replace:
		return nil
	case replace:
		query, t.jump = *t.jump, nil
	case len(t.pages) == 0:
		query, replace = fleet.TranscriptQuery{Cursor: fleet.TranscriptEnd, Backward: true}, true
	case t.list.Cursor >= len(t.lines)-readAhead && (!t.atEnd || t.read != now):
		query = fleet.TranscriptQuery{Cursor: t.pages[len(t.pages)-1].end}
	case t.list.Top < readAhead && t.pages[0].start > 0:
		query = fleet.TranscriptQuery{Cursor: t.pages[0].start, Backward: true}
	default:
		return nil
	}
	query.ID, query.Limit = t.id, pageEntries
	t.loading = true
	era := t.era
	return call(func() (fleet.TranscriptPage, error) { return t.engine.Transcript(t.ctx, query) }, func(read fleet.TranscriptPage, err error) tea.Cmd {
		if era != t.era {
			return nil
		}
		if t.loading, t.err = false, err; err != nil || replace || !query.Backward {
			t.read = now
		}
		switch {
		case err != nil:
		case replace:
			t.replace(read, query.Cursor == fleet.TranscriptEnd)
		case query.Backward:
			t.prepend(read)
		default:
			t.append(read)
		}
		return nil
	})
}

func (t *transcript) replace(read fleet.TranscriptPage, atEnd bool) {
	t.pages, t.lines, t.atEnd = []page{newPage(read)}, nil, atEnd
	t.layOut()
}

func (t *transcript) prepend(read fleet.TranscriptPage) {
	if read.Start >= t.pages[0].start {
		read.Start = 0 // no way further back: the file was cut under us
	}
	t.pages = slices.Insert(t.pages, 0, newPage(read))
	for t.tooLong() {
		t.pages, t.atEnd, t.follow = t.pages[:len(t.pages)-1], false, false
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
	cursor, fromTop := t.current(), t.list.Cursor-t.list.Top
	t.lines, t.list.Cursor = t.lines[:0], 0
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
		t.list.Move(toTheEnd)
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
	case by == toTheEnd && !t.atEnd:
		t.jumpTo(true)
	case by == -toTheEnd && len(t.pages) > 0 && t.pages[0].start > 0:
		t.jumpTo(false)
	default:
		t.list.Move(by)
		t.follow = t.atEnd && t.list.Cursor >= len(t.lines)-1
	}
}

func (t *transcript) toggle() {
	if b := t.current().block; b != nil {
		b.flipped, t.follow = !b.flipped, false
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
