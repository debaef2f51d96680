package model

import (
	"reflect"
	"slices"
	"time"

	"fleettop/fleet"
)

// evidenceIndex is Evidence arranged for asking about one id.
type evidenceIndex struct {
	fleet.Evidence
	marks     map[markKey]time.Time
	onProcess map[processMark]time.Time
	held      map[string]bool
	before    fleet.ClearChain
	cleared   map[string]bool // the sessions that were left by a /clear
}

type markKey struct {
	kind   fleet.MarkKind
	target string
}

type processMark struct {
	kind  fleet.MarkKind
	pid   int
	start string
}

// SetEvidence tells the model what fleettop's own state holds.
func (m *Model) SetEvidence(evidence fleet.Evidence) {
	if reflect.DeepEqual(evidence, m.evidence.Evidence) {
		return
	}
	before := m.evidence
	index := evidenceIndex{Evidence: evidence, marks: map[markKey]time.Time{}, onProcess: map[processMark]time.Time{}, held: map[string]bool{}}
	for _, mark := range evidence.Marks {
		index.marks[markKey{mark.Kind, mark.Target}] = mark.At
		if mark.Process != (fleet.ProcessID{}) {
			index.onProcess[processMark{mark.Kind, mark.Process.PID, mark.Process.Start}] = mark.At
		}
	}
	for _, id := range evidence.Held {
		index.held[id] = true
	}
	index.before, index.cleared = fleet.ClearChain{}, map[string]bool{}
	for _, clear := range evidence.Clears {
		index.before[clear.To], index.cleared[clear.From] = clear.From, true
		if before.before[clear.To] == "" {
			m.touchSession(clear.From)
			m.touchSession(clear.To)
		}
	}
	m.evidence = index

	m.Touch((*fleet.Session).Live)
	// An ended session shows only kills, so it need not be built again for the other evidence.
	changed := map[string]bool{}
	for _, mark := range slices.Concat(before.Marks, evidence.Marks) {
		if key := (markKey{fleet.MarkKill, mark.Target}); !before.marks[key].Equal(index.marks[key]) {
			changed[mark.Target] = true
		}
	}
	if len(changed) > 0 {
		m.Touch(func(s *fleet.Session) bool {
			return slices.ContainsFunc(s.Agents, func(a *fleet.Agent) bool { return changed[a.ID] || changed[a.RunID] })
		})
	}
}

// markedAt returns when a target got a mark, in Unix milliseconds, or 0 if it has none.
func (e *evidenceIndex) markedAt(kind fleet.MarkKind, target string) int64 {
	if at, marked := e.marks[markKey{kind, target}]; marked {
		return max(at.UnixMilli(), 1)
	}
	return 0
}

// sessionMarkedAt is markedAt for a session, whose mark is on its id or on the process that now runs it.
func (e *evidenceIndex) sessionMarkedAt(kind fleet.MarkKind, session *fleet.Session) int64 {
	if session.Process != nil {
		if at, marked := e.onProcess[processMark{kind, session.Process.PID, session.Process.Start}]; marked {
			return max(at.UnixMilli(), 1)
		}
	}
	return e.markedAt(kind, session.ID)
}

// plugin returns the report of the plugin in a session's process.
func (e *evidenceIndex) plugin(session *fleet.Session) *fleet.PluginReport {
	at := slices.IndexFunc(e.Plugins, func(report fleet.PluginReport) bool {
		if session.Process != nil {
			return report.PID == session.Process.PID
		}
		return report.SessionID == session.ID
	})
	if at < 0 {
		return nil
	}
	return &e.Plugins[at]
}
