package tree

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/gauges"
	"fleettop/ui/kit"
)

// Draw is part of kit.View.
func (v *View) Draw(s kit.Scene) string { return v.draw(s, 26) }

// DrawBeside is Draw that favours the names over the other columns, which the details repeat.
func (v *View) DrawBeside(s kit.Scene) string { return v.draw(s, s.Width/2) }

func (v *View) draw(s kit.Scene, leastName int) string {
	filter := s.Rows(v.drawFilter(s)...)
	if len(v.rows) == 0 {
		return kit.Stack(v.drawEmpty(s.Below(filter)), filter)
	}
	box := v.drawGauges(s)
	table := newTable(s, v.nameTitle(), leastName)
	v.rowsTop = kit.HeightOf(box) + 1
	v.nameWidth = table[0].Width
	room := s.Below(box).Below(filter)
	rows := table.Draw(&v.list, room.Width, room.Height, func(i int) draw.Line {
		if v.rows[i].Context || s.Snapshot.Host(v.rows[i].Origin().Host).Status != fleet.HostConnected {
			return table.Row(v.rows[i]).In(theme.Muted)
		}
		return table.Row(v.rows[i])
	})
	return kit.Stack(box, room.Fill(rows), filter)
}

// drawGauges leaves to the tree the rows that would say nothing. While all of the tree fits, the box
// keeps its place from one row to the next.
func (v *View) drawGauges(s kit.Scene) string {
	const gaugesFrom = 14 // lines; with fewer the tree needs them all
	const roomyFrom = 30
	telling := func(r *Row) bool { return r.Parent == nil && gauges.Tell(s.Snapshot, r.Node) }
	crowded := len(v.rows)+1+gauges.BoxHeight > s.Height
	switch node := v.row().Node; {
	case s.Height < gaugesFrom:
	case gauges.Tell(s.Snapshot, node), !crowded && slices.ContainsFunc(v.rows, telling):
		return gauges.Box(s, node, crowded && s.Height < roomyFrom)
	}
	return ""
}

func (v *View) nameTitle() string {
	title := "AGENT"
	settings := v.tree.Settings()
	switch {
	case settings.All:
		title += " · all"
	case v.tree.ShowsRecent():
		title = "RECENT SESSIONS"
	}
	if settings.Order != ByStart {
		title += " · by " + settings.Order.String()
	}
	return title
}

func (v *View) drawFilter(s kit.Scene) []draw.Line {
	if !v.filtering && v.filter.Value() == "" {
		return nil
	}
	matches := 0
	for _, row := range v.rows {
		if !row.Context {
			matches++
		}
	}
	var right draw.Line
	switch {
	case v.filterErr != nil:
		right = draw.Text(theme.Danger, v.filterErr.Error())
	case v.filter.Value() != "":
		right = draw.Text(theme.Muted, fmt.Sprintf("%d found", matches))
	}
	text := draw.Text(theme.Bold, v.filter.Value()).Add(theme.Text,
		"  ").Then(kit.Hint(s.Keys.Label(keyClear), "clears"))
	if v.filtering {
		const example = "text status:running model:opus project:shop cost>0.5 -word"
		text = v.filter.Draw(s.Sized(s.Width-5-right.Width(), 1), example)
	}
	return []draw.Line{draw.Spread(draw.Text(theme.Accent|theme.Bold, " / ").Then(text), right, s.Width-1)}
}

func (v *View) drawEmpty(s kit.Scene) string {
	all := s.Keys.Label(keyAll)
	snapshot := s.Snapshot
	switch {
	case len(v.tree.Settings().Filter) > 0 && !v.tree.Settings().All:
		return s.Notice("Nothing listed matches the filter.",
			"Ended sessions are searched too after enter and then "+all+".")
	case len(v.tree.Settings().Filter) > 0:
		return s.Notice("Nothing matches the filter.")
	case len(snapshot.Sessions) == 0 && len(snapshot.HostsThatAre(fleet.HostConnected)) < len(snapshot.Hosts):
		var lines []string
		for _, host := range snapshot.Hosts {
			lines = append(lines, strings.TrimSpace(describe.HostState(s.Clock, host)+"\n"+host.Fault.Fix))
		}
		return s.Notice("No sessions yet.", append(lines, "Press "+s.Keys.Label(kit.KeyHosts)+" for the hosts.")...)
	case snapshot.Loading || len(snapshot.Roots) == 0:
		return s.Notice("Reading your Claude folder…")
	case len(snapshot.Sessions) > 0:
		return s.Notice("Nothing is live.", "Press "+all+" to list all sessions and sweeps.")
	}
	var looked strings.Builder
	for _, root := range snapshot.Roots {
		looked.WriteString("Looked in " + fleet.OnHost(root.Host, root.Path) + "\n")
		if root.Error != "" {
			looked.WriteString("  " + root.Error + "\n")
		}
	}
	title := "No Claude Code sessions found."
	if snapshot.UnreadRoots() == len(snapshot.Roots) {
		title = "No Claude Code sessions found: the Claude folder cannot be read."
	}
	return s.Notice(title, looked.String(),
		"A session appears here as soon as it starts. If yours are kept elsewhere, name the folder with --claude-dir.",
		"To see fleettop at work with no Claude Code and no account, quit and run: fleettop demo")
}
