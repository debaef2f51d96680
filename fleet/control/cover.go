package control

import (
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/sessionfs"
)

// listing is the names of the marks at one moment, seen from one session. It opens only the
// files that concern that session, and takes a damaged one for no mark.
type listing struct {
	store   Store
	caller  Caller
	anchor  string // of the caller's process
	entries []listed
}

type listed struct {
	kind                 fleet.MarkKind
	name, target, anchor string
}

// Caller is the session on whose behalf a decision is made.
type Caller struct {
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	PID        int    `json:"-"` // of its process; 0 if unknown
}

func (s Store) list(caller Caller) listing {
	all := names(s.path(marksDir))
	l := listing{store: s, caller: caller, anchor: processAnchor(caller.PID), entries: make([]listed, 0, len(all))}
	for _, name := range all {
		kind, rest, _ := strings.Cut(name, ",")
		target, anchor, _ := strings.Cut(rest, ",")
		l.entries = append(l.entries, listed{fleet.MarkKind(kind), name, target, anchor})
	}
	return l
}

func (l listing) open(entry listed) (Mark, bool) {
	mark, err := readRecord[Mark](l.store.path(marksDir, entry.name))
	return mark, err == nil && mark.inForce()
}

// ours tells the caller's process from an earlier one that had its pid.
func (l listing) ours(mark Mark) bool {
	return mark.Host.Session == l.caller.SessionID || mark.Host.Process.PID == l.caller.PID && mark.Host.alive()
}

// onSession returns the marks of a kind on the session.
func (l listing) onSession(kind fleet.MarkKind) []Mark {
	var marks []Mark
	session := fileName(l.caller.SessionID)
	for _, entry := range l.entries {
		if entry.kind == kind && (entry.target == session || entry.anchor == l.anchor) {
			if mark, ok := l.open(entry); ok && l.ours(mark) {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}

// lineage returns an agent, its ancestors and its workflow run: all whose marks cover it. It is
// empty for the main thread.
func (l listing) lineage(agentID string) []string {
	if agentID == "" {
		return nil
	}
	if len(l.entries) == 0 {
		return []string{agentID}
	}
	lineage := sessionfs.ReadLineage(l.caller.Transcript, agentID, l.marked)
	if lineage.Run != "" {
		return append(lineage.Agents, lineage.Run)
	}
	return lineage.Agents
}

func (l listing) marked(id string) bool {
	target := fileName(id)
	return slices.ContainsFunc(l.entries, func(entry listed) bool { return entry.target == target })
}

// covering returns the nearest mark of a kind on a lineage or on the session.
func (l listing) covering(kind fleet.MarkKind, lineage []string) (Mark, bool) {
	for _, id := range lineage {
		target := fileName(id)
		for _, entry := range l.entries {
			if entry.kind == kind && entry.target == target {
				if mark, ok := l.open(entry); ok {
					return mark, true
				}
			}
		}
	}
	if kind != fleet.MarkKill { // a kill is never on a session
		if marks := l.onSession(kind); len(marks) > 0 {
			return marks[0], true
		}
	}
	return Mark{}, false
}

// stopped says whether the thread with this lineage must stop, and why.
func (l listing) stopped(lineage []string) (reason string, stopped bool) {
	if len(lineage) == 0 {
		mark, halted := l.covering(fleet.MarkHalt, nil)
		return mark.Reason(), halted
	}
	if mark, killed := l.covering(fleet.MarkKill, lineage); killed {
		return mark.Reason(), true
	}
	for _, mark := range l.onSession(fleet.MarkFreeze) {
		if order, ok := mark.KillsAll(); ok {
			return order.Reason, true
		}
	}
	return "", false
}
