package fleet

import (
	"path/filepath"
	"slices"

	"fleettop/internal/proc"
	"fleettop/sessionfs"
)

// A /clear gives a running process a new session, the heir, in whose folder its agents write on.

// homeOf returns the session in which an agent last wrote or, if the process of that session has
// moved on to another that holds the agent's meta file, the one in which it will write next.
func (b *builder) homeOf(c conversation, twins []*agentState) string {
	last := b.sessions[c.sources[len(c.sources)-1].file.SessionID]
	if len(twins) > 1 && last.process == nil && c.latest.Phase <= sessionfs.Replied {
		for _, twin := range twins {
			if p := twin.session.process; p != nil && p.StartedAt <= c.latest.Last && b.unfinishedIn(last, twin.id, c) {
				return twin.session.id
			}
		}
	}
	return last.id
}

// unfinishedIn reports whether a session's own file lacks the end of an agent.
func (b *builder) unfinishedIn(session *sessionState, id string, c conversation) bool {
	for _, s := range session.main {
		ended := slices.ContainsFunc(s.file.Transcript.Ends, func(end sessionfs.End) bool { return end.ID == id && end.At >= c.latest.ActiveAt })
		if ended {
			return false
		}
	}
	return c.latest.Phase < sessionfs.Replied || len(c.first.Spawns) > 0
}

// touchHeirs marks the sessions into which agents of this one went on after a /clear, since
// their spawns are recorded here.
func (m *Model) touchHeirs(session *sessionState) {
	if session.built != nil && !session.built.Live() {
		m.touchTwins(session)
	}
}

// touchTwins marks the sessions that share an agent with this one.
func (m *Model) touchTwins(session *sessionState) {
	for id := range session.agents {
		for _, twin := range m.shared[id] {
			m.dirty[twin.session] = true
		}
	}
}

// inheritWorkflows gives an heir the workflow agents that its process left unfinished. Unlike
// other agents, they leave no trace in its folder until they next write.
func (m *Model) inheritWorkflows(heir *sessionState) {
	own := heir.mainFile()
	if own == nil || !own.Transcript.Session.Cleared || heir.process == nil || heir.process.Liveness == proc.Gone {
		return
	}
	for _, earlier := range m.order {
		if len(earlier.runs) == 0 || earlier.process != nil {
			continue
		}
		file := earlier.mainFile()
		if file == nil || !file.Transcript.Session.Closed || filepath.Dir(file.Path) != filepath.Dir(own.Path) || file.Transcript.Last > own.Transcript.Born {
			continue
		}
		for id, agent := range earlier.agents {
			unfinished := slices.ContainsFunc(agent.sources, func(s *source) bool {
				return s.file.RunID != "" && s.thread.Phase < sessionfs.Spoke && s.thread.Last >= heir.process.StartedAt
			})
			reported := slices.ContainsFunc(earlier.runs, func(run *sessionfs.File) bool {
				return run.Transcript != nil && slices.ContainsFunc(run.Transcript.Ends, func(end sessionfs.End) bool { return end.ID == id })
			})
			if unfinished && !reported && heir.agents[id] == nil {
				m.agent(heir, id)
				m.dirty[earlier] = true
			}
		}
	}
}

func (s *sessionState) mainFile() *sessionfs.File {
	for _, source := range s.main {
		if source.file.Kind == sessionfs.MainFile {
			return source.file
		}
	}
	return nil
}
