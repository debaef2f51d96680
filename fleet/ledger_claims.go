package fleet

import (
	"cmp"
	"slices"

	"fleettop/sessionfs"
)

// claim is one place where a response was written.
type claim struct {
	source *source
	index  int
}

func (c claim) response() *sessionfs.Response { return &c.source.thread.Responses[c.index] }

func (c claim) signsOfCopy() sessionfs.ResponseFlags {
	if c.index >= len(c.source.thread.Responses) {
		return 0
	}
	return c.response().Flags & (sessionfs.Foreign | sessionfs.Copied)
}

// contest is the claims to a response that is in several places.
type contest struct {
	claims []claim
	winner int // the index of the claim that it counts toward, plus one; 0 until someone asks
}

// enter claims a source's responses from an index on.
func (l *ledger) enter(s *source, from int) {
	for i := from; i < len(s.thread.Responses); i++ {
		key := s.thread.Responses[i].Key
		if key == 0 {
			continue
		}
		if first, taken := l.claims[key]; taken {
			delete(l.claims, key)
			l.rivals[key] = contest{claims: []claim{first}, winner: 1}
			first.source.contested++
		}
		if rivals, contested := l.rivals[key]; contested {
			l.reopen(key)
			l.rivals[key] = contest{claims: append(rivals.claims, claim{s, i})}
			s.contested++
		} else {
			l.claims[key] = claim{s, i}
		}
	}
}

// withdraw gives up all of a source's claims.
func (l *ledger) withdraw(s *source) {
	for i := range s.thread.Responses {
		key := s.thread.Responses[i].Key
		rivals, contested := l.rivals[key]
		if !contested {
			if l.claims[key].source == s {
				delete(l.claims, key)
			}
			continue
		}
		l.reopen(key)
		left := slices.DeleteFunc(rivals.claims, func(c claim) bool { return c.source == s })
		if len(left) > 1 {
			l.rivals[key] = contest{claims: left}
			continue
		}
		delete(l.rivals, key)
		if len(left) == 1 {
			l.claims[key] = left[0]
			left[0].source.contested--
		}
	}
}

// advance moves a source on to a later digest of the same file.
func (l *ledger) advance(s *source, file *sessionfs.File, thread *sessionfs.Thread) {
	before, sameRank := s.thread.Responses, s.file.Transcript.Born == file.Transcript.Born && s.file.SessionID == file.SessionID
	s.file, s.thread = file, thread
	// A revised response is always in a new array, so the same array means none was revised.
	unrevised := len(before) == 0 || &before[0] == &thread.Responses[0] || slices.Equal(before, thread.Responses[:len(before)])
	if !unrevised || !sameRank {
		s.account = account{}
		for i := 0; i < len(before) && s.contested > 0; i++ {
			l.reopen(before[i].Key)
		}
	}
	l.enter(s, len(before))
}

// reopen clears the accounts that rest on how a contest was decided.
func (l *ledger) reopen(key uint64) {
	rivals := l.rivals[key]
	if rivals.winner == 0 {
		return
	}
	l.rivals[key] = contest{claims: rivals.claims}
	for _, c := range rivals.claims {
		if c.source.counted > c.index {
			c.source.account = account{}
			l.recount(c.source)
		}
	}
}

// owner returns the claim that a response counts toward, if it has several. It is decided once,
// however many forks ask.
func (l *ledger) owner(key uint64) (owner claim, contested bool) {
	rivals, contested := l.rivals[key]
	if !contested {
		return claim{}, false
	}
	if rivals.winner == 0 {
		rivals.winner = slices.Index(rivals.claims, original(rivals.claims)) + 1
		l.rivals[key] = rivals
	}
	return rivals.claims[rivals.winner-1], true
}

// original returns the claim of the file that was begun first, and within a session that of the main thread.
func original(rivals []claim) claim {
	first := slices.MinFunc(rivals, compareClaims)
	owner, found := first, first.source.agentID == ""
	for _, c := range rivals {
		isItsThread := c.source.agentID == "" && c.source.file.SessionID == first.source.file.SessionID
		if isItsThread && (!found || compareClaims(c, owner) < 0) {
			owner, found = c, true
		}
	}
	return owner
}

func compareClaims(a, b claim) int {
	x, y := a.source.file, b.source.file
	return cmp.Or(
		cmp.Compare(uint64(x.Transcript.Born-1), uint64(y.Transcript.Born-1)), // no time sorts last
		cmp.Compare(a.signsOfCopy(), b.signsOfCopy()),                         // an interactive fork begins with what it copied, and so ties
		cmp.Compare(x.Path, y.Path), cmp.Compare(a.source.agentID, b.source.agentID), cmp.Compare(a.index, b.index),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// owns reports whether the response with a key counts toward a source.
func (l *ledger) owns(s *source, key uint64) bool {
	if s.contested == 0 {
		return true
	}
	owner, contested := l.owner(key)
	return !contested || owner.source == s
}

// isUnshared reports whether the response with a key is in one place alone.
func (l *ledger) isUnshared(key uint64) bool {
	_, contested := l.rivals[key]
	return !contested
}

// fullest returns the fullest count of a response, and whether it counts at this claim.
func (l *ledger) fullest(c claim) (claim, bool) {
	if c.source.contested == 0 {
		return c, true
	}
	key := c.response().Key
	owner, contested := l.owner(key)
	if !contested {
		return c, true
	}
	if owner != c {
		if session := owner.source.file.SessionID; session != c.source.file.SessionID {
			c.source.copiedOf = session
		}
		return c, false
	}
	for _, rival := range l.rivals[key].claims {
		if rival.response().Outranks(c.response()) {
			c = rival
		}
	}
	return c, true
}
