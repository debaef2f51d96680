package ui

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"fleettop/ui/draw"
)

// typist is a view or dialog that sometimes takes text.
type typist interface {
	// editor is the text being typed, or nil.
	editor() *draw.Input
	edited(m *Model) tea.Cmd
}

// focus is whichever of the dialogs, the details and the view has the keyboard.
func (m *Model) focus() interface{ bindings(*Model) []binding } {
	switch {
	case len(m.dialogs) > 0:
		return m.dialogs[len(m.dialogs)-1]
	case m.details != nil:
		return m.details
	}
	return m.view
}

func (m *Model) typing() (typist, bool) {
	t, ok := m.focus().(typist)
	return t, ok && t.editor() != nil
}

// bindings lists the keys in force. Where two share a key, the first wins.
func (m *Model) bindings() []binding {
	bindings := m.focus().bindings(m)
	if _, typing := m.typing(); !typing && len(m.dialogs) == 0 {
		bindings = slices.Concat(m.actionBindings(), bindings, m.globalBindings())
	}
	if m.opts.ReadOnly {
		for i := range bindings {
			if bindings[i].acts {
				bindings[i].why = "fleettop was started with --read-only, which allows no action."
			}
		}
	}
	return bindings
}

func (m *Model) input(msg tea.Msg) tea.Cmd {
	key, isKey := msg.(tea.KeyPressMsg)
	name := key.String()
	switch {
	case name == "ctrl+c":
		return m.quit()
	case name == "ctrl+z":
		return tea.Suspend
	case m.pending != nil && name == "esc":
		m.pending.cancel()
		m.pending = nil
		return nil
	case m.pending != nil:
		m.pending.typedAhead = append(m.pending.typedAhead, msg)
		return nil
	}
	m.message = message{}
	if isKey {
		if cmd, bound := m.press(name); bound {
			return cmd
		}
	}
	t, typing := m.typing()
	if !typing {
		return nil
	}
	before := t.editor().Value()
	if paste, isPaste := msg.(tea.PasteMsg); isPaste {
		t.editor().Insert(paste.Content)
	} else if key.Text != "" {
		t.editor().Insert(key.Text)
	} else {
		t.editor().Edit(name)
	}
	if t.editor().Value() == before {
		return nil
	}
	return t.edited(m)
}

func (m *Model) press(key string) (cmd tea.Cmd, bound bool) {
	for _, b := range m.bindings() {
		if !b.matches(key) {
			continue
		}
		if b.why != "" {
			m.explain(b.why)
			return nil, true
		}
		return b.run(), true
	}
	return nil, false
}

func (m *Model) wheel(button tea.MouseButton) tea.Cmd {
	const rowsPerNotch = 3
	key := map[tea.MouseButton]string{tea.MouseWheelUp: "up", tea.MouseWheelDown: "down"}[button]
	if m.pending != nil {
		return nil
	}
	if m.focus() == m.sweeps && m.sweeps.reviewing() {
		key = map[string]string{"up": "K", "down": "J"}[key]
	}
	var cmds []tea.Cmd
	for range rowsPerNotch {
		cmd, _ := m.press(key)
		cmds = append(cmds, cmd)
	}
	return tea.Batch(cmds...)
}

func (m *Model) click(mouse tea.Mouse) {
	x, y := mouse.X, mouse.Y-m.bodyTop
	switch {
	case mouse.Button != tea.MouseLeft || len(m.dialogs) > 0 || m.pending != nil:
	case mouse.Y == 0:
		if v := m.tabAt(x); v != nil {
			m.show(v)
		}
	case m.details == nil:
		m.view.click(x, y)
	case x >= m.treeWidth():
		m.details.click(y)
	default:
		m.fleet.click(x, y)
		m.openDetails(m.fleet.selected())
	}
}

func (m *Model) globalBindings() []binding {
	step := func(by int) func() tea.Cmd {
		views := m.views()
		return do(func() { m.show(views[(slices.Index(views, m.view)+len(views)+by)%len(views)]) })
	}
	bindings := []binding{
		{keys: "tab", help: "Next view", run: step(1)},
		{keys: "shift+tab", help: "Previous view", run: step(-1)},
	}
	for i, v := range m.views() {
		bindings = append(bindings, binding{keys: strconv.Itoa(i + 1), help: "Show " + tabNames()[i], run: do(func() { m.show(v) })})
	}
	return append(bindings,
		m.copyBinding(),
		m.jumpBinding(),
		binding{keys: "w", help: "List the warnings", hint: "warnings", why: unless(m.pulse.warnings > 0, "There are no warnings."), run: do(func() { m.open(&warningsDialog{}) })},
		binding{keys: "i", help: "Show caps and their sources, budgets, rules and faults", hint: "status", run: do(func() { m.open(statusDialog(m.selected())) })},
		binding{keys: "L", help: "Show the log of actions", run: do(func() { m.open(logDialog()) })},
		binding{keys: "ctrl+z", help: "Suspend", run: func() tea.Cmd { return tea.Suspend }},
		binding{keys: "q ctrl+c", help: "Quit; kills, budgets and sweeps stay in force", hint: "quit", run: m.quit},
		binding{keys: "?", help: "Show the keys", hint: "help", run: do(func() { m.open(m.helpDialog()) })},
	)
}
