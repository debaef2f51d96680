package count

import (
	"cmp"
	"slices"

	"fleettop/sessionfs/digest"
)

// occurrence is one place where a response was written.
type occurrence struct {
	source *Source
	index  int
}

func (o occurrence) response() *digest.Response { return &o.source.Thread.Responses[o.index] }

func (o occurrence) signsOfCopy() digest.ResponseFlags {
	if o.index >= len(o.source.Thread.Responses) {
		return 0
	}
	return o.response().Flags & (digest.Foreign | digest.Copied)
}

// duplicate is the places of a response that is in several.
type duplicate struct {
	places []occurrence
	owner  int // the index of the place that it counts toward, plus one; 0 until someone asks
}

// Enter adds a source's responses from an index on.
func (l *Ledger) Enter(s *Source, from int) {
	for i := from; i < len(s.Thread.Responses); i++ {
		key := s.Thread.Responses[i].Key
		if key == 0 {
			continue
		}
		if first, taken := l.single[key]; taken {
			delete(l.single, key)
			l.duplicates[key] = duplicate{places: []occurrence{first}, owner: 1}
			first.source.duplicated++
		}
		if copies, isDuplicate := l.duplicates[key]; isDuplicate {
			l.reopen(key)
			l.duplicates[key] = duplicate{places: append(copies.places, occurrence{s, i})}
			s.duplicated++
		} else {
			l.single[key] = occurrence{s, i}
		}
	}
}

// Withdraw takes out all of a source's responses.
func (l *Ledger) Withdraw(s *Source) {
	for i := range s.Thread.Responses {
		key := s.Thread.Responses[i].Key
		copies, isDuplicate := l.duplicates[key]
		if !isDuplicate {
			if l.single[key].source == s {
				delete(l.single, key)
			}
			continue
		}
		l.reopen(key)
		left := slices.DeleteFunc(copies.places, func(o occurrence) bool { return o.source == s })
		if len(left) > 1 {
			l.duplicates[key] = duplicate{places: left}
			continue
		}
		delete(l.duplicates, key)
		if len(left) == 1 {
			l.single[key] = left[0]
			left[0].source.duplicated--
		}
	}
}

// Advance moves a source on to a later digest of the same file.
func (l *Ledger) Advance(s *Source, file *digest.File, thread *digest.Thread) {
	before := s.Thread.Responses
	sameRank := s.File.Transcript.Born == file.Transcript.Born && s.File.SessionID == file.SessionID
	s.File = file
	s.Thread = thread
	// A revised response is always in a new array, so the same array means none was revised.
	unrevised := len(before) == 0 || &before[0] == &thread.Responses[0] ||
		slices.Equal(before, thread.Responses[:len(before)])
	if !unrevised || !sameRank {
		s.priced = priced{}
		for i := 0; i < len(before) && s.duplicated > 0; i++ {
			l.reopen(before[i].Key)
		}
	}
	l.Enter(s, len(before))
}

// reopen clears the prices that rest on which place a response counts toward.
func (l *Ledger) reopen(key uint64) {
	copies := l.duplicates[key]
	if copies.owner == 0 {
		return
	}
	l.duplicates[key] = duplicate{places: copies.places}
	for _, o := range copies.places {
		if o.source.counted > o.index {
			o.source.priced = priced{}
			l.recount(o.source)
		}
	}
}

// owner returns the place that a response counts toward, if it has several. It is decided once,
// however many forks ask.
func (l *Ledger) owner(key uint64) (owner occurrence, isDuplicate bool) {
	copies, isDuplicate := l.duplicates[key]
	if !isDuplicate {
		return occurrence{}, false
	}
	if copies.owner == 0 {
		copies.owner = slices.Index(copies.places, original(copies.places)) + 1
		l.duplicates[key] = copies
	}
	return copies.places[copies.owner-1], true
}

// original returns the place in the file that was begun first, and within a session that of the main thread.
func original(copies []occurrence) occurrence {
	first := slices.MinFunc(copies, compareOccurrences)
	owner := first
	found := first.source.AgentID == ""
	for _, o := range copies {
		isItsThread := o.source.AgentID == "" && o.source.File.SessionID == first.source.File.SessionID
		if isItsThread && (!found || compareOccurrences(o, owner) < 0) {
			owner = o
			found = true
		}
	}
	return owner
}

func compareOccurrences(a, b occurrence) int {
	x, y := a.source.File, b.source.File
	return cmp.Or(
		cmp.Compare(uint64(x.Transcript.Born-1), uint64(y.Transcript.Born-1)), // no time sorts last
		// an interactive fork begins with what it copied, and so ties
		cmp.Compare(a.signsOfCopy(), b.signsOfCopy()),
		cmp.Compare(x.Path, y.Path), cmp.Compare(a.source.AgentID, b.source.AgentID), cmp.Compare(a.index, b.index),
	)
}

// Owns reports whether the response with a key counts toward a source.
func (l *Ledger) Owns(s *Source, key uint64) bool {
	if s.duplicated == 0 {
		return true
	}
	owner, isDuplicate := l.owner(key)
	return !isDuplicate || owner.source == s
}

// IsUnshared reports whether the response with a key is in one place alone.
func (l *Ledger) IsUnshared(key uint64) bool {
	_, isDuplicate := l.duplicates[key]
	return !isDuplicate
}

// fullest returns the fullest count of a response, and whether it counts at this place.
func (l *Ledger) fullest(o occurrence) (occurrence, bool) {
	if o.source.duplicated == 0 {
		return o, true
	}
	key := o.response().Key
	owner, isDuplicate := l.owner(key)
	if !isDuplicate {
		return o, true
	}
	if owner != o {
		if session := owner.source.File.SessionID; session != o.source.File.SessionID {
			o.source.CopiedOf = session
		}
		return o, false
	}
	for _, other := range l.duplicates[key].places {
		if other.response().Outranks(o.response()) {
			o = other
		}
	}
	return o, true
}
