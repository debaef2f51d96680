package model

import (
	"cmp"
	"path/filepath"
	"slices"

	"fleettop/fleet/count"
	"fleettop/internal/proc"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// A /clear gives a running process a new session, in whose folder its agents write on.

// homeOf returns the session in which an agent last wrote or, if the process of that session has
// moved on to another that holds the agent's meta file, the one in which it will write next.
func (b *builder) homeOf(c conversation, sameAgent []*agentState) string {
	last := b.sessions[c.sources[len(c.sources)-1].File.SessionID]
	if len(sameAgent) <= 1 || last.process != nil {
		return last.id
	}
	for _, other := range sameAgent {
		p := other.session.process
		if p == nil {
			continue
		}
		wroteInIt := p.StartedAt <= c.latest.Last
		// A session that was sent to the background writes on in the files of the one that it came from.
		moved := p.JobID != "" && (wroteInIt || b.evidence.before[other.session.id] == last.id)
		if moved || wroteInIt && c.latest.Phase <= digest.Replied && b.unfinishedIn(last, other.id, c) {
			return other.session.id
		}
	}
	return last.id
}

// unfinishedIn reports whether a session's own file lacks the end of an agent.
func (b *builder) unfinishedIn(session *sessionState, id string, c conversation) bool {
	for _, s := range session.main {
		ended := slices.ContainsFunc(s.File.Transcript.Ends, func(end digest.End) bool {
			return end.ID == id && end.Outcome != digest.Waits && end.At >= c.latest.ActiveAt
		})
		if ended {
			return false
		}
	}
	return c.latest.Phase < digest.Replied || len(c.first.Spawns) > 0
}

// touchLaterSessions marks the sessions into which agents of this one went on after a /clear, since
// their spawns are recorded here.
func (m *Model) touchLaterSessions(session *sessionState) {
	if session.built != nil && !session.built.Live() {
		m.touchSessionsSharingAgents(session)
	}
}

// touchSessionsSharingAgents marks the sessions that share an agent with this one.
func (m *Model) touchSessionsSharingAgents(session *sessionState) {
	for id := range session.agents {
		for _, other := range m.shared[id] {
			m.dirty[other.session] = true
		}
	}
}

// inherit gives the new session the agents that its process left unfinished, and that have left no trace
// in its folder yet. Versions that close a session with their total copy the meta files of all but
// a workflow's agents; older ones copy none.
func (m *Model) inherit(later *sessionState) {
	own := later.mainFile()
	if own == nil || !own.Transcript.Session.Cleared || later.process == nil || later.process.Liveness == proc.Gone {
		return
	}
	var unclosed []*sessionState
	for _, earlier := range m.order {
		file := earlier.mainFile()
		if file == nil || earlier.process != nil || !mayPrecede(file, own, later.process) {
			continue
		}
		if file.Transcript.Session.Closed {
			m.inheritFrom(earlier, later, func(s *count.Source) bool { return s.File.RunID != "" })
		} else if file.Transcript.Version == own.Transcript.Version {
			unclosed = append(unclosed, earlier)
		}
	}
	// The last to end is taken for the session before, and so on back while each began with a /clear.
	slices.SortFunc(unclosed, func(a, b *sessionState) int {
		return cmp.Compare(b.mainFile().Transcript.Last, a.mainFile().Transcript.Last)
	})
	for _, earlier := range unclosed {
		m.inheritFrom(earlier, later, func(*count.Source) bool { return true })
		if !earlier.mainFile().Transcript.Session.Cleared {
			break
		}
	}
}

// mayPrecede reports whether a process can have written one session before it began another.
func mayPrecede(earlier, later *digest.File, process *claudefs.Registration) bool {
	last := earlier.Transcript.Last
	return last >= process.StartedAt && last <= later.Transcript.Born &&
		filepath.Dir(earlier.Path) == filepath.Dir(later.Path)
}

func (m *Model) inheritFrom(earlier, later *sessionState, eligible func(*count.Source) bool) {
	reported := map[string]bool{}
	for _, run := range earlier.runs {
		if run.Transcript != nil {
			for _, end := range run.Transcript.Ends {
				reported[end.ID] = true
			}
		}
	}
	unfinished := func(s *count.Source) bool {
		waitsOnHeir := slices.ContainsFunc(s.Thread.Spawns, func(spawn digest.Spawn) bool {
			return later.agents[spawn.AgentID] != nil
		})
		return eligible(s) && s.Thread.Last >= later.process.StartedAt && (s.Thread.Phase < digest.Spoke || waitsOnHeir)
	}
	for grew := true; grew; { // a parked parent follows its child
		grew = false
		for id, agent := range earlier.agents {
			if later.agents[id] == nil && !reported[id] && slices.ContainsFunc(agent.sources, unfinished) {
				m.agent(later, id)
				m.dirty[earlier] = true
				grew = true
			}
		}
	}
}

func (s *sessionState) mainFile() *digest.File {
	for _, source := range s.main {
		if source.File.Kind == digest.MainFile {
			return source.File
		}
	}
	return nil
}
