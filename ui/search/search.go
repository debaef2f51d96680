// Package search is the dialog that searches every transcript as the user types.
package search

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

const mostHits = 500

// Dialog is a kit.Dialog. It keeps its hits while it is closed.
type Dialog struct {
	Open func(hit fleet.Hit, text string) // shows a hit in its transcript

	input  kit.Input
	search fleet.Search
	fault  error
	cancel context.CancelFunc
	list   draw.List
	moved  bool // the user has chosen a hit
}

// Frame is part of kit.Dialog.
func (d *Dialog) Frame() kit.Frame {
	return kit.Frame{Title: "Search", Style: theme.Accent, Width: 200}
}

// Typing is part of kit.Typist.
func (d *Dialog) Typing() bool { return true }

// Type is part of kit.Typist.
func (d *Dialog) Type(h kit.Host, msg tea.Msg) tea.Cmd {
	if !d.input.Update(msg) {
		return nil
	}
	if d.cancel != nil {
		d.cancel()
	}
	*d = Dialog{Open: d.Open, input: d.input, search: fleet.Search{Query: queryOf(d.input.Value())}}
	if !d.asksSomething() {
		return nil
	}
	var ctx context.Context
	ctx, d.cancel = context.WithCancel(h.Tasks().Context())
	return d.readOn(ctx, h)
}

func (d *Dialog) asksSomething() bool {
	return strings.TrimSpace(d.search.Query.Text+d.search.Query.File) != ""
}

func queryOf(typed string) fleet.SearchQuery {
	if file, isFile := strings.CutPrefix(typed, "file:"); isFile {
		return fleet.SearchQuery{File: strings.TrimSpace(file), Limit: mostHits}
	}
	return fleet.SearchQuery{Text: typed, Limit: mostHits}
}

func (d *Dialog) readOn(ctx context.Context, h kit.Host) tea.Cmd {
	query := d.search.Query
	read := func(ctx context.Context) (fleet.SearchPage, error) { return h.Source().Search(ctx, query) }
	return kit.Call(ctx, read, func(page fleet.SearchPage, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		chosen := d.hit().Entry
		d.fault = err
		d.search.Add(page)
		if d.moved {
			d.list.Cursor = slices.IndexFunc(d.search.Hits, func(hit fleet.Hit) bool { return hit.Entry == chosen })
		}
		if d.list.SetCount(len(d.search.Hits)); d.search.Done {
			return nil
		}
		return d.readOn(ctx, h)
	})
}

func (d *Dialog) hit() fleet.Hit {
	if len(d.search.Hits) == 0 {
		return fleet.Hit{}
	}
	return d.search.Hits[d.list.Cursor]
}

// Bindings is part of kit.Dialog.
func (d *Dialog) Bindings(h kit.Host) []kit.Binding {
	move := func(keys string, wheel, by int) kit.Binding {
		return kit.Key{Default: keys, Wheel: wheel}.Does(func() {
			d.moved = true
			d.list.Move(by)
		})
	}
	open := func() {
		h.Close(d)
		d.Open(d.hit(), cmp.Or(d.search.Query.Text, d.search.Query.File))
	}
	return []kit.Binding{
		kit.Fixed("enter").Does(open).As("open").Needs(len(d.search.Hits) > 0, "There is no hit to open."),
		move("down ctrl+n", 1, 1).As("next"), move("up ctrl+p", -1, -1),
		move("pgdown", 0, d.list.Page()), move("pgup", 0, -d.list.Page()),
		kit.Fixed("esc").Does(func() { h.Close(d) }).As("close"),
	}
}

// Draw is part of kit.Dialog.
func (d *Dialog) Draw(s kit.Scene) string {
	state := d.drawState().Clip(s.Width / 2)
	field := d.input.Draw(s.Sized(s.Width-3-state.Width(), 1), "text, or file:cart.py")
	lines := []draw.Line{draw.Spread(draw.Text(theme.Accent|theme.Bold, "› ").Then(field), state, s.Width)}
	if len(d.search.Hits) > 0 {
		table := d.table(s)
		row := func(i int) draw.Line { return table.Row(d.search.Hits[i]) }
		lines = append(lines, table.Draw(&d.list, s.Width, s.Height-1, row)...)
	}
	return s.Fill(lines)
}

func (d *Dialog) drawState() draw.Line {
	count := humanize.Plural(len(d.search.Hits), "hit")
	switch {
	case d.fault != nil:
		return draw.Text(theme.Danger, d.fault.Error())
	case !d.asksSomething():
		return nil
	case !d.search.Done:
		return draw.Text(theme.Info, count+" so far…")
	case len(d.search.Unread) > 0:
		return draw.Text(theme.Warn, fmt.Sprintf("%s; %d unread: %s", count, len(d.search.Unread), d.search.Unread[0]))
	}
	return draw.Text(theme.Muted, kit.If(d.search.More, "the newest ")+count)
}

func (d *Dialog) table(s kit.Scene) draw.Table[fleet.Hit] {
	type column = draw.Column[fleet.Hit]
	cell := func(style theme.Style, text func(fleet.Hit) string) func(fleet.Hit, int) draw.Line {
		return func(hit fleet.Hit, _ int) draw.Line { return draw.Text(style, text(hit)) }
	}
	when := func(hit fleet.Hit) string { return s.Clock.Stamp(hit.At) }
	project := func(hit fleet.Hit) string {
		return fleet.Ref{Origin: hit.Thread.Origin, ID: filepath.Base(hit.Folder)}.String()
	}
	who := func(hit fleet.Hit) string {
		if session := s.Snapshot.Session(hit.Thread.Origin, hit.SessionID); session != nil {
			return session.Title
		}
		return fleet.ShortID(hit.SessionID)
	}
	text := func(hit fleet.Hit, _ int) draw.Line {
		return draw.Text(theme.Text,
			fleet.RelativeTo(hit.Folder, hit.Text)).Highlight(strings.ToLower(d.search.Query.Text))
	}
	projectWidth := 10
	if len(s.Snapshot.Hosts) > 0 {
		projectWidth *= 2
	}
	return draw.NewTable(s.Width-draw.ListMargin,
		column{Title: "WHEN", Width: len("Jan 02 15:04"), Drop: 1, Cell: cell(theme.Muted, when)},
		column{Title: "PROJECT", Width: projectWidth, Drop: 2, Cell: cell(theme.Accent, project)},
		column{Title: "SESSION", Width: 24, Drop: 4, Cell: cell(theme.Bold, who)},
		column{Title: "IN", Width: 9, Drop: 3, Cell: cell(theme.Info, fleet.Hit.Where)},
		column{Title: "TEXT", Width: min(36, s.Width-2), Grow: 1, Cell: text},
	)
}
