package dialogs

import (
	"context"
	"strconv"

	"fleettop/ui/kit"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// shellsDialog lets the user pick which of a session's shells to end. None is picked for them,
// since the match of a shell to an agent is a guess.
type shellsDialog struct {
	shells []fleet.Shell
	owners map[string]string // agents' names, by id
	picked map[int]bool
	list   draw.List
}

// Shells lists the shells under a node or, for a workflow run, those of its session.
func Shells(h kit.Host, node fleet.Node) tea.Cmd {
	node.Run = nil
	find := func(ctx context.Context) ([]fleet.Shell, error) { return h.Source().Shells(ctx, node.Ref()) }
	return kit.Await(h, "Looking for shells", find, kit.OrSay(h, func(shells []fleet.Shell) tea.Cmd {
		if len(shells) == 0 {
			h.Say(kit.Note("No shell of " + node.Label() + " is running."))
			return nil
		}
		d := &shellsDialog{shells: shells, owners: map[string]string{}, picked: map[int]bool{}}
		for _, agent := range node.Session.Agents {
			d.owners[agent.ID] = fleet.Node{Agent: agent}.Name()
		}
		d.list.SetCount(len(shells))
		h.Open(d)
		return nil
	}))
}

func (d *shellsDialog) Frame() kit.Frame {
	return kit.Frame{Title: "Shells", Style: theme.Accent, Width: 120}
}

func (d *shellsDialog) Bindings(h kit.Host) []kit.Binding {
	end := func() tea.Cmd {
		h.Close(d)
		return kit.Act(h, fleet.Action{Kind: fleet.ActEndShells, Shells: d.chosen()})
	}
	return append([]kit.Binding{
		kit.Fixed("space").Does(func() { d.picked[d.list.Cursor] = !d.picked[d.list.Cursor] }).As("pick"),
		kit.Fixed("a").Does(d.pickLeftOvers).As("pick left-overs"),
		kit.Key{Default: "x enter", Acts: true}.Runs(end).As("end"),
		kit.Fixed("esc q").Does(func() { h.Close(d) }).As("close"),
	}, kit.Moves(&d.list)...)
}

func (d *shellsDialog) pickLeftOvers() {
	for i, shell := range d.shells {
		d.picked[i] = shell.LeftOver
	}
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

func (d *shellsDialog) Draw(s kit.Scene) string {
	type column = draw.Column[int]
	picked := func(i, _ int) draw.Line { return draw.Checkbox(d.picked[i]) }
	pid := func(i, _ int) draw.Line { return draw.Text(theme.Muted, strconv.Itoa(d.shells[i].PID)) }
	age := func(i, _ int) draw.Line { return draw.Text(theme.Muted, s.Clock.RoughlySince(d.shells[i].Started)) }
	command := func(i, _ int) draw.Line { return draw.Text(theme.Text, d.shells[i].Command) }
	owner := func(i, _ int) draw.Line {
		leftOver := draw.TextIf(d.shells[i].LeftOver, theme.Warn, "left over: ")
		return leftOver.Add(theme.Muted, d.owners[d.shells[i].AgentID])
	}
	table := draw.NewTable(s.Width-draw.ListMargin,
		column{Width: 3, Cell: picked},
		column{Title: "PID", Width: 7, Right: true, Cell: pid},
		column{Title: "AGE", Width: 4, Right: true, Cell: age},
		column{Title: "COMMAND", Width: 10, Grow: 1, Cell: command},
		column{Title: "LIKELY FROM", Width: 10, Grow: 1, Cell: owner},
	)
	return s.Rows(table.Draw(&d.list, s.Width, min(len(d.shells)+1, s.Height), table.Row)...)
}
