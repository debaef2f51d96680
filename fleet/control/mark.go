package control

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

// Running reports whether an owner's process is proved to be running.
func Running(owner fleet.Owner) bool { return proc.Check(owner.Process, owner.Started) == proc.Alive }

// Mark is a standing order as it is stored.
type Mark struct {
	Kind   fleet.MarkKind `json:"kind"`
	Target string         `json:"target"`
	Owner  fleet.Owner    `json:"host"`
	At     time.Time      `json:"at"`
	Orders []Order        `json:"orders"` // the mark goes with its last order

	Parent  string    `json:"parent,omitempty"` // of a killed agent; empty for the main thread
	Stop    []string  `json:"stop,omitempty"`   // the tasks that the plugin is to stop, parents first
	Renewed time.Time `json:"renewed"`          // when it was last placed
}

// Order is one party's reason for a mark.
type Order struct {
	Limit  string `json:"limit,omitempty"` // the key of the budget or rule that gave it; empty for a person
	Reason string `json:"reason"`          // what the agent is told, in whole sentences
	Until  int64  `json:"until,omitempty"` // the deadline of a wrap-up, in Unix milliseconds
	// KillsAll makes a session's freeze also kill its agents, which catches one that was being
	// spawned while the others were marked.
	KillsAll bool `json:"kills_all,omitempty"`
}

// ByPerson reports whether no limit gave the order.
func (o Order) ByPerson() bool { return o.Limit == "" }

// Deadline is when a wrap-up becomes a kill. Any other mark has none.
func (m Mark) Deadline() time.Time {
	if m.Kind != fleet.MarkWrapUp || len(m.Orders) == 0 {
		return time.Time{}
	}
	return time.UnixMilli(slices.MinFunc(m.Orders, func(a, b Order) int { return cmp.Compare(a.Until, b.Until) }).Until)
}

// KindNow is the mark's kind, unless it is a wrap-up past its deadline. No process need be running for that.
func (m Mark) KindNow() fleet.MarkKind {
	if m.Kind == fleet.MarkWrapUp && time.Now().After(m.Deadline()) {
		return fleet.MarkKill
	}
	return m.Kind
}

// Same reports whether two marks are stored as one.
func (m Mark) Same(other Mark) bool { return m.name() == other.name() }

// OnSession reports whether the mark's target is a session.
func (m Mark) OnSession() bool { return m.Target == m.Owner.Session }

// KillsAll returns the order by which the mark kills every agent of its session.
func (m Mark) KillsAll() (Order, bool) {
	if at := slices.IndexFunc(m.Orders, func(order Order) bool { return order.KillsAll }); at >= 0 {
		return m.Orders[at], true
	}
	return Order{}, false
}

// Reason is what an agent that meets the mark is told.
func (m Mark) Reason() string {
	if len(m.Orders) == 0 {
		return ""
	}
	return m.Orders[len(m.Orders)-1].Reason
}

// inForce is false for a pause or a halt whose process has ended, or a resumed session would not work, unexplained.
func (m Mark) inForce() bool {
	endsWithProcess := m.Kind == fleet.MarkPause || m.Kind == fleet.MarkHalt
	return len(m.Orders) > 0 && (!endsWithProcess || proc.Check(m.Owner.Process, m.Owner.Started) != proc.Gone)
}

// name is "kind,target,anchor", so that the hook finds what concerns it from a listing alone. The
// anchor of a kill is the thread to tell of it; that of a session's mark is the process that it follows.
func (m Mark) name() string {
	var anchor string
	switch {
	case m.Kind == fleet.MarkKill && m.Parent != "":
		anchor = record.FileName(m.Parent)
	case m.Kind != fleet.MarkKill && !m.OnSession():
	case m.Owner.Process.PID != 0:
		anchor = fleet.ProcessKey(m.Owner.Process.PID)
	default:
		anchor = record.FileName(m.Owner.Session)
	}
	return string(m.Kind) + "," + record.FileName(m.Target) + "," + anchor
}

// Plain returns the mark as a value.
func (m Mark) Plain() fleet.Mark {
	plain := fleet.Mark{Kind: m.KindNow(), Target: m.Target, At: m.At, Until: m.Deadline()}
	if plain.Kind != m.Kind {
		plain.At = plain.Until
	}
	if m.OnSession() && Running(m.Owner) {
		plain.PID = m.Owner.Process.PID
	}
	return plain
}

// Marks returns the marks in force.
func (s Store) Marks() []Mark {
	marks, _ := new(MarkReader).Read(s)
	return marks
}

// MarkReader reads the marks again and again, decoding only those that changed.
type MarkReader struct{ folder record.Folder[Mark] }

// Read returns the marks in force, and the paths of those that cannot be read.
func (r *MarkReader) Read(store Store) (marks []Mark, damaged []string) {
	marks, damaged = r.folder.Read(store.Path(MarksDir))
	return slices.DeleteFunc(marks, func(mark Mark) bool { return !mark.inForce() }), damaged
}

// limitHolds reports whether a limit has left a mark that only the guard will lift.
func (s Store) limitHolds() bool {
	return slices.ContainsFunc(s.Marks(), func(mark Mark) bool {
		return mark.Kind != fleet.MarkKill && slices.ContainsFunc(mark.Orders, func(order Order) bool {
			return order.Limit != ""
		})
	})
}

// Place stores marks, each with one order. A mark that is already there keeps its time and the
// orders of other parties. One that cannot be stored does not keep the rest from it.
func (s Store) Place(marks ...Mark) error {
	if len(marks) == 0 {
		return nil
	}
	defer s.WakeRelays()
	return s.Locked(func() error {
		fault := s.setFlag(ArmedFlag, true)
		now := time.Now()
		for _, mark := range marks {
			path := s.Path(MarksDir, mark.name())
			mark.At = now
			mark.Renewed = now
			if old, err := record.Read[Mark](path); err == nil && old.inForce() {
				order := mark.Orders[0]
				if at := slices.IndexFunc(old.Orders, func(o Order) bool { return o.Limit == order.Limit }); at >= 0 {
					order.KillsAll = order.KillsAll || old.Orders[at].KillsAll
					old.Orders = slices.Delete(old.Orders, at, at+1)
				}
				mark.At = old.At
				mark.Orders = append(old.Orders, order)
			}
			fault = cmp.Or(fault, s.writeMark(mark))
		}
		return fault
	})
}

func (s Store) writeMark(mark Mark) error {
	return s.writeFreeingSpace(func() error { return record.Write(s.Path(MarksDir, mark.name()), mark) })
}

// Revise lets revise replace the orders of each mark, and lifts the marks that are left with none.
func (s Store) Revise(revise func(mark Mark) []Order) error {
	defer s.WakeRelays()
	return s.Locked(func() error {
		var faults []error
		for _, name := range record.Names(s.Path(MarksDir)) {
			mark, err := record.Read[Mark](s.Path(MarksDir, name))
			if err != nil {
				continue
			}
			before := slices.Clone(mark.Orders)
			mark.Orders = revise(mark)
			if len(mark.Orders) == 0 {
				faults = append(faults, record.Remove(s.Path(MarksDir, name)), record.Remove(s.Path(toldDir, name)))
			} else if !slices.Equal(mark.Orders, before) {
				faults = append(faults, s.writeMark(mark))
			}
		}
		return errors.Join(append(faults, s.updateFlags())...)
	})
}

// Lift takes away the orders that match.
func (s Store) Lift(match func(mark Mark, order Order) bool) error {
	return s.Revise(func(mark Mark) []Order {
		return slices.DeleteFunc(slices.Clone(mark.Orders), func(order Order) bool { return match(mark, order) })
	})
}
