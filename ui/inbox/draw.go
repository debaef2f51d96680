package inbox

import (
	"cmp"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Draw is part of kit.View.
func (v *View) Draw(s kit.Scene) string {
	if len(v.items) == 0 {
		recap := s.Rows(drawRecap(s, v.recap, s.Height-5)...)
		return kit.Stack(recap, s.Below(recap).Notice("Nothing waits for you.",
			"Permission prompts, questions, failures and finished turns come here."))
	}
	recap := s.Rows(drawRecap(s, v.recap, s.Height/6)...)
	room := s.Below(recap)
	v.rowsTop = kit.HeightOf(recap) + 1
	table := v.table(s)
	height := 1 + min(len(v.items), max(2, room.Height/2-1))
	list := room.Rows(table.Draw(&v.list, s.Width, height, func(i int) draw.Line {
		if item := v.items[i]; item.ID == v.gone || item.Seen {
			return table.Row(item).In(theme.Muted)
		}
		return table.Row(v.items[i])
	})...)
	return kit.Stack(recap, list, v.drawItem(room.Below(list), v.item()))
}

func (v *View) table(s kit.Scene) draw.Table[fleet.InboxItem] {
	type column = draw.Column[fleet.InboxItem]
	projectWidth := len("PROJECT")
	for _, item := range v.items {
		projectWidth = max(projectWidth, min(len(item.Node.Where()), s.Width/6))
	}
	return draw.NewTable(s.Width-draw.ListMargin,
		column{Title: "NEEDS", Width: len(fleet.NeedPermission), Cell: func(item fleet.InboxItem, _ int) draw.Line {
			return draw.Text(describe.NeedStyle(item.Kind), string(item.Kind))
		}},
		column{Title: "FOR", Width: 4, Right: true, Drop: 1, Cell: func(item fleet.InboxItem, _ int) draw.Line {
			return draw.Text(theme.Muted, s.Clock.RoughlySince(item.Since))
		}},
		column{Title: "PROJECT", Width: projectWidth, Cell: func(item fleet.InboxItem, _ int) draw.Line {
			return draw.Text(theme.Accent, item.Node.Where())
		}},
		column{Title: "WHO", Width: 20, Grow: 1, Drop: 2, Cell: func(item fleet.InboxItem, _ int) draw.Line {
			return draw.Text(theme.Bold, item.Node.Name())
		}},
		column{
			Title: "WHAT", Width: min(50, s.Width/3), Grow: 3, Cell: func(item fleet.InboxItem, width int) draw.Line {
				return describe.Doing(theme.Text, item.Text, width)
			},
		},
	)
}

// drawItem shows all of what is asked, or of the reply.
func (v *View) drawItem(s kit.Scene, item fleet.InboxItem) string {
	inside := s.Inside()
	if inside.Height < 1 {
		return ""
	}
	box := kit.Box{Style: theme.Border, Title: draw.Text(theme.Bold, item.Node.Name())}
	if item.Node.Agent != nil {
		box.Corner = draw.Text(theme.Muted, "in "+fleet.Node{Session: item.Node.Session}.Name()).Clip(s.Width / 3)
	}
	why := cmp.Or(kit.If(item.ID == v.gone, answeredElsewhere), whyClosed(s.Keys, item))
	notes := inside.Rows(draw.Head(draw.Wrap(theme.Warn, why, inside.Width), inside.Height/2, inside.Width)...)
	text, layOut := v.textOf(item)
	room := inside.Below(notes)
	body := room.Fit(v.pane.DrawRows(room, v.body.Of(text, room.Width, layOut)))
	return box.Around(s, kit.Stack(body, notes))
}

func (v *View) textOf(item fleet.InboxItem) (text string, layOut func(string, int) []draw.Line) {
	whole := kit.If(v.whole.need == item.ID, v.whole.text)
	switch {
	case item.Blocks():
		call := cmp.Or(item.Prompt.Body, whole, item.Text)
		if item.Kind == fleet.NeedQuestion {
			return call, func(text string, width int) []draw.Line { return draw.Wrap(theme.Text, text, width) }
		}
		return call, draw.Call
	case item.Node.Sweep != nil || item.Kind == fleet.NeedFailed:
		return kit.Capitalized(item.Text), draw.Reply
	}
	reply := cmp.Or(whole, item.Node.Session.LastReply)
	if item.Kind == fleet.NeedQuestion && strings.Count(reply, "\n")+len(reply)/80 > 4 { // it stands at the end
		reply = item.Text + "\n\n# Its reply\n" + reply
	}
	return reply, draw.Reply
}

// drawRecap gives the sum on one line and, within a height, the gravest events.
func drawRecap(s kit.Scene, recap fleet.Recap, height int) []draw.Line {
	if len(recap.Events) == 0 && recap.Spend.Responses == 0 {
		return nil
	}
	lines := []draw.Line{recapHeading(s, recap)}
	for _, event := range recap.Events[:max(0, min(len(recap.Events), height-1))] {
		lines = append(lines, eventHead(s, event).Add(theme.Text, humanize.Event(event)))
	}
	return draw.Hang(draw.Space(1), lines)
}

func recapHeading(s kit.Scene, recap fleet.Recap) draw.Line {
	return draw.Text(theme.Muted, "Since "+s.Clock.Stamp(recap.Since)+": ").Add(theme.Bold, humanize.Recap(recap))
}

func eventHead(s kit.Scene, event fleet.Event) draw.Line {
	kind := describe.Status(string(event.Kind)).Fit(len(fleet.EventFinished) + 1)
	return draw.Text(theme.Muted, s.Clock.Stamp(event.At)+" ").Then(kind)
}

func recapDialog(recap fleet.Recap) kit.Dialog {
	const linesEach = 4
	content := func(s kit.Scene) string {
		lines := []draw.Line{recapHeading(s, recap)}
		for _, event := range recap.Events {
			head := eventHead(s, event)
			room := s.Width - head.Width()
			text := draw.Head(draw.Wrap(theme.Text, humanize.Event(event), room), linesEach, room)
			lines = append(lines, draw.Hang(head, text)...)
		}
		return s.Rows(lines...)
	}
	return &kit.TextDialog{Title: "While you were away", Style: theme.Accent, Width: 120, Content: content}
}
