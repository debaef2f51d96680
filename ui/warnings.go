package ui

import (
	"cmp"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

func warningName(kind fleet.WarningKind) string {
	switch kind {
	case fleet.WarnSpawnBurst:
		return "burst"
	case fleet.WarnOutlived:
		return "outlived"
	case fleet.WarnCostlyFanOut:
		return "costly"
	}
	return string(kind)
}

// singlesOut reports whether a warning belongs on its agents' rows. One about a whole fan-out
// would mark them all, and so point at none.
func singlesOut(w *fleet.Warning) bool {
	return len(w.AgentIDs) == 1 || w.Kind != fleet.WarnSpawnBurst && w.Kind != fleet.WarnCostlyFanOut
}

func warningBadge(w *fleet.Warning) draw.Line {
	if w.Kind == fleet.WarnDuplicates {
		return draw.Text(theme.Warn, "≈"+strconv.Itoa(len(w.AgentIDs)))
	}
	return draw.Text(theme.Warn, "▲"+warningName(w.Kind))
}

// warningsDialog lists the warnings of the live sessions, most money first.
type warningsDialog struct {
	of       *fleet.Snapshot
	warnings []*fleet.Warning
	names    map[string]string // of the culprits, by id
	list     draw.List
}

func (d *warningsDialog) frame() (string, theme.Style, int) { return "Warnings", theme.Warn, 120 }

func (d *warningsDialog) current() *fleet.Warning {
	if len(d.warnings) == 0 {
		return &fleet.Warning{}
	}
	return d.warnings[d.list.Cursor]
}

func culprit(w *fleet.Warning) string {
	if len(w.AgentIDs) == 0 {
		return w.SessionID
	}
	return w.AgentIDs[0]
}

// update keeps the cursor on its warning as the list changes.
func (d *warningsDialog) update(snapshot *fleet.Snapshot) {
	if d.of == snapshot {
		return
	}
	before := d.current()
	d.of, d.warnings, d.names = snapshot, nil, map[string]string{}
	for session := range snapshot.Live() {
		for i := range session.Warnings {
			d.warnings = append(d.warnings, &session.Warnings[i])
			d.names[culprit(&session.Warnings[i])] = "main thread"
		}
		for _, agent := range session.Agents {
			if d.names[agent.ID] != "" {
				d.names[agent.ID] = tree.Name(fleet.Node{Agent: agent})
			}
		}
	}
	slices.SortStableFunc(d.warnings, func(a, b *fleet.Warning) int { return cmp.Compare(b.StakeUSD, a.StakeUSD) })
	d.list.SetCount(len(d.warnings))
	if at := slices.IndexFunc(d.warnings, func(w *fleet.Warning) bool { return w.Kind == before.Kind && culprit(w) == culprit(before) }); at >= 0 {
		d.list.Cursor = at
	}
}

func (d *warningsDialog) bindings(m *Model) []binding {
	d.update(m.snapshot)
	return slices.Concat(d.ownBindings(m), moveBindings(&d.list), []binding{{keys: "esc q w", hint: "close", run: do(func() { m.close(d) })}})
}

func (d *warningsDialog) ownBindings(m *Model) []binding {
	w := d.current()
	kill := func(ids []string) tea.Cmd {
		m.close(d)
		return m.act(fleet.Action{Kind: fleet.ActKill, IDs: ids})
	}
	return []binding{
		{keys: "enter", help: "Jump to the culprit", hint: "go to", why: unless(w.Kind != "", "There are no warnings."), run: do(func() {
			m.close(d)
			m.goTo(culprit(w))
		})},
		{keys: "K", help: "Keep one of the duplicates, and kill the rest", hint: "keep one, kill the rest", acts: true,
			why: unless(w.Kind == fleet.WarnDuplicates && len(w.AgentIDs) > 1, "That warning is not about duplicates."), run: func() tea.Cmd { return kill(w.AgentIDs[1:]) }},
		{keys: "x", help: "Kill every agent that the warning names", hint: "kill", acts: true,
			why: unless(len(w.AgentIDs) > 0, "That warning names no agent."), run: func() tea.Cmd { return kill(w.AgentIDs) }},
	}
}

// goTo selects a node in the Fleet view.
func (m *Model) goTo(id string) {
	node, err := m.snapshot.Find(id)
	if err != nil {
		m.complain(err.Error())
		return
	}
	m.show(m.fleet)
	m.fleet.sync(m)
	m.fleet.reveal(node)
}

func (d *warningsDialog) draw(s scene) []draw.Line {
	d.update(s.snapshot)
	if len(d.warnings) == 0 {
		return draw.Wrap(theme.Muted, "There are no warnings now.", s.width)
	}
	const detailLines = 9
	type column = draw.Column[*fleet.Warning]
	table := draw.NewTable(s.width-draw.ListMargin,
		column{Title: "KIND", Width: 10, Cell: func(w *fleet.Warning, _ int) draw.Line { return draw.Text(theme.Warn, warningName(w.Kind)) }},
		column{Title: "AGENT", Width: 16, Grow: 1, Cell: func(w *fleet.Warning, _ int) draw.Line { return draw.Text(theme.Bold, d.names[culprit(w)]) }},
		column{Title: "SEEN", Width: 20, Grow: 4, Cell: func(w *fleet.Warning, _ int) draw.Line { return draw.Text(theme.Text, w.Seen) }},
		column{Title: "AT STAKE", Width: 8, Right: true, Cell: func(w *fleet.Warning, _ int) draw.Line {
			return draw.Text(theme.Bold, hintIf(w.StakeUSD > 0, humanize.USD(w.StakeUSD)))
		}},
	)
	rows := d.list.Draw(s.width, max(1, min(len(d.warnings), s.height-detailLines-2)), func(i int) draw.Line { return table.Row(d.warnings[i]) })
	w := d.current()
	f := facts{width: s.width, label: 9}
	f.text("Seen", theme.Text, w.Seen)
	f.text("Advice", theme.Good, w.Advice)
	if node, err := s.snapshot.Find(culprit(w)); err == nil {
		f.line("Session", sessionTitle(node.Session))
		if w.Kind == fleet.WarnDuplicates {
			f.line("Keeps", draw.Text(theme.Text, d.names[culprit(w)]))
		}
	}
	return slices.Concat([]draw.Line{draw.Space(1).Then(table.Header())}, rows,
		[]draw.Line{draw.Repeat(theme.Border, '─', s.width)}, draw.Fill(f.lines, s.width, max(len(f.lines), 6)))
}
