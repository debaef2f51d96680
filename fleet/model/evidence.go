package model

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"fleettop/fleet"
)

// evidenceIndex is Evidence arranged for asking about one id.
type evidenceIndex struct {
	fleet.Evidence
	marks   map[string][]fleet.Mark // by each of their keys
	kills   map[string]time.Time    // by target
	held    map[string]bool
	stopped map[string]int64 // when, by agent
	before  fleet.ClearChain
	cleared map[string]bool // the sessions that were left by a /clear
}

func indexEvidence(evidence fleet.Evidence) evidenceIndex {
	index := evidenceIndex{
		Evidence: evidence,
		marks:    map[string][]fleet.Mark{},
		kills:    map[string]time.Time{},
		held:     map[string]bool{},
		stopped:  map[string]int64{},
		before:   fleet.ClearChain{},
		cleared:  map[string]bool{},
	}
	for _, mark := range evidence.Marks {
		for _, key := range mark.Keys() {
			index.marks[key] = append(index.marks[key], mark)
		}
		if mark.Kind == fleet.MarkKill {
			index.kills[mark.Target] = mark.At
		}
	}
	for _, id := range evidence.Held {
		index.held[id] = true
	}
	for _, stop := range evidence.Stopped {
		index.stopped[stop.AgentID] = stop.At.UnixMilli()
	}
	for _, clear := range evidence.Clears {
		index.before[clear.To] = clear.From
		index.cleared[clear.From] = true
	}
	return index
}

// SetEvidence tells the model what fleettop's own state holds.
func (m *Model) SetEvidence(evidence fleet.Evidence) {
	if reflect.DeepEqual(evidence, m.evidence.Evidence) {
		return
	}
	old := m.evidence
	m.evidence = indexEvidence(evidence)
	for _, clear := range evidence.Clears {
		if old.before[clear.To] == "" {
			m.touchSession(clear.From)
			m.touchSession(clear.To)
		}
	}
	m.Touch((*fleet.Session).Live)

	// An ended session shows only kills, so it need not be built again for the other evidence.
	changed := map[string]bool{}
	for _, mark := range slices.Concat(old.Marks, evidence.Marks) {
		if !old.kills[mark.Target].Equal(m.evidence.kills[mark.Target]) {
			changed[mark.Target] = true
		}
	}
	if len(changed) > 0 {
		isChanged := func(a *fleet.Agent) bool { return changed[a.ID] || changed[a.RunID] }
		m.Touch(func(s *fleet.Session) bool { return slices.ContainsFunc(s.Agents, isChanged) })
	}
}

// marked sums up the marks that cover a node. Its times are in Unix milliseconds, and 0 for no such mark.
type marked struct {
	killedAt, haltedAt int64 // the earliest
	paused, frozen     bool
	wrapUpBy           time.Time
	wrappedUp          bool // also once its deadline has passed
}

func (e *evidenceIndex) over(node fleet.Node) (sum marked) {
	if len(e.marks) == 0 {
		return sum
	}
	for _, key := range node.Position().Keys() {
		for _, mark := range e.marks[key] {
			at := max(mark.At.UnixMilli(), 1)
			switch mark.Kind {
			case fleet.MarkKill:
				sum.killedAt = min(cmp.Or(sum.killedAt, at), at)
				sum.wrappedUp = sum.wrappedUp || !mark.Until.IsZero()
			case fleet.MarkHalt:
				sum.haltedAt = min(cmp.Or(sum.haltedAt, at), at)
			case fleet.MarkPause:
				sum.paused = true
			case fleet.MarkWrapUp:
				sum.wrapUpBy = cmp.Or(sum.wrapUpBy, mark.Until)
				sum.wrappedUp = true
			case fleet.MarkFreeze:
				sum.frozen = true
			}
		}
	}
	return sum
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
