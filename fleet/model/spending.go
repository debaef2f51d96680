package model

import (
	"cmp"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/sessionfs/digest"
)

// Spendings returns what each session has spent, as of the last Build.
func (m *Model) Spendings() []*count.Spending {
	spendings := slices.Clone(m.lost)
	for _, session := range m.order {
		if session.built != nil {
			spendings = append(spendings, m.spendingOf(session))
		}
	}
	return spendings
}

// TakeSpendings is Spendings of the sessions that have changed since its last call. A session that has lost
// a file comes first as it was.
func (m *Model) TakeSpendings() []*count.Spending {
	spendings := m.lost
	m.lost = nil
	for _, session := range m.order {
		if session.built != nil && !session.spendingTaken {
			session.spendingTaken = true
			spendings = append(spendings, m.spendingOf(session))
		}
	}
	return spendings
}

// HasLost reports whether TakeSpendings would give something that no file holds any more.
func (m *Model) HasLost() bool { return len(m.lost) > 0 }

// noteLoss sets aside what a session has spent, before a file of it is taken out.
func (m *Model) noteLoss(session *sessionState) {
	if session.built != nil && !session.spendingTaken {
		session.spendingTaken = true
		m.lost = append(m.lost, m.spendingOf(session))
	}
}

func (m *Model) spendingOf(state *sessionState) *count.Spending {
	session := state.built
	spending := &count.Spending{
		ID: session.ID, Root: session.Root, Folder: session.Cwd, Title: session.Title,
		Started: max(session.Started.UnixMilli(), 0), Parts: make([]count.Part, 0, 1+len(session.Agents)),
	}
	lastCopyAt := m.addThread(spending, count.Part{}, &session.Thread, state.main)
	for _, agent := range session.Agents {
		var sources []*count.Source
		if own := state.agents[agent.ID]; own != nil {
			sources = m.sourcesOfAgent(own)
		}
		part := count.Part{AgentID: agent.ID, AgentType: agent.Type, Description: agent.Description}
		lastCopyAt = max(lastCopyAt, m.addThread(spending, part, &agent.Thread, sources))
	}
	slices.SortStableFunc(spending.Unwritten, func(a, b count.Unwritten) int { return cmp.Compare(a.At, b.At) })

	spending.Shared = m.sharedAgents(state)
	own := state.mainFile()
	spending.Fork = lastCopyAt != 0 || own != nil && own.Transcript.BeginsWithCopy()
	spending.Mixed = spending.Shared != nil
	if own != nil && !spending.Mixed {
		spending.Totals = slices.DeleteFunc(slices.Clone(own.Transcript.Session.Totals), func(t digest.Total) bool {
			return t.Until != 0 && t.Until <= lastCopyAt
		})
	}
	return spending
}

// sharedAgents lists those that have written in a session's folder and count toward another, or the other way round.
func (m *Model) sharedAgents(state *sessionState) (ids []string) {
	for id, agent := range state.agents {
		if len(m.shared[id]) <= 1 {
			continue
		}
		countsHere := slices.ContainsFunc(state.built.Agents, func(shown *fleet.Agent) bool { return shown.ID == id })
		wroteElsewhere := len(m.sourcesOfAgent(agent)) > len(agent.sources)
		if countsHere && wroteElsewhere || !countsHere && len(agent.sources) > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// addThread returns the time of the thread's last response that counts toward another session.
func (m *Model) addThread(
	spending *count.Spending, part count.Part, thread *fleet.Thread, sources []*count.Source,
) (lastCopyAt int64) {
	for _, source := range newConversation(sources).sources {
		responses, copyAt := m.ledger.Counted(source)
		lastCopyAt = max(lastCopyAt, copyAt)
		part.Born = source.File.Transcript.Born
		part.Models = source.File.Transcript.Models
		part.Responses = responses
		spending.Parts = append(spending.Parts, part)
	}
	if len(m.meters) == 0 {
		return lastCopyAt
	}
	for _, metered := range m.meters[thread.ID] {
		spending.Metering = spending.Metering || !metered.meter.Closed
	}
	for _, charge := range thread.Charges {
		if charge.Unwritten {
			spending.Unwritten = append(spending.Unwritten, count.Unwritten{
				AgentID: part.AgentID, Model: *charge.Model, At: charge.AtMilli, USD: charge.SafeUSD,
				Unpriced: charge.Unpriced,
			})
		}
	}
	return lastCopyAt
}

// sourcesOfAgent returns an agent's threads in the folders of all sessions.
func (m *Model) sourcesOfAgent(agent *agentState) []*count.Source {
	sources := agent.sources
	for _, other := range m.shared[agent.id] {
		if other != agent {
			sources = slices.Concat(sources, other.sources)
		}
	}
	return sources
}
