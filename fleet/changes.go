package fleet

import "slices"

// Revision counts the snapshots of a Source, from 1.
type Revision uint64

// Changes is how a snapshot differs from an earlier one.
type Changes struct {
	Snapshot          // its Sessions and Sweeps are only those that are new or changed
	Order    *Listing // nil if nothing has come, gone or moved
}

// Listing names all of a snapshot's sessions and sweeps, in order.
type Listing struct{ Sessions, Sweeps []Ref }

// part is what a snapshot is made of, and what changes as a whole.
type part interface {
	*Session | *Sweep
	Ref() Ref
	revision() *Revision
}

// Ref names the session.
func (s *Session) Ref() Ref { return Ref{Origin: s.Origin, ID: s.ID} }

// Ref names the sweep.
func (s *Sweep) Ref() Ref { return Ref{Origin: s.Origin, ID: s.ID} }

func (s *Session) revision() *Revision { return &s.Revision }
func (s *Sweep) revision() *Revision   { return &s.Revision }

// Follow makes a snapshot that nobody has seen yet the one after last. Its sessions and sweeps that
// have no revision get its own.
func (s *Snapshot) Follow(last *Snapshot) {
	s.Revision = last.Revision + 1
	stamp(s.Sessions, s.Revision)
	stamp(s.Sweeps, s.Revision)
	s.Reordered = s.Revision
	if sameOrder(s.Sessions, last.Sessions) && sameOrder(s.Sweeps, last.Sweeps) {
		s.Reordered = last.Reordered
	}
}

func stamp[P part](parts []P, revision Revision) {
	for _, each := range parts {
		if *each.revision() == 0 {
			*each.revision() = revision
		}
	}
}

func sameOrder[P part](a, b []P) bool {
	return slices.EqualFunc(a, b, func(x, y P) bool { return x.Ref() == y.Ref() })
}

// Since returns what has changed after a revision. One that it never had, as from before a restart, gets everything.
func (s *Snapshot) Since(revision Revision) Changes {
	if revision > s.Revision {
		revision = 0
	}
	changes := Changes{Snapshot: *s}
	changes.Sessions = changedSince(s.Sessions, revision)
	changes.Sweeps = changedSince(s.Sweeps, revision)
	if revision == 0 || s.Reordered > revision {
		changes.Order = &Listing{refsOf(s.Sessions), refsOf(s.Sweeps)}
	}
	return changes
}

func changedSince[P part](parts []P, revision Revision) (changed []P) {
	for _, each := range parts {
		if *each.revision() > revision {
			changed = append(changed, each)
		}
	}
	return changed
}

func refsOf[P part](parts []P) []Ref {
	refs := make([]Ref, len(parts))
	for i, each := range parts {
		refs[i] = each.Ref()
	}
	return refs
}

// With returns the snapshot that changes since this one's revision lead to.
func (s *Snapshot) With(changes Changes) *Snapshot {
	next := changes.Snapshot
	if order := changes.Order; order != nil {
		next.Sessions = arranged(slices.Concat(s.Sessions, changes.Sessions), order.Sessions)
		next.Sweeps = arranged(slices.Concat(s.Sweeps, changes.Sweeps), order.Sweeps)
	} else {
		next.Sessions = replaced(s.Sessions, changes.Sessions)
		next.Sweeps = replaced(s.Sweeps, changes.Sweeps)
	}
	return &next
}

// replaced puts changed parts, which are in the same order, in place of the old ones.
func replaced[P part](old, changed []P) []P {
	if len(changed) == 0 {
		return old
	}
	parts := slices.Clone(old)
	for i := 0; i < len(parts) && len(changed) > 0; i++ {
		if parts[i].Ref() == changed[0].Ref() {
			parts[i] = changed[0]
			changed = changed[1:]
		}
	}
	return parts
}

// arranged picks, for each ref, the last part that it names.
func arranged[P part](known []P, order []Ref) []P {
	byRef := make(map[Ref]P, len(known))
	for _, each := range known {
		byRef[each.Ref()] = each
	}
	parts := make([]P, 0, len(order))
	for _, ref := range order {
		if each, found := byRef[ref]; found {
			parts = append(parts, each)
		}
	}
	return parts
}
