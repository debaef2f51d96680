package ui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"fleettop/ui/kit"
)

// focus is whichever of the dialogs, the details and the view has the keyboard.
func (m *Model) focus() kit.Controls {
	switch {
	case len(m.dialogs) > 0:
		return m.dialogs[len(m.dialogs)-1]
	case m.details != nil:
		return m.details
	}
	return m.view
}

func (m *Model) typist() (typist kit.Typist, typing bool) {
	typist, canType := m.focus().(kit.Typist)
	return typist, canType && typist.Typing()
}

// bindings lists the keys in force. Where two share a key, the first wins.
func (m *Model) bindings() []kit.Binding {
	bindings := m.focus().Bindings(host{m})
	if _, typing := m.typist(); !typing && len(m.dialogs) == 0 {
		actions := m.actionBindings()
		if m.focus() == m.inbox { // whose own keys come first in the footer
			actions, bindings = bindings, actions
		}
		bindings = slices.Concat(actions, bindings, m.globalBindings())
	}
	for i := range bindings {
		if m.opts.ReadOnly && bindings[i].Acts {
			bindings[i].Why = "fleettop was started with --read-only, which allows no action."
		}
	}
	return bindings
}

// input takes a key or a paste.
func (m *Model) input(msg tea.Msg) tea.Cmd {
	pressed, isKey := msg.(tea.KeyPressMsg)
	_, waiting := m.tasks.Pending()
	switch name := pressed.String(); {
	case name == "ctrl+c":
		return m.quit()
	case name == "ctrl+z":
		return m.suspend()
	case waiting && name == "esc":
		m.tasks.Abandon()
		return nil
	case waiting:
		m.tasks.Queue(msg)
		return nil
	}
	m.message = message{}
	if binding, bound := m.find(func(k kit.Key) bool { return isKey && key.Matches(pressed, m.keys.Of(k)) }); bound {
		return m.run(binding)
	}
	if typist, typing := m.typist(); typing {
		return typist.Type(host{m}, msg)
	}
	return nil
}

func (m *Model) find(matches func(kit.Key) bool) (binding kit.Binding, found bool) {
	for _, binding := range m.bindings() {
		if matches(binding.Key) {
			return binding, true
		}
	}
	return kit.Binding{}, false
}

func (m *Model) run(binding kit.Binding) tea.Cmd {
	if binding.Why != "" {
		m.say(kit.Note(binding.Why))
		return nil
	}
	return binding.Run()
}

func (m *Model) quit() tea.Cmd {
	if m.tasks.Quit() {
		return tea.Quit
	}
	m.say(kit.Note("Quitting as soon as the action is done; quit again to leave now."))
	return nil
}

func (m *Model) wheel(button tea.MouseButton) tea.Cmd {
	const rowsPerNotch = 3
	direction := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[button]
	binding, bound := m.find(func(k kit.Key) bool { return direction != 0 && k.Wheel == direction })
	if _, waiting := m.tasks.Pending(); waiting || !bound {
		return nil
	}
	var cmds []tea.Cmd
	for range rowsPerNotch {
		cmds = append(cmds, m.run(binding))
	}
	return tea.Batch(cmds...)
}

func (m *Model) click(mouse tea.Mouse) {
	_, waiting := m.tasks.Pending()
	y := mouse.Y - m.bodyTop
	switch {
	case mouse.Button != tea.MouseLeft || len(m.dialogs) > 0 || waiting:
	case mouse.Y == 0:
		m.clickTab(mouse.X)
	case m.details == nil:
		m.view.Click(mouse.X, y)
	case mouse.X >= m.treeWidth():
		m.details.Click(mouse.X, y)
	default:
		m.tree.Click(mouse.X, y)
		m.openDetails(m.tree.Selected())
	}
}
