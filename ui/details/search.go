package details

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/ui/kit"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// search is the text that a transcript is searched for.
type search struct {
	input  kit.Input
	typing bool
	text   string // in lower case
}

func (s *search) begin() {
	s.input.Set("")
	s.typing = true
}

func (s *search) draw(room kit.Scene) draw.Line {
	switch {
	case s.typing:
		return draw.Text(theme.Accent|theme.Bold, "/").Then(s.input.Draw(room, "text to find"))
	case s.text != "":
		return draw.Text(theme.Accent, "/"+s.input.Value())
	}
	return nil
}

func (s *search) in(text string) bool { return strings.Contains(strings.ToLower(text), s.text) }

func (s *search) matches(b *block) bool {
	return s.in(b.Text) || s.in(b.Tool) || s.in(b.Summary) || b.result != nil && s.in(b.result.Text)
}

func (t *transcript) searchBindings(h kit.Host) []kit.Binding {
	find := func() tea.Cmd {
		t.search.typing = false
		t.search.text = strings.ToLower(t.search.input.Value())
		if t.search.text == "" {
			return nil
		}
		return t.find(h, true, true)
	}
	return []kit.Binding{
		kit.Fixed("enter").Runs(find).As("find"),
		kit.Fixed("esc").Does(func() { t.search = search{} }).As("cancel"),
	}
}

// find goes to the next match: in the window if there is one, and otherwise in the rest of the
// file. A new search that finds nothing older tries the other way.
func (t *transcript) find(h kit.Host, backward, isNew bool) tea.Cmd {
	if len(t.pages) == 0 || t.findInWindow(backward, isNew) {
		return nil
	}
	query := fleet.TranscriptQuery{Thread: t.thread, Backward: backward, Limit: pageEntries, Search: t.search.text}
	query.Cursor = t.pages[len(t.pages)-1].end
	if backward {
		query.Cursor = t.pages[0].start
	}
	return kit.Await(h, "Searching", t.reading(query), kit.OrSay(h, func(read fleet.TranscriptPage) tea.Cmd {
		switch {
		case len(read.Entries) > 0:
			t.jumps++
			t.loading = false
			t.follow = backward
			t.replace(read, false)
			t.follow = false
			t.findInWindow(backward, true)
		case isNew:
			return t.find(h, false, false)
		default:
			h.Say(kit.Note(fmt.Sprintf("No further match for %q.", t.search.input.Value())))
		}
		return nil
	}))
}

func (t *transcript) findInWindow(backward, fromHere bool) bool {
	step := 1
	last := t.current().block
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
	t.list.Cursor = at
	t.follow = false
	t.lines[at].index = max(0, slices.IndexFunc(b.layOut(t.width, t.openAll), holds))
	t.layOut()
	t.list.Top = max(0, t.list.Cursor-t.list.Page()/2)
}
