package model

import (
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/price"
	"fleettop/internal/proc"
	claudefs "fleettop/sessionfs/claude"
)

// SetPrices prices everything again.
func (m *Model) SetPrices(prices *price.List) {
	m.ledger.SetPrices(prices)
	m.eachSource((*count.Source).Clear)
	m.Touch(func(*fleet.Session) bool { return true })
}

// SetLoading tells the model whether a session of which it has no file may yet turn out to have one.
func (m *Model) SetLoading(loading bool) {
	m.loading = loading
	m.restate = true
	for _, p := range m.registry.Processes {
		m.touchSession(p.SessionID)
	}
}

// SetRegistry tells the model which processes run which sessions.
func (m *Model) SetRegistry(registry claudefs.Registry) {
	if !slices.Equal(registry.Kept, m.registry.Kept) {
		m.Touch(func(s *fleet.Session) bool { return time.Since(s.TreeLastActive) < 2*claudefs.LiveWindow })
	}
	processes := map[string]*claudefs.Registration{}
	for i := range registry.Processes {
		p := &registry.Processes[i]
		if other := processes[p.SessionID]; other == nil || compareProcesses(p, other) < 0 {
			processes[p.SessionID] = p
		}
	}
	others := map[string][]*claudefs.Registration{}
	for i := range registry.Processes {
		if p := &registry.Processes[i]; p != processes[p.SessionID] && p.Liveness == proc.Alive {
			others[p.SessionID] = append(others[p.SessionID], p)
		}
	}
	for _, p := range m.registry.Processes {
		if session := m.sessions[p.SessionID]; session != nil && processes[p.SessionID] == nil {
			m.setProcess(session, nil)
		}
	}
	for id, p := range processes {
		session := m.session(id)
		samePID := func(a, b *claudefs.Registration) bool { return a.PID == b.PID }
		if session.process == nil || *session.process != *p || !slices.EqualFunc(session.others, others[id], samePID) {
			m.setProcess(session, p)
			session.others = others[id]
		}
	}
	m.registry = registry
}

func (m *Model) setProcess(session *sessionState, process *claudefs.Registration) {
	if (session.process == nil) != (process == nil) {
		// an agent that has not written since a /clear is shown where the process is
		m.touchSessionsSharingAgents(session)
	}
	session.process = process
	m.dirty[session] = true
}

// SetSweeps tells the model which sessions are the workers of sweeps.
func (m *Model) SetSweeps(sweeps []*fleet.Sweep) {
	if m.workers == nil {
		m.workers = map[string]string{}
	}
	for _, sweep := range sweeps {
		if slices.Contains(m.sweeps, sweep) {
			continue
		}
		for _, id := range sweep.Sessions {
			if m.workers[id] != sweep.ID {
				m.workers[id] = sweep.ID
				m.touchSession(id)
			}
		}
	}
	if len(sweeps) < len(m.sweeps) { // one was deleted
		m.Touch(func(s *fleet.Session) bool { return s.SweepID != "" })
		m.sweeps = nil
		m.workers = nil
		m.restate = true
		m.SetSweeps(sweeps)
	}
	m.restate = m.restate || !slices.Equal(sweeps, m.sweeps)
	m.sweeps = sweeps
}

// Touch has the sessions that match built again.
func (m *Model) Touch(matches func(*fleet.Session) bool) {
	for _, session := range m.order {
		if session.built != nil && matches(session.built) {
			m.dirty[session] = true
		}
	}
}

func (m *Model) touchSession(id string) {
	if session := m.sessions[id]; session != nil {
		m.dirty[session] = true
	}
}

func (m *Model) touchSource(s *count.Source) {
	m.touchSession(s.File.SessionID)
	for _, other := range m.shared[s.AgentID] {
		m.dirty[other.session] = true
	}
}
