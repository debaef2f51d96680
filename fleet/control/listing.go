package control

import (
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/limit"
	"fleettop/internal/record"
)

// Listing is the names of the marks at one moment, seen from one session. It opens only the
// files that concern that session, and takes a damaged one for no mark.
type Listing struct {
	store   Store
	session string
	pid     int    // of its process; 0 if unknown
	anchor  string // of that process
	entries []listed
}

type listed struct {
	kind                 fleet.MarkKind
	name, target, anchor string
}

// List returns the marks as a session sees them.
func (s Store) List(sessionID string, pid int) Listing {
	all := record.Names(s.Path(MarksDir))
	l := Listing{
		store: s, session: sessionID, pid: pid, anchor: fleet.ProcessKey(pid), entries: make([]listed, 0, len(all)),
	}
	for _, name := range all {
		kind, rest, _ := strings.Cut(name, ",")
		target, anchor, _ := strings.Cut(rest, ",")
		l.entries = append(l.entries, listed{fleet.MarkKind(kind), name, target, anchor})
	}
	return l
}

// Empty reports whether there is no mark at all.
func (l Listing) Empty() bool { return len(l.entries) == 0 }

// Marked reports whether there is a mark on an id.
func (l Listing) Marked(id string) bool {
	target := record.FileName(id)
	return slices.ContainsFunc(l.entries, func(entry listed) bool { return entry.target == target })
}

func (l Listing) open(entry listed) (Mark, bool) {
	mark, err := record.Read[Mark](l.store.Path(MarksDir, entry.name))
	return mark, err == nil && mark.inForce()
}

// ours tells the session's process from an earlier one that had its pid.
func (l Listing) ours(mark Mark) bool {
	return mark.Owner.Session == l.session || mark.Owner.Process.PID == l.pid && Running(mark.Owner)
}

// Over returns the marks that cover a lineage of the session, nearest first. With none, those are the session's own.
func (l Listing) Over(lineage []string) []Mark {
	position := fleet.Position{Session: l.session, PID: l.pid, Lineage: lineage}
	var marks []Mark
	for _, key := range position.Keys() {
		name := record.FileName(key)
		for _, entry := range l.entries {
			// A kill's anchor is whom to tell of it, and not what it is on.
			if entry.target != name && (entry.kind == fleet.MarkKill || entry.anchor != key) {
				continue
			}
			mark, ok := l.open(entry)
			if ok && mark.Plain().Covers(position) && !slices.ContainsFunc(marks, mark.Same) {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}

// Orders returns the orders of those marks, each one's latest first.
func (l Listing) Orders(lineage []string) []limit.Order {
	var orders []limit.Order
	for _, mark := range l.Over(lineage) {
		for _, order := range slices.Backward(mark.Orders) {
			orders = append(orders, limit.Order{
				Kind: mark.KindNow(), KillsAll: order.KillsAll, ByLimit: !order.ByPerson(), Reason: order.Reason,
			})
		}
	}
	return orders
}

// Kill is a kill directly under a thread, of which that thread is to be told.
type Kill struct {
	Mark
	Told bool
}

// KillsUnder returns the kills of an agent's children or, with no id, of the main thread's. Unless
// all is set, it leaves out those of which the thread has been told.
func (l Listing) KillsUnder(agentID string, all bool) []Kill {
	anchors := []string{record.FileName(agentID)}
	if agentID == "" {
		anchors = []string{record.FileName(l.session), l.anchor}
	}
	var kills []Kill
	for _, entry := range l.entries {
		if entry.kind != fleet.MarkKill || !slices.Contains(anchors, entry.anchor) {
			continue
		}
		told := l.store.Has(toldDir + "/" + entry.name)
		if told && !all {
			continue
		}
		if mark, ok := l.open(entry); ok && len(mark.Stop) > 0 && (agentID != "" || l.ours(mark)) {
			kills = append(kills, Kill{mark, told})
		}
	}
	return kills
}

// WrapUpsUnder returns the wrap-ups of a thread's children, of whose findings fleettop has not told it.
func (l Listing) WrapUpsUnder(agentID string) (marks []Mark) {
	for _, entry := range l.entries {
		if entry.kind != fleet.MarkWrapUp || l.store.Has(toldDir+"/"+entry.name) {
			continue
		}
		if mark, ok := l.open(entry); ok && len(mark.Stop) > 0 && mark.Parent == agentID && l.ours(mark) {
			marks = append(marks, mark)
		}
	}
	return marks
}

// FirstToTell reports whether a mark's parent is yet to be told of it, and notes that the caller does.
func (s Store) FirstToTell(mark Mark) (first bool) {
	s.Fault("note that a parent was told", s.Locked(func() error {
		first = !s.Has(toldDir + "/" + mark.name())
		return s.createEmpty(toldDir, mark.name())
	}))
	return first
}

// NoteTold records that a kill's parent has been told of it.
func (s Store) NoteTold(kill Kill) error { return s.createEmpty(toldDir, kill.name()) }

// FirstToEnd reports whether nobody has told a process to end in the last moments, and notes that the caller does.
func (s Store) FirstToEnd(process fleet.ProcessID) bool {
	name := processName(process)
	if age(s.Path(endedDir, name)) < 5*time.Second {
		return false
	}
	_ = s.createEmpty(endedDir, name) // at worst it is told twice
	return true
}
