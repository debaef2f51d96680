package ui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/details"
	"fleettop/ui/dialogs"
	"fleettop/ui/form"
	"fleettop/ui/inbox"
	"fleettop/ui/kit"
	"fleettop/ui/sweeps"
	"fleettop/ui/timeline"
	"fleettop/ui/tree"
	"fleettop/ui/usage"
)

// Keys describes every key, for the help, the config and the manual.
func Keys() []kit.KeyGroup {
	return []kit.KeyGroup{
		kit.ActionKeys(), tree.Keys(), details.Keys(), sweeps.Keys(), sweeps.ReviewKeys(), timeline.Keys(),
		usage.Keys(), inbox.Keys(), dialogs.WarningKeys(), form.Keys(), kit.MoveKeys(), kit.GlobalKeys(),
	}
}

// helpKeys puts the keys of what is on screen first, and leaves out those that cannot be used.
func (m *Model) helpKeys() []kit.KeyGroup {
	first := []string{"Actions", m.tabs()[m.tabIndex()].name, "Moving", "Everywhere"}
	if m.details != nil {
		first[1] = "Details"
	} else if m.reviewing() {
		first[0] = "Review"
		first[1] = "Actions"
	}
	slices.Reverse(first) // so that the rest, at -1, come last
	groups := Keys()
	slices.SortStableFunc(groups, func(a, b kit.KeyGroup) int {
		return slices.Index(first, b.Title) - slices.Index(first, a.Title)
	})
	if !m.opts.ReadOnly {
		return groups
	}
	for i := range groups {
		groups[i].Keys = slices.DeleteFunc(groups[i].Keys, func(k kit.Key) bool { return k.Acts })
	}
	return slices.DeleteFunc(groups, func(g kit.KeyGroup) bool { return len(g.Keys) == 0 || g.Use == kit.InForm })
}

func (m *Model) globalBindings() []kit.Binding {
	h := host{m}
	bindings := []kit.Binding{
		kit.KeyNextView.Does(func() { m.showNext(1) }),
		kit.KeyPreviousView.Does(func() { m.showNext(-1) }),
	}
	for _, tab := range m.tabs() {
		bindings = append(bindings, tab.key.Does(func() { m.show(tab.View) }))
	}
	node := m.selected()
	inDetails := m.details != nil
	inTmux := node.Session != nil && node.Session.InTmux()
	return append(bindings,
		kit.KeyNextNeed.Does(m.showNextNeed),
		kit.KeySearch.Does(func() { h.Open(m.search) }),
		kit.KeySalvage.Runs(func() tea.Cmd { return dialogs.Salvage(h, node, m.copy) }).
			Needs(node.Session != nil, "Select a session, a workflow run or an agent first."),
		kit.KeyCopy.Runs(func() tea.Cmd { return dialogs.Copy(h, node, m.copy) }).As(kit.If(inDetails, "copy")).
			Needs(!node.IsZero(), selectSomething),
		kit.KeyJump.Runs(m.acting(fleet.ActJump.On(node.Ref()))).As(kit.If(inDetails || m.view == m.inbox, "tmux")).
			Needs(inTmux, "The selection is not running in a tmux pane."),
		kit.KeyWarnings.Does(func() { h.Open(dialogs.Warnings()) }).As("warnings").
			Needs(m.summary.warnings > 0, "There are no warnings."),
		kit.KeyStatus.Does(func() { h.Open(dialogs.Status(node, m.configFaults)) }).As("status"),
		kit.KeyHosts.Does(func() { h.Open(dialogs.Hosts(m.snapshot)) }).
			Needs(len(m.snapshot.Hosts) > 0, "There are no hosts; --host NAME or a [[host]] in the config adds one."),
		kit.KeyLog.Does(func() { h.Open(dialogs.Log()) }),
		kit.KeyQuit.Runs(m.quit).As("quit"),
		kit.KeyHelp.Does(func() { h.Open(dialogs.Help(m.helpKeys())) }).As("help"),
	)
}

func (m *Model) copy(text string) tea.Cmd {
	named := text
	if lines := strings.Count(text, "\n"); lines > 0 {
		named = humanize.Plural(lines, "line")
	}
	m.say(kit.Message{Style: theme.Good, Text: "Sent to the terminal's clipboard: " + named})
	if m.opts.Tmux == nil {
		return tea.SetClipboard(text)
	}
	send := func(ctx context.Context) (string, error) { return text, m.opts.Tmux.Copy(ctx, text) }
	return kit.Call(m.tasks.Context(), send, func(_ string, err error) tea.Cmd {
		if err != nil {
			m.say(kit.Fault(err.Error() + kit.If(named == text, "\nSelect it with the mouse: "+text)))
		}
		return nil
	})
}
