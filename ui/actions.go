package ui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/dialogs"
	"fleettop/ui/kit"
)

const selectSomething = "Select a session, an agent or a sweep first."

// actionBindings are the keys that act on the selection, in every view.
func (m *Model) actionBindings() []kit.Binding {
	h := host{m}
	node := m.selected()
	session := fleet.Node{Session: node.Session}
	if node.IsZero() && m.view == m.tree {
		session.Session = m.tree.Session()
	}
	none := kit.If(node.IsZero(), selectSomething)
	noSession := kit.If(session.IsZero(),
		"Select a session or one of its agents; a sweep is stopped with "+m.keys.Label(kit.KeyKill)+".")
	ended := cmp.Or(noSession, kit.If(!session.IsZero() && !session.Live(), "That session has ended."))
	paused := node
	if m.view == m.sweeps && m.details == nil && (node.IsZero() || !node.Live()) {
		paused = m.sweeps.Sweep() // an item with no worker at work has nothing of its own to pause
	}
	pause := pauseAction(paused)
	freeze := fleet.ActFreeze
	if !session.IsZero() && session.Session.Frozen {
		freeze = fleet.ActUnfreeze
	}
	killSession := fleet.ActKill.On(session.Ref())
	killSession.Freeze = true
	bindings := []kit.Binding{
		kit.KeyKill.Runs(m.acting(fleet.ActKill.On(node.Ref()))).As("kill").Unless(none).Unless(whyNotKill(node)),
		kit.KeyKillSession.Runs(m.acting(killSession)).As("kill all").Unless(ended),
		kit.KeyKillAll.Runs(m.acting(fleet.Action{Kind: fleet.ActKillAll, Freeze: true})),
		kit.KeyRelease.Runs(m.acting(fleet.Action{Kind: fleet.ActRelease})),
		kit.KeyHalt.Runs(m.acting(fleet.ActHalt.On(session.Ref()))).Unless(ended),
		kit.KeyUnkill.Runs(m.acting(fleet.ActUnkill.On(node.Ref()))).As(kit.If(killMarked(node), "unkill")).
			Unless(none).Unless(noSession),
		kit.KeyPause.Runs(m.acting(pause.On(paused.Ref()))).As(string(pause)).
			Needs(!paused.IsZero(), selectSomething).Unless(whyNotPause(paused)),
		kit.KeyFreeze.Runs(m.acting(freeze.On(session.Ref()))).As(string(freeze)).Unless(ended),
		kit.KeyWrapUp.Runs(m.acting(fleet.ActWrapUp.On(node.Ref()))).As(kit.If(hasAgentsAtWork(node), "wrap up")).
			Unless(none).Unless(ended),
		kit.KeySay.Does(func() {
			h.Open(&kit.Compose{Title: "Message to " + node.Name(), Action: fleet.ActSay.On(node.Ref())})
		}).As("message").Unless(none).Unless(ended).
			Needs(node.Run == nil, "A workflow run reads no message; its agents do."),
		kit.KeyBudget.Does(func() { h.Open(dialogs.Budget(h, node)) }).As("budget"),
		kit.KeySweep.Runs(func() tea.Cmd { return m.draft.Open(h, node.Ref().Host) }).As("sweep"),
		kit.KeyEnd.Runs(func() tea.Cmd { return m.endSession(session.Ref()) }).Unless(ended),
		kit.KeyShells.Runs(func() tea.Cmd { return dialogs.Shells(h, node) }).Unless(none).Unless(noSession),
	}
	if node.IsSession() && node.Session.SweepID == "" && node.Live() && !hasAgentsAtWork(node) {
		bindings[0] = m.offerInPlaceOfKill(node, slices.Clone(bindings))
	}
	for i := range bindings {
		if !m.hasRoomFor(bindings[i].Key) {
			bindings[i].Hint = ""
		}
	}
	return bindings
}

func hasAgentsAtWork(node fleet.Node) bool {
	if !node.IsSession() {
		return node.Session != nil && node.Live()
	}
	goesOn := func(run *fleet.Run) bool { return !run.Status.Ended() }
	return slices.ContainsFunc(node.Session.Runs, goesOn) ||
		slices.ContainsFunc(node.Session.Agents, func(agent *fleet.Agent) bool { return !agent.Status.Ended() })
}

// offerInPlaceOfKill is the kill key on a session that has no agent to kill.
func (m *Model) offerInPlaceOfKill(node fleet.Node, actions []kit.Binding) kit.Binding {
	return kit.KeyKill.Does(func() {
		var offered []kit.Binding
		for _, key := range []kit.Key{kit.KeyHalt, kit.KeyPause, kit.KeyEnd, kit.KeyShells, kit.KeyBudget, kit.KeySay} {
			at := slices.IndexFunc(actions, func(action kit.Binding) bool { return action.Key == key })
			offered = append(offered, actions[at].As(""))
		}
		host{m}.Open(dialogs.Offer(node.Name(), "This session has no agent at work. You can instead:", offered))
	}).As("stop")
}

// hasRoomFor reports whether the footer has room for an action beside the view's own keys.
func (m *Model) hasRoomFor(action kit.Key) bool {
	switch {
	case m.reviewing():
		return action == kit.KeyPause
	case action == kit.KeySay:
		return m.details != nil
	case m.view == m.inbox && m.details == nil:
		return false
	case m.view == m.sweeps:
		return action == kit.KeyKill || action == kit.KeyPause || action == kit.KeySweep
	}
	return action == kit.KeyKill || m.view == m.tree && m.details == nil
}

// acting holds its targets by their ids, so it reaches what the question named however the rows move.
func (m *Model) acting(action fleet.Action) func() tea.Cmd {
	return func() tea.Cmd { return kit.Act(host{m}, action) }
}

func killMarked(node fleet.Node) bool {
	return node.Agent != nil && node.Agent.KillMarked || node.Run != nil && node.Run.KillMarked
}

// whyNotKill lets an ended agent be killed while its session lives: it may have live children,
// and a message can revive it.
func whyNotKill(node fleet.Node) string {
	if node.Sweep != nil {
		return kit.If(!node.Sweep.Live(), "That sweep is not running.")
	}
	return kit.If(node.Session != nil && !node.Session.Live(), "That session has ended, and its agents with it.")
}

func whyNotPause(node fleet.Node) string {
	if node.Sweep != nil {
		return kit.If(node.Sweep.Status == fleet.SweepCompleted, "That sweep is complete.")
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

// endSession offers SIGKILL only as a further step, with a confirmation of its own.
func (m *Model) endSession(session fleet.Ref) tea.Cmd {
	action := fleet.ActEndProcess.On(session)
	forced := action
	forced.Force = true
	force := kit.Key{Default: "F", Acts: true}.Runs(m.acting(forced)).As("force instead")
	return kit.Request{Action: action, Others: []kit.Binding{force}}.Start(host{m})
}
