package tree

import (
	"maps"
	"slices"
	"strconv"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
)

// guides draws the branches to the left of a name. Past half the column the tree stops moving
// right, and the depth is written in place of the guides.
func guides(row *Row, width int) draw.Line {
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

func nameCell(snapshot *fleet.Snapshot, row *Row, width int) draw.Line {
	line := guides(row, width)
	if row.Group != nil {
		return line.Then(groupName(row.Group))
	}
	tags := badges(snapshot, row)
	if len(tags) > 0 {
		tags = draw.Space(1).Then(tags).Clip((width - line.Width()) / 2)
	}
	if row.Parent == nil {
		line = line.Then(describe.HostTag(snapshot.Host(row.Origin().Host)).Clip(width / 3))
	}
	return line.Then(rowName(row).Clip(width - line.Width() - tags.Width())).Then(tags)
}

func rowName(row *Row) draw.Line {
	style := theme.Text
	if !row.Live() {
		style = theme.Muted
	}
	name := row.Name()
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
	project := draw.Text(theme.Accent, row.Session.Project()).Clip(20)
	return draw.Join(" · ", project, draw.Text(style|theme.Bold, name))
}

func groupName(group *Group) draw.Line {
	var line draw.Line
	for _, status := range slices.Sorted(maps.Keys(group.Counts)) {
		count := draw.Text(theme.Muted, strconv.Itoa(group.Counts[status])+" ")
		line = draw.Join(", ", line, count.Then(describe.Status(status)))
	}
	return line
}

// badges are the marks after a name: warnings, a freeze, a fork, a budget.
func badges(snapshot *fleet.Snapshot, row *Row) draw.Line {
	var line draw.Line
	if row.IsSession() {
		if len(row.Warnings) > 0 {
			line = draw.Text(theme.Warn, "▲"+strconv.Itoa(len(row.Warnings)))
		}
		if row.Session.ForkedFrom != "" {
			line = draw.Join(" ", line, draw.Text(theme.Info, "fork"))
		}
		return draw.Join(" ", describe.SessionMarks(row.Session), line)
	}
	if at := slices.IndexFunc(row.Warnings, describe.SinglesOut); at >= 0 {
		line = describe.WarningBadge(row.Warnings[at])
	}
	if budget := snapshot.Control.BudgetOn(row.Ref()); budget != nil {
		line = draw.Join(" ", line, draw.Text(theme.Info, "max "+humanize.USD(budget.Max)))
	}
	return line
}
