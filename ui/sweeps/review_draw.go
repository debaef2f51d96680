package sweeps

import (
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

func (r *review) draw(s kit.Scene) string {
	head := s.Rows(draw.Hang(draw.Space(1), r.head(s, s.Width-2))...)
	r.listTop = kit.HeightOf(head)
	r.listWidth = max(18, min(s.Width/4, 48))
	left := s.Sized(r.listWidth, s.Height-r.listTop)
	row := func(i int) draw.Line { return reviewRow(&r.sweep.Items[i], r.listWidth-draw.ListMargin) }
	list := left.Fill(r.list.Draw(left.Width, left.Height, row))

	right := s.Sized(s.Width-left.Width, left.Height)
	item := r.item()
	work := right.Inside().Fill(r.pane.draw(right.Inside(), item))
	box := kit.Box{Style: theme.Accent, Corner: verdictText(item.Review), Foot: r.pane.position()}
	box.Title = draw.Text(theme.Bold, item.Item)
	return kit.Stack(head, kit.Beside(list, box.Around(right, work)))
}

func (r *review) head(s kit.Scene, width int) []draw.Line {
	parts := []draw.Line{draw.Text(theme.Info|theme.Bold, "review ").Add(theme.Bold, r.sweep.Name).Clip(width / 3)}
	count := func(style theme.Style, word string, counts func(*fleet.SweepItem) bool) {
		if n := countItems(r.sweep, counts); n > 0 {
			parts = append(parts, draw.Text(style, fmt.Sprint(n, " ", word)))
		}
	}
	awaitsVerdict := func(i *fleet.SweepItem) bool { return i.Status.Ended() && i.Review == fleet.Unreviewed }
	count(theme.Text, "to review", awaitsVerdict)
	count(theme.Warn, "flagged", func(i *fleet.SweepItem) bool { return len(i.Notes) > 0 })
	count(theme.Good, "accepted", func(i *fleet.SweepItem) bool { return i.Review == fleet.Accepted })
	count(theme.Danger, "rejected", func(i *fleet.SweepItem) bool { return i.Review == fleet.Rejected })
	count(theme.Muted, "not ended", func(i *fleet.SweepItem) bool { return !i.Status.Ended() })
	lines := []draw.Line{draw.JoinWithin(width, " · ", parts...)}
	if r.sweep.Piloted {
		advice := s.Keys.Label(kit.KeyPause) + " goes on with the rest: " + r.sweep.Reason
		lines = append(lines, draw.Head(draw.Wrap(theme.Warn, advice, width), 2, width)...)
	}
	return lines
}

func reviewRow(item *fleet.SweepItem, width int) draw.Line {
	var mark draw.Line
	if len(item.Notes) > 0 {
		mark = draw.Text(theme.Warn|theme.Bold, " !")
	}
	style := theme.Text
	switch item.Review {
	case fleet.Accepted:
		style = theme.Muted
		mark = mark.Add(theme.Good, " yes")
	case fleet.Rejected:
		style = theme.Muted
		mark = mark.Add(theme.Danger, "  no")
	case fleet.Unreviewed:
	}
	room := width - 2 - mark.Width()
	name := draw.Text(style, item.Item).ClipLeft(room).Fit(room)
	return slices.Concat(itemGlyph(item.Status), draw.Space(1), name, mark)
}

func verdictText(verdict fleet.Verdict) draw.Line {
	if verdict == fleet.Rejected {
		return draw.Text(theme.Danger|theme.Bold, string(verdict))
	}
	return draw.Text(theme.Good|theme.Bold, string(verdict))
}
