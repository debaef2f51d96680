package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// search is the text that a transcript is searched for.
type search struct {
	input  draw.Input
	typing bool
	text   string // in lower case
}

func (s *search) begin() {
	s.input.Set("")
	s.typing = true
}

func (s *search) editor() *draw.Input {
	if s.typing {
		return &s.input
	}
	return nil
}

func (s *search) draw(width int) draw.Line {
	switch {
	case s.typing:
		return draw.Text(theme.Accent|theme.Bold, "/").Then(s.input.Draw(width, "text to find"))
	case s.text != "":
		return draw.Text(theme.Accent, "/"+s.input.Value())
	}
	return nil
}

func (s *search) in(text string) bool { return strings.Contains(strings.ToLower(text), s.text) }

func (s *search) matches(b *block) bool {
	return s.in(b.Text) || s.in(b.Tool) || s.in(b.Summary) || b.result != nil && s.in(b.result.Text)
}

func (t *transcript) searchBindings(m *Model) []binding {
	return []binding{
		{keys: "enter", hint: "find", run: func() tea.Cmd {
			t.search.typing, t.search.text = false, strings.ToLower(t.search.input.Value())
			if t.search.text == "" {
				return nil
			}
			return t.find(m, true, true)
		}},
		{keys: "esc", hint: "cancel", run: do(func() { t.search = search{} })},
	}
}

// find goes to the next match: in the window if there is one, and otherwise in the rest of the
// file. A new search that finds nothing older tries the other way.
func (t *transcript) find(m *Model, backward, isNew bool) tea.Cmd {
	if len(t.pages) == 0 || t.findInWindow(backward, isNew) {
		return nil
	}
	query := fleet.TranscriptQuery{ID: t.id, Cursor: t.pages[len(t.pages)-1].end, Backward: backward, Limit: pageEntries, Search: t.search.text}
	if backward {
		query.Cursor = t.pages[0].start
	}
	return await(m, "Searching", func(ctx context.Context) (fleet.TranscriptPage, error) { return t.engine.Transcript(ctx, query) },
		orComplain(m, func(read fleet.TranscriptPage) tea.Cmd {
			switch {
			case len(read.Entries) > 0:
				t.era, t.loading, t.follow = t.era+1, false, backward
				t.replace(read, false)
				t.follow = false
				t.findInWindow(backward, true)
			case isNew:
				return t.find(m, false, false)
			default:
				m.explain(fmt.Sprintf("No further match for %q.", t.search.input.Value()))
			}
			return nil
		}))
}

func (t *transcript) findInWindow(backward, fromHere bool) bool {
	step, last := 1, t.current().block
	if backward {
		step = -1
	}
	if fromHere {
		last = nil
	}
	for at := t.list.Cursor; at >= 0 && at < len(t.lines); at += step {
		b := t.lines[at].block
		if b != last && t.search.matches(b) {
			t.showMatch(at)
			return true
		}
		last = b
	}
	return false
}

// showMatch puts the cursor on the line of a block that holds the text, unfolding it if need be.
func (t *transcript) showMatch(at int) {
	b := t.lines[at].block
	holds := func(line draw.Line) bool { return t.search.in(line.String()) }
	if !slices.ContainsFunc(b.lines, holds) {
		b.flipped = !t.openAll
	}
	t.list.Cursor, t.follow = at, false
	t.lines[at].index = max(0, slices.IndexFunc(b.layOut(t.width, t.openAll), holds))
	t.layOut()
	t.list.Top = max(0, t.list.Cursor-t.list.Page()/2)
}
