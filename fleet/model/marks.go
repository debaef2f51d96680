package model

import (
	"slices"

	"fleettop/fleet"
	"fleettop/sessionfs/digest"
)

// readMarks says what is marked on a live session, and how a mark reaches it.
func (b *builder) readMarks() {
	s := b.session
	evidence := &b.evidence
	if !s.Live() {
		return
	}
	plugin := evidence.plugin(s)
	b.findRoute(plugin)
	if plugin != nil && plugin.SessionID == s.ID && plugin.CostUSD != nil {
		s.ReportedCostUSD = plugin.CostUSD
	}

	marked := evidence.over(fleet.Node{Session: s})
	s.Halted = marked.haltedAt != 0
	s.Frozen = marked.frozen
	s.Pausing = marked.paused
	s.Held = s.Pausing && evidence.held[s.ID]

	// A session is busy for as long as any of its agents is, and a turn that the plugin cuts leaves no line.
	main := b.main.latest
	ended := main != nil && main.Phase >= digest.Replied
	s.MainAtWork = s.Status == fleet.SessionBusy && !ended && (plugin == nil || !plugin.Resting)
	s.HaltIgnored = s.Halted && main != nil && main.RanAt > marked.haltedAt+hookGrace.Milliseconds()
}

func (b *builder) findRoute(plugin *fleet.PluginReport) {
	s := b.session
	switch {
	case s.SweepID != "":
		s.Route = fleet.RouteWorker
	case plugin != nil:
		s.Route = fleet.RoutePlugin
	default:
		s.Unreachable = b.environment.Access(s.Root, s.Cwd, b.state.process).Unreachable
		if s.Unreachable == "" && slices.Contains(b.evidence.HookedRoots, s.Root) {
			s.Route = fleet.RouteHook
		}
	}
}

// findAccounts says which session's limit each thread counts toward. An agent that works on through
// a /resume is shown in the session that the user switched to, and stays on the account that started it.
func (b *builder) findAccounts() {
	s := b.session
	s.Account = b.evidence.before.Account(s.ID)
	s.Linked = s.Account != s.ID || b.evidence.cleared[s.ID]
	for id := range b.state.agents {
		s.Linked = s.Linked || len(b.shared[id]) > 1
	}
	ofRun := map[string]string{}
	for _, n := range b.nodes { // parents come first, and the oldest of each generation
		home := n.sources[0].File.SessionID
		switch {
		case n.parent != nil:
			n.Account = n.parent.Account
		case ofRun[n.RunID] != "":
			n.Account = ofRun[n.RunID]
		case s.Cleared && s.Account == s.ID: // a /clear that no hook saw
			n.Account = s.Account
		default:
			n.Account = b.evidence.before.Account(home)
		}
		if n.RunID != "" {
			ofRun[n.RunID] = n.Account
		}
	}
}
