package ui

import (
	"fmt"
	"strings"

	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

func (v *fleetView) draw(s scene) []draw.Line { return v.drawTree(s, 26) }

// drawBeside favours the names over the other columns, which the details repeat.
func (v *fleetView) drawBeside(s scene) []draw.Line { return v.drawTree(s, s.width/2) }

func (v *fleetView) drawTree(s scene, leastName int) []draw.Line {
	const gaugesFrom = 14 // lines; with fewer the tree needs them all
	var lines []draw.Line
	bar := v.drawFilter(s)
	if len(v.rows) == 0 {
		return append(v.drawEmpty(s.sized(s.width, s.height-len(bar))), bar...)
	}
	if s.height >= gaugesFrom {
		lines = drawGauges(s, v.row().Node)
	}
	table := fleetTable(s, v.nameTitle(), leastName)
	lines = append(lines, draw.Space(1).Then(table.Header()))
	v.rowsTop, v.nameWidth = len(lines), table[0].Width
	lines = append(lines, v.list.Draw(s.width, s.height-len(lines)-len(bar), func(i int) draw.Line {
		if v.rows[i].Context {
			return table.Row(v.rows[i]).In(theme.Muted)
		}
		return table.Row(v.rows[i])
	})...)
	return append(lines, bar...)
}

func (v *fleetView) nameTitle() string {
	title, settings := "AGENT", v.tree.Settings()
	switch {
	case settings.All:
		title += " · all"
	case v.tree.ShowsRecent():
		title = "RECENT SESSIONS"
	}
	if settings.Order != tree.ByStart {
		title += " · by " + settings.Order.String()
	}
	return title
}

func (v *fleetView) drawFilter(s scene) []draw.Line {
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
	text := draw.Text(theme.Bold, v.filter.Value()).Add(theme.Text, "  ").Then(keyHint("esc", "clears"))
	if v.filtering {
		text = v.filter.Draw(s.width-5-right.Width(), "text status:running model:opus project:shop cost>0.5 -word")
	}
	return []draw.Line{draw.Spread(draw.Text(theme.Accent|theme.Bold, " / ").Then(text), right, s.width-1)}
}

func (v *fleetView) drawEmpty(s scene) []draw.Line {
	snapshot := s.snapshot
	switch {
	case len(v.tree.Settings().Filter) > 0 && !v.tree.Settings().All:
		return notice(s, "Nothing listed matches the filter.", "Ended sessions are searched too after enter and then a.")
	case len(v.tree.Settings().Filter) > 0:
		return notice(s, "Nothing matches the filter.")
	case snapshot.Loading || len(snapshot.Roots) == 0:
		return notice(s, "Reading your Claude folder…")
	case len(snapshot.Sessions) > 0:
		return notice(s, "Nothing is live.", "Press a to list all sessions and sweeps.")
	}
	var looked strings.Builder
	for _, root := range snapshot.Roots {
		looked.WriteString("Looked in " + root.Path + "\n")
		if root.Error != "" {
			looked.WriteString("  " + root.Error + "\n")
		}
	}
	title := "No Claude Code sessions found."
	if len(unreadRoots(snapshot)) == len(snapshot.Roots) {
		title = "No Claude Code sessions found: the Claude folder cannot be read."
	}
	return notice(s, title, looked.String(),
		"A session appears here as soon as it starts. If yours are kept elsewhere, name the folder with --claude-dir.",
		"To see fleettop at work with no Claude Code and no account, quit and run: fleettop demo")
}
