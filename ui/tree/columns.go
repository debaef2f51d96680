package tree

import (
	"slices"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// newTable is the tree's columns. As the screen narrows, the least telling go first.
func newTable(s kit.Scene, nameTitle string, nameWidth int) draw.Table[*Row] {
	type column = draw.Column[*Row]
	statusWidth := len(fleet.Completed)
	if slices.ContainsFunc(s.Snapshot.Sweeps, func(w *fleet.Sweep) bool { return len(w.Status) > statusWidth }) {
		statusWidth = len(fleet.SweepInterrupted)
	}
	name := func(r *Row, width int) draw.Line { return nameCell(s.Snapshot, r, width) }
	status := func(r *Row) draw.Line { return describe.Status(r.Status()) }
	model := func(r *Row) draw.Line { return draw.Text(theme.Muted, r.Model()) }
	age := func(r *Row) draw.Line { return draw.Text(theme.Muted, describe.Age(s.Clock, r.Node)) }
	now := func(r *Row, width int) draw.Line { return draw.Space(1).Then(nowCell(s.Clock, r, width-1)) }
	return draw.NewTable(s.Width-draw.ListMargin,
		column{Title: nameTitle, Width: nameWidth, Grow: 1, Cell: name},
		column{Title: "STATUS", Width: statusWidth, Cell: ofNode(status)},
		column{Title: "MODEL", Width: 10, Drop: 4, Cell: ofNode(model)},
		column{Title: "TOKENS", Width: 6, Right: true, Drop: 6, Cell: tokensCell},
		column{Title: "COST", Width: 7, Right: true, Drop: 5, Cell: ofNode(costCell)},
		column{Title: "TREE", Width: 7, Right: true, Drop: 1, Cell: treeCell},
		column{Title: "AGE", Width: 4, Right: true, Drop: 3, Cell: ofNode(age)},
		column{Title: " NOW", Width: 24, Grow: 1, Drop: 2, Cell: now},
	)
}

// ofNode makes a cell that is blank for a group.
func ofNode(cell func(*Row) draw.Line) func(*Row, int) draw.Line {
	return func(r *Row, _ int) draw.Line {
		if r.Group != nil {
			return nil
		}
		return cell(r)
	}
}

func tokensCell(row *Row, _ int) draw.Line {
	var spend fleet.Spend
	switch thread := row.Thread(); {
	case row.Group != nil:
		spend = row.Group.Spend
	case thread != nil:
		spend = thread.Own
	case row.Run != nil:
		spend = row.Run.Tree
	default:
		return nil
	}
	return draw.Text(theme.Muted, humanize.Tokens(spend))
}

func costCell(row *Row) draw.Line {
	if thread := row.Thread(); thread != nil {
		return draw.Text(theme.Muted, humanize.Spend(thread.Own))
	}
	return nil
}

func treeCell(row *Row, _ int) draw.Line {
	switch {
	case row.Group != nil:
		return draw.Text(theme.Muted, humanize.Spend(row.Group.Spend))
	case row.Session != nil && row.Session.Loading:
		return draw.Text(theme.Muted, "~"+humanize.Spend(row.Spend()))
	case row.Parent == nil:
		return draw.Text(theme.Bold, humanize.Spend(row.Spend()))
	}
	return draw.Text(theme.Text, humanize.Spend(row.Spend()))
}

func nowCell(c *kit.Clock, row *Row, width int) draw.Line {
	switch node, agent := row.Node, row.Agent; {
	case row.Group != nil:
		return nil
	case node.Sweep != nil:
		return describe.SweepProgress(node.Sweep, width)
	case node.Run != nil && node.Run.Error != "":
		return draw.Text(theme.Danger, node.Run.Error)
	case node.Run != nil:
		return describe.Phases(node.Run)
	case agent == nil && !node.Session.Live() && !node.Session.TreeLastActive.IsZero():
		return draw.Text(theme.Muted, c.Stamp(node.Session.TreeLastActive))
	case agent == nil && node.Session.Need() != nil:
		need := node.Session.Need()
		return describe.Doing(describe.NeedStyle(need.Kind), need.Text, width)
	case agent == nil && node.Session.Now == "" && node.Session.LastActive.IsZero():
		return draw.Text(theme.Muted, "no prompt yet")
	case agent == nil && node.Session.TurnEnd != nil:
		return draw.Text(theme.Muted, node.Session.Now)
	case agent == nil:
		return describe.Doing(theme.Text, node.Session.Now, width)
	case agent.KillIgnored && !agent.Status.Ended():
		return draw.Text(theme.Danger|theme.Bold, "kill did not take")
	case agent.Error != "":
		return draw.Text(theme.Danger, agent.Error)
	case agent.Status == fleet.Waiting:
		return describe.Doing(theme.Warn, agent.Now, width)
	case agent.Parked:
		return draw.Text(theme.Muted, agent.Now)
	}
	return describe.Doing(theme.Text, row.Agent.Now, width)
}
