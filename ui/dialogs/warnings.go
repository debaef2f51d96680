package dialogs

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

var (
	keyCulprit = kit.Key{Name: "go-to-culprit", Default: "enter", Help: "Jump to the culprit"}
	keyKeepOne = kit.Key{
		Name: "keep-one", Default: "K", Acts: true, Help: "Keep one of the duplicates, and kill the rest",
	}
	keyKillNamed = kit.Key{
		Name: "kill-named", Default: "x", Acts: true, Help: "Kill every agent that the warning names",
	}
)

// WarningKeys lists the keys of the list of warnings.
func WarningKeys() kit.KeyGroup {
	return kit.KeyGroup{Title: "Warnings", Use: kit.InDialog, Keys: []kit.Key{keyCulprit, keyKeepOne, keyKillNamed}}
}

// Warnings lists the warnings of the live sessions, most money first.
func Warnings() kit.Dialog { return &warningsDialog{} }

type warningsDialog struct {
	of       fleet.Revision
	warnings []warning
	list     draw.List
}

// warning is one with the agents that it names.
type warning struct {
	fleet.Warning
	session *fleet.Session
	agents  []fleet.Node
}

func (w warning) culprit() fleet.Node {
	if len(w.agents) == 0 {
		return fleet.Node{Session: w.session}
	}
	return w.agents[0]
}

func (w warning) culpritName() string {
	if len(w.agents) == 0 {
		return "main thread"
	}
	return w.agents[0].Name()
}

func warningsOf(session *fleet.Session) (warnings []warning) {
	if len(session.Warnings) == 0 {
		return nil
	}
	agents := make(map[string]*fleet.Agent, len(session.Agents))
	for _, agent := range session.Agents {
		agents[agent.ID] = agent
	}
	for _, each := range session.Warnings {
		w := warning{Warning: each, session: session}
		for _, id := range each.AgentIDs {
			if agent := agents[id]; agent != nil {
				w.agents = append(w.agents, fleet.Node{Session: session, Agent: agent})
			}
		}
		warnings = append(warnings, w)
	}
	return warnings
}

func (d *warningsDialog) Frame() kit.Frame {
	return kit.Frame{Title: "Warnings", Style: theme.Warn, Width: 120}
}

func (d *warningsDialog) current() warning {
	if len(d.warnings) == 0 {
		return warning{}
	}
	return d.warnings[d.list.Cursor]
}

// update keeps the cursor on its warning as the list changes.
func (d *warningsDialog) update(snapshot *fleet.Snapshot) {
	if d.of == snapshot.Revision {
		return
	}
	before := d.current()
	d.of = snapshot.Revision
	d.warnings = nil
	for session := range snapshot.Live() {
		d.warnings = append(d.warnings, warningsOf(session)...)
	}
	slices.SortStableFunc(d.warnings, func(a, b warning) int { return cmp.Compare(b.StakeUSD, a.StakeUSD) })
	d.list.SetCount(len(d.warnings))
	isSame := func(w warning) bool { return w.Kind == before.Kind && w.culprit().Ref() == before.culprit().Ref() }
	if at := slices.IndexFunc(d.warnings, isSame); at >= 0 {
		d.list.Cursor = at
	}
}

func (d *warningsDialog) Bindings(h kit.Host) []kit.Binding {
	d.update(h.Snapshot())
	w := d.current()
	leave := func() { h.Close(d) }
	goToCulprit := func() {
		leave()
		h.Go(kit.InTree, w.culprit().Ref())
	}
	killFrom := func(first int) func() tea.Cmd {
		return func() tea.Cmd {
			leave()
			action := fleet.Action{Kind: fleet.ActKill}
			for _, agent := range w.agents[first:] {
				action.Targets = append(action.Targets, agent.Ref())
			}
			return kit.Act(h, action)
		}
	}
	return slices.Concat([]kit.Binding{
		keyCulprit.Does(goToCulprit).As("go to").Needs(w.Kind != "", "There are no warnings."),
		keyKeepOne.Runs(killFrom(1)).As("keep one, kill the rest").
			Needs(w.Kind == fleet.WarnDuplicates && len(w.agents) > 1, "That warning is not about duplicates."),
		keyKillNamed.Runs(killFrom(0)).As("kill").Needs(len(w.agents) > 0, "That warning names no agent."),
	}, kit.Moves(&d.list), []kit.Binding{
		kit.Fixed("esc q").Does(leave).As("close"),
		kit.KeyWarnings.Does(leave),
	})
}

func (d *warningsDialog) Draw(s kit.Scene) string {
	const detailLines = 9
	d.update(s.Snapshot)
	if len(d.warnings) == 0 {
		return s.Rows(draw.Text(theme.Muted, "There are no warnings now."))
	}
	table := warningsTable(s.Width - draw.ListMargin)
	height := 1 + max(1, min(len(d.warnings), s.Height-detailLines-2))
	rows := table.Draw(&d.list, s.Width, height, func(i int) draw.Line { return table.Row(d.warnings[i]) })

	w := d.current()
	f := draw.Facts{Width: s.Width, Label: 9}
	f.Text("Seen", theme.Text, w.Seen)
	f.Text("Advice", theme.Good, w.Advice)
	f.Line("Session", describe.SessionTitle(w.session))
	f.Line("Keeps", draw.TextIf(w.Kind == fleet.WarnDuplicates, theme.Text, w.culpritName()))
	rows = append(rows, draw.Repeat(theme.Border, '─', s.Width))
	return s.Rows(append(rows, draw.Padded(f.Lines, 6)...)...)
}

func warningsTable(width int) draw.Table[warning] {
	type column = draw.Column[warning]
	kind := func(w warning, _ int) draw.Line { return draw.Text(theme.Warn, describe.WarningName(w.Kind)) }
	agent := func(w warning, _ int) draw.Line { return draw.Text(theme.Bold, w.culpritName()) }
	seen := func(w warning, _ int) draw.Line { return draw.Text(theme.Text, w.Seen) }
	stake := func(w warning, _ int) draw.Line {
		return draw.TextIf(w.StakeUSD > 0, theme.Bold, humanize.USD(w.StakeUSD))
	}
	return draw.NewTable(width,
		column{Title: "KIND", Width: 10, Cell: kind},
		column{Title: "AGENT", Width: 16, Grow: 1, Cell: agent},
		column{Title: "SEEN", Width: 20, Grow: 4, Cell: seen},
		column{Title: "AT STAKE", Width: 8, Right: true, Cell: stake},
	)
}
