package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// fleetTable is the tree's columns. As the screen narrows, the least telling go first.
func fleetTable(s scene, nameTitle string, nameWidth int) draw.Table[*tree.Row] {
	type column = draw.Column[*tree.Row]
	statusWidth := len(fleet.Completed)
	if slices.ContainsFunc(s.snapshot.Sweeps, func(w *fleet.Sweep) bool { return len(w.Status) > statusWidth }) {
		statusWidth = len(fleet.SweepInterrupted)
	}
	return draw.NewTable(s.width-draw.ListMargin,
		column{Title: nameTitle, Width: nameWidth, Grow: 1, Cell: func(r *tree.Row, width int) draw.Line { return nameCell(s.snapshot, r, width) }},
		column{Title: "STATUS", Width: statusWidth, Cell: ofNode(func(r *tree.Row) draw.Line { return statusText(r.Status()) })},
		column{Title: "MODEL", Width: 10, Drop: 4, Cell: ofNode(func(r *tree.Row) draw.Line { return draw.Text(theme.Muted, tree.Model(r.Node)) })},
		column{Title: "TOKENS", Width: 6, Right: true, Drop: 6, Cell: tokensCell},
		column{Title: "COST", Width: 7, Right: true, Drop: 5, Cell: ofNode(costCell)},
		column{Title: "TREE", Width: 7, Right: true, Drop: 1, Cell: treeCell},
		column{Title: "AGE", Width: 4, Right: true, Drop: 3, Cell: ofNode(func(r *tree.Row) draw.Line { return draw.Text(theme.Muted, age(s.clock, r.Node)) })},
		column{Title: " NOW", Width: 15, Grow: 1, Drop: 2, Cell: func(r *tree.Row, width int) draw.Line { return draw.Space(1).Then(nowCell(s.clock, r, width-1)) }},
	)
}

// ofNode makes a cell that is blank for a group.
func ofNode(cell func(*tree.Row) draw.Line) func(*tree.Row, int) draw.Line {
	return func(r *tree.Row, _ int) draw.Line {
		if r.Group != nil {
			return nil
		}
		return cell(r)
	}
}

func statusText(status string) draw.Line { return draw.Text(statusStyle(status), status) }

func statusStyle(status string) theme.Style {
	switch status {
	case "running", "busy":
		return theme.Good
	case "waiting", "stopping":
		return theme.Warn | theme.Bold
	case "orphaned", "interrupted", "over budget", "stopped":
		return theme.Warn
	case "paused", "pausing":
		return theme.Info
	case "failed", "killed":
		return theme.Danger
	}
	return theme.Muted
}

// guides draws the branches to the left of a name. Past half the column the tree stops moving
// right, and the depth is written in place of the guides.
func guides(row *tree.Row, width int) draw.Line {
	arrow := "▾"
	if row.Folded {
		arrow = "▸"
	}
	if row.Parent == nil {
		if !row.Foldable {
			arrow = " "
		}
		return draw.Text(theme.Accent, arrow+" ")
	}
	var line draw.Line
	if most := max(3, width/5); row.Depth > most {
		line = draw.Text(theme.Muted, "…"+strconv.Itoa(row.Depth)).Right(2*most - 1).Then(draw.Space(1))
	} else {
		stems := ""
		for above := row.Parent; above.Parent != nil; above = above.Parent {
			if above.Last {
				stems = "  " + stems
			} else {
				stems = "│ " + stems
			}
		}
		line = draw.Text(theme.Border, "  "+stems)
	}
	branch := "├"
	if row.Last {
		branch = "└"
	}
	if row.Foldable {
		return line.Add(theme.Border, branch).Add(theme.Accent, arrow+" ")
	}
	return line.Add(theme.Border, branch+"─ ")
}

func nameCell(snapshot *fleet.Snapshot, row *tree.Row, width int) draw.Line {
	line := guides(row, width)
	if row.Group != nil {
		return line.Then(groupName(row.Group))
	}
	tags := badges(snapshot, row)
	if len(tags) > 0 {
		tags = draw.Space(1).Then(tags).Clip((width - line.Width()) / 2)
	}
	return line.Then(rowName(row).Clip(width - line.Width() - tags.Width())).Then(tags)
}

func rowName(row *tree.Row) draw.Line {
	style := theme.Text
	if !tree.Live(row.Node) {
		style = theme.Muted
	}
	name := cmp.Or(row.Item, tree.Name(row.Node))
	switch {
	case row.Sweep != nil:
		return draw.Text(theme.Info, "sweep ").Add(style|theme.Bold, name)
	case row.Run != nil:
		return draw.Text(theme.Info, "workflow ").Add(style, name)
	case row.Agent != nil && row.Agent.Kind == fleet.Teammate:
		return draw.Text(theme.Info, "@").Add(style, name)
	case row.Agent != nil || row.Parent != nil:
		return draw.Text(style, name)
	}
	return draw.Join(" · ", draw.Text(theme.Accent, tree.Project(row.Session)).Clip(20), draw.Text(style|theme.Bold, name))
}

func groupName(group *tree.Group) draw.Line {
	var line draw.Line
	for _, status := range slices.Sorted(maps.Keys(group.Counts)) {
		line = draw.Join(", ", line, draw.Text(theme.Muted, strconv.Itoa(group.Counts[status])+" ").Then(statusText(status)))
	}
	return line
}

// badges are the marks after a name: warnings, a freeze, a fork, a budget.
func badges(snapshot *fleet.Snapshot, row *tree.Row) draw.Line {
	var line draw.Line
	if isSession(row.Node) {
		if len(row.Warnings) > 0 {
			line = draw.Text(theme.Warn, "▲"+strconv.Itoa(len(row.Warnings)))
		}
		if row.Session.ForkedFrom != "" {
			line = draw.Join(" ", line, draw.Text(theme.Info, "fork"))
		}
		return draw.Join(" ", sessionMarks(row.Session), line)
	}
	if at := slices.IndexFunc(row.Warnings, singlesOut); at >= 0 {
		line = warningBadge(row.Warnings[at])
	}
	if budget := budgetOn(snapshot, row.Key); budget != nil {
		line = draw.Join(" ", line, draw.Text(theme.Info, "max "+humanize.USD(budget.LimitUSD)))
	}
	return line
}

func isSession(node fleet.Node) bool {
	return node.Session != nil && node.Agent == nil && node.Run == nil
}

func tokensCell(row *tree.Row, _ int) draw.Line {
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
	return draw.Text(theme.Muted, tokenCount(spend))
}

func tokenCount(spend fleet.Spend) string {
	if spend.AtLeast {
		return humanize.Count(spend.Tokens.Sum()) + "+"
	}
	return humanize.Count(spend.Tokens.Sum())
}

func costCell(row *tree.Row) draw.Line {
	if thread := row.Thread(); thread != nil {
		return draw.Text(theme.Muted, tree.Cost(thread.Own))
	}
	return nil
}

func treeCell(row *tree.Row, _ int) draw.Line {
	switch {
	case row.Group != nil:
		return draw.Text(theme.Muted, tree.Cost(row.Group.Spend))
	case row.Session != nil && row.Session.Loading:
		return draw.Text(theme.Muted, "~"+tree.Cost(tree.Spend(row.Node)))
	case row.Parent == nil:
		return draw.Text(theme.Bold, tree.Cost(tree.Spend(row.Node)))
	}
	return draw.Text(theme.Text, tree.Cost(tree.Spend(row.Node)))
}

// age is how long a node has run, or ran.
func age(c *clock, node fleet.Node) string {
	switch life := tree.Lifetime(node); {
	case life.Start.IsZero():
		return ""
	case !life.End.IsZero():
		return humanize.Duration(life.End.Sub(life.Start))
	case tree.Status(node) == string(fleet.Running):
		return c.since(life.Start)
	default:
		return c.roughlySince(life.Start)
	}
}

func nowCell(c *clock, row *tree.Row, width int) draw.Line {
	switch node, agent := row.Node, row.Agent; {
	case row.Group != nil:
		return nil
	case node.Sweep != nil:
		return sweepProgress(node.Sweep, width)
	case node.Run != nil:
		return phases(node.Run)
	case agent == nil && !node.Session.Live() && !node.Session.TreeLastActive.IsZero():
		return draw.Text(theme.Muted, c.stamp(node.Session.TreeLastActive))
	case agent == nil && node.Session.Status == fleet.SessionWaiting:
		return draw.Text(theme.Warn, node.Session.Now)
	case agent == nil:
		return draw.Text(theme.Text, node.Session.Now)
	case agent.KillIgnored && !agent.Status.Ended():
		return draw.Text(theme.Danger|theme.Bold, "kill did not take")
	case agent.Error != "":
		return draw.Text(theme.Danger, agent.Error)
	case agent.Status == fleet.Waiting:
		return draw.Text(theme.Warn, agent.Now)
	case agent.Parked:
		return draw.Text(theme.Muted, agent.Now)
	}
	return draw.Text(theme.Text, row.Agent.Now)
}

func sweepProgress(sweep *fleet.Sweep, width int) draw.Line {
	line := draw.Text(theme.Text, fmt.Sprintf("%d/%d", sweep.Done(), len(sweep.Items)))
	if sweep.Failed > 0 {
		line = line.Add(theme.Muted, ", ").Add(theme.Danger, fmt.Sprintf("%d failed", sweep.Failed))
	}
	if sweep.Live() && !sweep.Rolling {
		return draw.JoinWithin(width, " · ", line, draw.Text(theme.Muted, fmt.Sprintf("wave %d/%d", sweep.Wave, sweep.Waves)))
	}
	return line
}
