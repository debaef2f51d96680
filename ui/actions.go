package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// actionBindings are the keys that act on the selection, in every view.
func (m *Model) actionBindings() []binding {
	node := m.selected()
	none := unless(node != (fleet.Node{}), "Select a session, an agent or a sweep first.")
	session := fleet.Node{Session: node.Session}
	if none != "" && m.view == m.fleet {
		session.Session = m.fleet.row().Session // of a group of ended agents
	}
	noSession := unless(session.Session != nil, "Select a session or one of its agents; a sweep is stopped with x.")
	ended := cmp.Or(noSession, unless(session.Session != nil && session.Session.Live(), "That session has ended."))
	on := func(target fleet.Node, action fleet.Action) func() tea.Cmd {
		return func() tea.Cmd {
			action.IDs = []string{target.ID()}
			return m.act(action)
		}
	}
	pause, freeze := pauseAction(node), fleet.ActFreeze
	if session.Session != nil && session.Session.Frozen {
		freeze = fleet.ActUnfreeze
	}
	bindings := []binding{
		{keys: "x", help: "Kill the agent, workflow run or sweep, with all under it; on a session, all its agents", hint: "kill", why: cmp.Or(none, whyNotKill(node)), run: on(node, fleet.Action{Kind: fleet.ActKill})},
		{keys: "X", help: "Kill every agent of the session, and freeze it", hint: "kill all", why: ended, run: on(session, fleet.Action{Kind: fleet.ActKill, Freeze: true})},
		{keys: "!", help: "Stop everything: kill, freeze and halt every live session, and stop every sweep", run: func() tea.Cmd { return m.act(fleet.Action{Kind: fleet.ActKillAll, Freeze: true}) }},
		{keys: "U", help: "Undo every freeze and halt", run: func() tea.Cmd { return m.act(fleet.Action{Kind: fleet.ActRelease}) }},
		{keys: "H", help: "Halt the session's main thread, until you type a prompt there", why: ended, run: on(session, fleet.Action{Kind: fleet.ActHalt})},
		{keys: "u", help: "Lift a kill, so that the agent can be continued", hint: hintIf(killMarked(node), "unkill"), why: cmp.Or(none, noSession), run: on(node, fleet.Action{Kind: fleet.ActUnkill})},
		{keys: "p", help: "Pause, or resume what is paused or halted", hint: string(pause), why: cmp.Or(none, whyNotPause(node)), run: on(node, fleet.Action{Kind: pause})},
		{keys: "f", help: "Freeze or unfreeze the session's spawning", hint: string(freeze), why: ended, run: on(session, fleet.Action{Kind: freeze})},
		{keys: "b", help: "Set a budget on the selection, its session or the day", hint: "budget", run: do(func() { m.open(m.budgetDialog(node)) })},
		{keys: "s", help: "Start a new sweep", hint: "sweep", run: m.openForm},
		{keys: "E", help: "End the session's process", why: ended, run: func() tea.Cmd { return m.endSession(session) }},
		{keys: "S", help: "List the shells that agents started, and end some", why: cmp.Or(none, noSession), run: func() tea.Cmd { return m.openShells(node) }},
	}
	// Only the tree and the sweeps have room in the footer for more than the kill.
	reviewing := m.view == m.sweeps && m.sweeps.reviewing()
	for i := range bindings {
		bindings[i].acts = true
		if reviewing && bindings[i].keys != "p" {
			bindings[i].hint = ""
		}
		if key := bindings[i].keys; key != "x" && (m.details != nil || m.view != m.fleet) && (m.view != m.sweeps || key != "s" && key != "p") {
			bindings[i].hint = ""
		}
	}
	return bindings
}

func hintIf(shown bool, hint string) string { return unless(!shown, hint) }

func killMarked(node fleet.Node) bool {
	return node.Agent != nil && node.Agent.KillMarked || node.Run != nil && node.Run.KillMarked
}

// whyNotKill lets an ended agent be killed while its session lives: it may have live children,
// and a message can revive it.
func whyNotKill(node fleet.Node) string {
	if node.Sweep != nil {
		return unless(node.Sweep.Live(), "That sweep is not running.")
	}
	return unless(node.Session == nil || node.Session.Live(), "That session has ended, and its agents with it.")
}

func whyNotPause(node fleet.Node) string {
	if node.Sweep != nil {
		return unless(node.Sweep.Status != fleet.SweepCompleted, "That sweep is complete.")
	}
	return whyNotKill(node)
}

func pauseAction(node fleet.Node) fleet.ActionKind {
	var paused bool
	switch {
	case node.Sweep != nil:
		paused = node.Sweep.Status != fleet.SweepRunning
	case node.Run != nil:
		paused = node.Run.Pausing
	case node.Agent != nil:
		paused = node.Agent.Pausing
	case node.Session != nil:
		paused = node.Session.Pausing || node.Session.Halted
	}
	if paused {
		return fleet.ActResume
	}
	return fleet.ActPause
}

// act asks whatever the engine says to ask, and then takes the action. The action holds ids, so
// it reaches what the question named however the rows move meanwhile.
func (m *Model) act(action fleet.Action, otherAnswers ...binding) tea.Cmd {
	action.By = fleet.ByUI
	return await(m, "", func(context.Context) (fleet.Confirmation, error) { return m.engine.Confirm(action) },
		orComplain(m, func(ask fleet.Confirmation) tea.Cmd {
			if !ask.Needed {
				return m.take(action)
			}
			d := confirmDialog(action.Kind, ask)
			d.keys = slices.Insert(askKeys("confirm", func() tea.Cmd { return m.take(action) }), 1, otherAnswers...)
			m.open(d)
			return nil
		}))
}

func (m *Model) take(action fleet.Action) tea.Cmd {
	return commit(m, "Working", func() (fleet.Outcome, error) { return m.engine.Do(m.ctx, action) }, func(outcome fleet.Outcome, err error) tea.Cmd {
		if err != nil {
			m.stopping = nil
			m.complain(capitalized(strings.TrimSpace(outcome.Message + "\n" + err.Error())))
			return nil
		}
		m.say(capitalized(strings.TrimSpace(outcome.Message + "\n" + outcome.Hint)))
		m.stopping = map[string]bool{}
		if len(outcome.Stopping) > 0 {
			for _, id := range outcome.Stopping {
				m.stopping[id] = true
			}
			m.message.style, m.message.progress = theme.Warn, fmt.Sprintf("0 of %d stopped.", len(m.stopping))
			m.followStops()
		}
		return nil
	})
}

func confirmDialog(kind fleet.ActionKind, ask fleet.Confirmation) *textDialog {
	d := &textDialog{title: "Confirm", style: theme.Warn, width: dialogWidth}
	if slices.Contains([]fleet.ActionKind{fleet.ActKill, fleet.ActKillAll, fleet.ActHalt, fleet.ActEndProcess, fleet.ActEndShells}, kind) {
		d.style = theme.Danger
	}
	d.content = func(s scene) []draw.Line {
		lines := draw.Wrap(theme.Bold, ask.Question, s.width)
		for i, paragraphs := range [][]string{ask.Notes, ask.Consent} {
			if len(paragraphs) > 0 {
				lines = append(lines, nil)
			}
			for _, paragraph := range paragraphs {
				lines = append(lines, draw.Wrap([]theme.Style{theme.Text, theme.Info}[i], paragraph, s.width)...)
			}
		}
		return lines
	}
	return d
}

// endSession offers SIGKILL only as a further step, with a confirmation of its own.
func (m *Model) endSession(session fleet.Node) tea.Cmd {
	action := fleet.Action{Kind: fleet.ActEndProcess, IDs: []string{session.ID()}}
	forced := action
	forced.Force = true
	return m.act(action, binding{keys: "F", hint: "force instead", acts: true, run: func() tea.Cmd { return m.act(forced) }})
}

func (m *Model) jumpBinding() binding {
	session := m.selected().Session
	inTmux := session != nil && session.Process != nil && session.Process.Tmux != ""
	return binding{
		keys: "t", help: "Jump to the session's tmux pane", hint: hintIf(m.details != nil, "tmux"),
		why: unless(inTmux, "The selection is not running in a tmux pane."),
		run: func() tea.Cmd {
			return call(func() (string, error) { return session.Process.Tmux, m.engine.Jump(m.ctx, session.ID) }, orComplain(m, func(pane string) tea.Cmd {
				m.say("Switched tmux to " + pane + ", " + tree.Name(fleet.Node{Session: session}) + ".")
				return nil
			}))
		},
	}
}
