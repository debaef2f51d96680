package ui

import (
	"context"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// shellsDialog lets the user pick which of a session's shells to end. None is picked for them,
// since the match of a shell to an agent is a guess.
type shellsDialog struct {
	shells []fleet.Shell
	owners map[string]string // agents' names, by id
	picked map[int]bool
	list   draw.List
}

func (m *Model) openShells(node fleet.Node) tea.Cmd {
	if node.Run != nil {
		node.Run = nil
	}
	return await(m, "Looking for shells", func(context.Context) ([]fleet.Shell, error) { return m.engine.Shells(node.ID()) },
		orComplain(m, func(shells []fleet.Shell) tea.Cmd {
			if len(shells) == 0 {
				m.explain("No shell of " + node.Label() + " is running.")
				return nil
			}
			d := &shellsDialog{shells: shells, owners: map[string]string{}, picked: map[int]bool{}}
			for _, agent := range node.Session.Agents {
				d.owners[agent.ID] = tree.Name(fleet.Node{Agent: agent})
			}
			d.list.SetCount(len(shells))
			m.open(d)
			return nil
		}))
}

func (d *shellsDialog) frame() (string, theme.Style, int) { return "Shells", theme.Accent, 120 }

func (d *shellsDialog) bindings(m *Model) []binding {
	return append(moveBindings(&d.list),
		binding{keys: "space", hint: "pick", run: do(func() { d.picked[d.list.Cursor] = !d.picked[d.list.Cursor] })},
		binding{keys: "a", hint: "pick left-overs", run: do(func() {
			for i, shell := range d.shells {
				d.picked[i] = shell.LeftOver
			}
		})},
		binding{keys: "x enter", hint: "end", acts: true, run: func() tea.Cmd {
			m.close(d)
			return m.act(fleet.Action{Kind: fleet.ActEndShells, Shells: d.chosen()})
		}},
		binding{keys: "esc q", hint: "close", run: do(func() { m.close(d) })},
	)
}

// chosen is the picked shells or, with none picked, the one under the cursor.
func (d *shellsDialog) chosen() []fleet.Shell {
	var shells []fleet.Shell
	for i, shell := range d.shells {
		if d.picked[i] {
			shells = append(shells, shell)
		}
	}
	if len(shells) == 0 {
		return d.shells[d.list.Cursor : d.list.Cursor+1]
	}
	return shells
}

func (d *shellsDialog) draw(s scene) []draw.Line {
	type column = draw.Column[int]
	table := draw.NewTable(s.width-draw.ListMargin,
		column{Width: 3, Cell: func(i, _ int) draw.Line { return checkbox(d.picked[i]) }},
		column{Title: "PID", Width: 7, Right: true, Cell: func(i, _ int) draw.Line { return draw.Text(theme.Muted, strconv.Itoa(d.shells[i].PID)) }},
		column{Title: "AGE", Width: 4, Right: true, Cell: func(i, _ int) draw.Line { return draw.Text(theme.Muted, s.clock.roughlySince(d.shells[i].Started)) }},
		column{Title: "COMMAND", Width: 10, Grow: 1, Cell: func(i, _ int) draw.Line { return draw.Text(theme.Text, d.shells[i].Command) }},
		column{Title: "LIKELY FROM", Width: 10, Grow: 1, Cell: func(i, _ int) draw.Line {
			return draw.Text(theme.Warn, hintIf(d.shells[i].LeftOver, "left over: ")).Add(theme.Muted, d.owners[d.shells[i].AgentID])
		}},
	)
	return append([]draw.Line{draw.Space(1).Then(table.Header())}, d.list.Draw(s.width, min(len(d.shells), s.height-1), table.Row)...)
}

func checkbox(on bool) draw.Line {
	if on {
		return draw.Text(theme.Accent|theme.Bold, "[x]")
	}
	return draw.Text(theme.Muted, "[ ]")
}
