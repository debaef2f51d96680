package tree

import (
	"slices"

	"fleettop/fleet"
)

// Ended siblings fold into one row once there are this many: sooner where they crowd live ones.
const (
	groupBesideLive = 3
	groupAlone      = 13
)

func (t *Tree) newRow(node fleet.Node, parent *Row) Row {
	return Row{Node: node, Parent: parent, live: node.Live(), pinned: t.pins.has(node)}
}

// sessionRow builds a session's whole tree or, where it is folded and no filter needs to look
// inside, its one row.
func (t *Tree) sessionRow(node fleet.Node, sweep *Row) *Row {
	session := node.Session
	row := new(t.newRow(node, sweep))
	warned := map[string][]*fleet.Warning{}
	for i := range session.Warnings {
		warning := &session.Warnings[i]
		row.Warnings = append(row.Warnings, warning)
		for _, id := range warning.AgentIDs {
			warned[id] = append(warned[id], warning)
		}
	}
	row.Foldable = len(session.Agents)+len(session.Runs) > 0
	if t.folded(row) && len(t.settings.Filter) == 0 {
		return row
	}
	const usualChildren = 8
	runs := map[string]*Row{}
	for _, run := range session.Runs {
		runs[run.ID] = new(t.newRow(fleet.Node{Session: session, Run: run}, row))
		row.children = append(row.children, runs[run.ID])
	}
	agents := make([]Row, len(session.Agents))
	for i, agent := range session.Agents {
		parent := row
		if agent.ParentIndex >= 0 {
			parent = &agents[agent.ParentIndex]
		} else if run := runs[agent.RunID]; run != nil {
			parent = run
		}
		agents[i] = t.newRow(fleet.Node{Session: session, Agent: agent}, parent)
		agents[i].Warnings = warned[agent.ID]
		agents[i].children = make([]*Row, 0, min(agent.Descendants, usualChildren))
		parent.children = append(parent.children, &agents[i])
	}
	return row
}

// prune drops the branches in which nothing passes the filter, and notes which hold live work.
func (t *Tree) prune(row *Row) *Row {
	if row == nil {
		return nil
	}
	row.children = slices.DeleteFunc(row.children, func(child *Row) bool { return t.prune(child) == nil })
	for _, child := range row.children {
		row.live = row.live || child.live
		row.pinned = row.pinned || child.pinned
	}
	row.Context = !t.settings.Filter.passes(row)
	if row.Context && len(row.children) == 0 {
		return nil
	}
	return row
}

// folded starts with groups, and sessions and sweeps that have ended, closed.
func (t *Tree) folded(row *Row) bool {
	if folded, chosen := t.folds[row.key()]; chosen {
		return folded
	}
	return row.Group != nil || row.Agent == nil && row.Run == nil && !row.live
}

// flatten appends a row and those in view under it. A filter shows all that it finds.
func (t *Tree) flatten(rows []*Row, row *Row) []*Row {
	if row == nil {
		return rows
	}
	rows = append(rows, row)
	children := row.children
	if len(t.settings.Filter) > 0 {
		row.Foldable = false
	} else {
		row.Foldable = row.Foldable || len(children) > 0
		row.Folded = row.Foldable && t.folded(row)
		if row.Folded {
			return rows
		}
	}
	if t.settings.Order != ByStart {
		t.settings.Order.sort(children)
	}
	if row.Foldable && row.Group == nil {
		children = groupEnded(row)
	}
	for i, child := range children {
		child.Parent = row
		child.Depth = row.Depth + 1
		child.Last = i == len(children)-1
		rows = t.flatten(rows, child)
	}
	return rows
}

func groupEnded(parent *Row) []*Row {
	hasEnded := func(r *Row) bool { return !r.live }
	if len(parent.children) < groupBesideLive || !slices.ContainsFunc(parent.children, hasEnded) {
		return parent.children
	}
	var kept, ended []*Row
	least := groupAlone
	for _, child := range parent.children {
		if child.live {
			least = groupBesideLive
		}
		if child.live || child.pinned {
			kept = append(kept, child)
		} else {
			ended = append(ended, child)
		}
	}
	// A row that was opened to look at its ended agents should not hide them all again.
	if len(ended) < least || len(kept) == 0 && parent.Parent == nil && !parent.live {
		return parent.children
	}
	group := &Group{Counts: map[string]int{}}
	for _, row := range ended {
		group.Spend.Add(row.Spend())
		group.count(row)
	}
	return append(kept, &Row{Node: parent.Node, Group: group, children: ended})
}

func (g *Group) count(row *Row) {
	if row.Run == nil || len(row.children) == 0 {
		g.Counts[row.Status()]++
	}
	for _, child := range row.children {
		g.count(child)
	}
}
