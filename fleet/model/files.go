package model

import (
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/sessionfs/digest"
)

func (m *Model) session(id string) *sessionState {
	session := m.sessions[id]
	if session == nil {
		session = &sessionState{id: id}
		m.sessions[id] = session
		m.order = append(m.order, session)
		m.dirty[session] = true
	}
	return session
}

func (s *sessionState) isEmpty() bool {
	return len(s.main) == 0 && len(s.agents) == 0 && len(s.runs) == 0 && s.process == nil && len(s.meters) == 0
}

func (m *Model) agent(session *sessionState, id string) *agentState {
	agent := session.agents[id]
	if agent == nil {
		if session.agents == nil {
			session.agents = map[string]*agentState{}
		}
		agent = &agentState{id: id, session: session}
		session.agents[id] = agent
		if len(id) >= fleet.UniqueIDLength {
			m.shared[id] = append(m.shared[id], agent)
		}
	}
	return agent
}

func (m *Model) dropIfEmpty(agent *agentState) {
	if len(agent.sources) > 0 || agent.meta != nil {
		return
	}
	delete(agent.session.agents, agent.id)
	m.shared[agent.id] = slices.DeleteFunc(m.shared[agent.id], func(a *agentState) bool { return a == agent })
	if len(m.shared[agent.id]) == 0 {
		delete(m.shared, agent.id)
	}
}

// Apply takes in a file that has appeared, changed or gone.
func (m *Model) Apply(change digest.Change) {
	old, file := change.Old, change.New
	if old != nil {
		m.noteDamage(old.Path, fleet.Damage{})
	}
	if file != nil {
		m.noteDamage(file.Path, fleet.Damage{Path: file.Path, Lines: file.DamagedLines, Reason: file.Fault})
	}
	continues := file != nil && file.Continues(old) && file.SessionID == old.SessionID
	if old != nil && old.SessionID != "" {
		m.remove(old, continues)
	}
	if file != nil && file.SessionID != "" {
		m.add(file)
	}
}

// Settle tells the model that all the files that bear on this one have been read.
func (m *Model) Settle(file *digest.File) { m.touchSession(file.SessionID) }

func (m *Model) noteDamage(path string, damage fleet.Damage) {
	if damage.Lines > 0 || damage.Reason != "" {
		m.damage[path] = damage
		m.damaged = nil
	} else if _, noted := m.damage[path]; noted {
		delete(m.damage, path)
		m.damaged = nil
	}
}

// eachThread visits a file's threads with the id of the agent that each is, if it is one.
func eachThread(file *digest.File, visit func(agentID string, thread *digest.Thread)) {
	if file.Transcript == nil {
		return
	}
	visit(file.AgentID, &file.Transcript.Thread)
	for _, thread := range file.Transcript.InlineThreads() {
		visit(thread.InlineID, thread)
	}
}

func (m *Model) sourcesOf(session *sessionState, agentID string) *[]*count.Source {
	if agentID == "" {
		return &session.main
	}
	return &m.agent(session, agentID).sources
}

func (m *Model) add(file *digest.File) {
	session := m.session(file.SessionID)
	m.dirty[session] = true
	switch file.Kind {
	case digest.MetaFile:
		m.agent(session, file.AgentID).meta = file
		m.touchSource(&count.Source{File: file, AgentID: file.AgentID})
	case digest.JournalFile, digest.RunFile:
		session.runs = append(session.runs, file)
	default:
		eachThread(file, func(agentID string, thread *digest.Thread) {
			sources := m.sourcesOf(session, agentID)
			at := slices.IndexFunc(*sources, func(s *count.Source) bool {
				return s.File != file && file.Continues(s.File)
			})
			if at >= 0 {
				m.ledger.Advance((*sources)[at], file, thread)
			} else {
				at = len(*sources)
				*sources = append(*sources, &count.Source{File: file, Thread: thread, AgentID: agentID})
				m.ledger.Enter((*sources)[at], 0)
			}
			m.touchSource((*sources)[at])
		})
		m.touchLaterSessions(session)
	}
}

// remove takes a file out, except for the threads that a later digest of it will carry on.
func (m *Model) remove(file *digest.File, continues bool) {
	session := m.session(file.SessionID)
	m.dirty[session] = true
	switch {
	case file.Kind == digest.JournalFile || file.Kind == digest.RunFile:
		session.runs = slices.DeleteFunc(session.runs, func(f *digest.File) bool { return f == file })
	case file.Kind == digest.MetaFile:
		agent := m.agent(session, file.AgentID)
		m.touchSource(&count.Source{File: file, AgentID: file.AgentID})
		if agent.meta == file {
			agent.meta = nil
		}
		m.dropIfEmpty(agent)
	case !continues:
		m.noteLoss(session)
		eachThread(file, func(agentID string, thread *digest.Thread) {
			sources := m.sourcesOf(session, agentID)
			*sources = slices.DeleteFunc(*sources, func(s *count.Source) bool {
				if s.Thread == thread {
					m.touchSource(s)
					m.ledger.Withdraw(s)
				}
				return s.Thread == thread
			})
			if agentID != "" {
				m.dropIfEmpty(session.agents[agentID])
			}
		})
		m.touchLaterSessions(session)
	}
}
