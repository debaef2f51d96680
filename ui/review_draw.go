package ui

import (
	"fmt"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

func (r *review) draw(s scene) []draw.Line {
	head := draw.Hang(draw.Space(1), r.head(s.width-2))
	height := s.height - len(head)
	r.listTop, r.listWidth = len(head), max(18, min(s.width/4, 48))
	list := r.list.Draw(r.listWidth, height, func(i int) draw.Line { return reviewRow(&r.sweep.Items[i], r.listWidth-draw.ListMargin) })

	item, width := r.item(), s.width-r.listWidth
	lines := r.pane.draw(item, width-draw.BoxMargin, height-2)
	box := draw.Box{Title: draw.Text(theme.Bold, item.Item), Corner: verdictText(item.Review), Foot: r.pane.position(), Style: theme.Accent}
	return append(head, draw.Beside(list, box.Around(draw.Fill(lines, width-draw.BoxMargin, height-2), width)[:height])...)
}

func (r *review) head(width int) []draw.Line {
	parts := []draw.Line{draw.Text(theme.Info|theme.Bold, "review ").Add(theme.Bold, r.sweep.Name).Clip(width / 3)}
	count := func(style theme.Style, word string, counts func(*fleet.SweepItem) bool) {
		if n := countItems(r.sweep, counts); n > 0 {
			parts = append(parts, draw.Text(style, fmt.Sprint(n, " ", word)))
		}
	}
	count(theme.Text, "to review", func(i *fleet.SweepItem) bool { return i.Status.Ended() && i.Review == fleet.Unreviewed })
	count(theme.Warn, "flagged", func(i *fleet.SweepItem) bool { return len(i.Notes) > 0 })
	count(theme.Good, "accepted", func(i *fleet.SweepItem) bool { return i.Review == fleet.Accepted })
	count(theme.Danger, "rejected", func(i *fleet.SweepItem) bool { return i.Review == fleet.Rejected })
	count(theme.Muted, "not ended", func(i *fleet.SweepItem) bool { return !i.Status.Ended() })
	lines := []draw.Line{draw.JoinWithin(width, " · ", parts...)}
	if r.sweep.Piloted {
		lines = append(lines, draw.Head(draw.Wrap(theme.Warn, "p goes on with the rest: "+r.sweep.Reason, width), 2, width)...)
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
		style, mark = theme.Muted, mark.Add(theme.Good, " yes")
	case fleet.Rejected:
		style, mark = theme.Muted, mark.Add(theme.Danger, "  no")
	case fleet.Unreviewed:
	}
	room := width - 2 - mark.Width()
	return itemGlyph(item.Status).Then(draw.Space(1)).Then(draw.Text(style, item.Item).ClipLeft(room).Fit(room)).Then(mark)
}

func verdictText(verdict fleet.Verdict) draw.Line {
	if verdict == fleet.Rejected {
		return draw.Text(theme.Danger|theme.Bold, string(verdict))
	}
	return draw.Text(theme.Good|theme.Bold, string(verdict))
}
