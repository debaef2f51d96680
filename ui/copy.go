package ui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"
)

func (m *Model) copyBinding() binding {
	node := m.selected()
	return binding{
		keys: "c", help: "Copy the id, or a command that resumes or forks the session", hint: hintIf(m.details != nil, "copy"),
		why: unless(node != (fleet.Node{}), "Select a session, an agent or a sweep first."),
		run: func() tea.Cmd {
			return await(m, "", func(context.Context) (fleet.WorkerCommands, error) { return m.commandsFor(node) },
				orComplain(m, func(commands fleet.WorkerCommands) tea.Cmd {
					m.open(m.copyDialog(node.ID(), commands))
					return nil
				}))
		},
	}
}

func (m *Model) commandsFor(node fleet.Node) (fleet.WorkerCommands, error) {
	switch {
	case node.Session == nil || node.Run != nil:
		return fleet.WorkerCommands{}, nil
	case node.Session.SweepID != "":
		return m.engine.WorkerCommands(node.Session.SweepID, node.Session.ID)
	}
	details, err := m.engine.Details(node.ID())
	return fleet.WorkerCommands{Resume: details.ResumeCommand, Fork: details.ForkCommand}, err
}

// copyDialog shows each text in full, since not every terminal lets a program set the clipboard.
func (m *Model) copyDialog(id string, commands fleet.WorkerCommands) dialog {
	d := &textDialog{title: "Copy", style: theme.Accent, width: dialogWidth + 36}
	var texts []string
	for _, option := range []struct{ key, name, text string }{{"i", "id", id}, {"r", "resume", commands.Resume}, {"f", "fork", commands.Fork}} {
		if option.text == "" {
			continue
		}
		texts = append(texts, option.text)
		d.keys = append(d.keys, binding{keys: option.key, hint: option.name, run: func() tea.Cmd { return m.copy(safetext.Line(option.text)) }})
	}
	d.content = func(s scene) []draw.Line {
		var lines []draw.Line
		for i, text := range texts {
			lines = append(lines, draw.Hang(keyHint(d.keys[i].keys, d.keys[i].hint).Fit(10), draw.Wrap(theme.Text, text, s.width-10))...)
		}
		return lines
	}
	return d
}

func (m *Model) copy(text string) tea.Cmd {
	m.say("Sent to the terminal's clipboard: " + text)
	if m.opts.Tmux == nil {
		return tea.SetClipboard(text)
	}
	return call(func() (string, error) { return text, m.opts.Tmux.Copy(m.ctx, text) }, func(_ string, err error) tea.Cmd {
		if err != nil {
			m.complain(err.Error() + "\nSelect it with the mouse: " + text)
		}
		return nil
	})
}
