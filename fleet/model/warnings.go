package model

import "fleettop/fleet/warn"

// forWarnings gives the session as the search for warnings wants it.
func (b *builder) forWarnings() warn.Session {
	session := warn.Session{Session: b.session, Main: b.main.latest, Threads: make([]*warn.Agent, len(b.nodes))}
	if process := b.state.process; process != nil {
		session.StatusAt = process.StatusAt
	}
	agentOf := func(n *node) *warn.Agent {
		if n == nil {
			return nil
		}
		return session.Threads[n.Index]
	}
	agents := make([]warn.Agent, len(b.nodes))
	for i, n := range b.nodes {
		agents[i] = warn.Agent{
			Agent: n.Agent, Parent: agentOf(n.parent), First: n.first, Latest: n.latest, EndedAt: n.end.at,
		}
		session.Threads[i] = &agents[i]
	}
	for _, site := range b.ownSpawns {
		if site.Refusal != 0 {
			session.Refusals = append(session.Refusals, warn.Refusal{By: agentOf(site.by), At: site.ResultAt})
		}
	}
	return session
}
