package count

import (
	"cmp"
	"slices"

	"fleettop/sessionfs/digest"
)

// Claim is one place where a response was written.
type Claim struct {
	Source *Source
	index  int
}

func (c Claim) response() *digest.Response { return &c.Source.Thread.Responses[c.index] }

func (c Claim) signsOfCopy() digest.ResponseFlags {
	if c.index >= len(c.Source.Thread.Responses) {
		return 0
	}
	return c.response().Flags & (digest.Foreign | digest.Copied)
}

// contest is the claims to a response that is in several places.
type contest struct {
	claims []Claim
	winner int // the index of the claim that it counts toward, plus one; 0 until someone asks
}

// Enter claims a source's responses from an index on.
func (l *Ledger) Enter(s *Source, from int) {
	for i := from; i < len(s.Thread.Responses); i++ {
		key := s.Thread.Responses[i].Key
		if key == 0 {
			continue
		}
		if first, taken := l.claims[key]; taken {
			delete(l.claims, key)
			l.rivals[key] = contest{claims: []Claim{first}, winner: 1}
			first.Source.contested++
		}
		if rivals, contested := l.rivals[key]; contested {
			l.reopen(key)
			l.rivals[key] = contest{claims: append(rivals.claims, Claim{s, i})}
			s.contested++
		} else {
			l.claims[key] = Claim{s, i}
		}
	}
}

// Withdraw gives up all of a source's claims.
func (l *Ledger) Withdraw(s *Source) {
	for i := range s.Thread.Responses {
		key := s.Thread.Responses[i].Key
		rivals, contested := l.rivals[key]
		if !contested {
			if l.claims[key].Source == s {
				delete(l.claims, key)
			}
			continue
		}
		l.reopen(key)
		left := slices.DeleteFunc(rivals.claims, func(c Claim) bool { return c.Source == s })
		if len(left) > 1 {
			l.rivals[key] = contest{claims: left}
			continue
		}
		delete(l.rivals, key)
		if len(left) == 1 {
			l.claims[key] = left[0]
			left[0].Source.contested--
		}
	}
}

// Advance moves a source on to a later digest of the same file.
func (l *Ledger) Advance(s *Source, file *digest.File, thread *digest.Thread) {
	before, sameRank := s.Thread.Responses, s.File.Transcript.Born == file.Transcript.Born && s.File.SessionID == file.SessionID
	s.File, s.Thread = file, thread
	// A revised response is always in a new array, so the same array means none was revised.
	unrevised := len(before) == 0 || &before[0] == &thread.Responses[0] || slices.Equal(before, thread.Responses[:len(before)])
	if !unrevised || !sameRank {
		s.Account = Account{}
		for i := 0; i < len(before) && s.contested > 0; i++ {
			l.reopen(before[i].Key)
		}
	}
	l.Enter(s, len(before))
}

// reopen clears the accounts that rest on how a contest was decided.
func (l *Ledger) reopen(key uint64) {
	rivals := l.rivals[key]
	if rivals.winner == 0 {
		return
	}
	l.rivals[key] = contest{claims: rivals.claims}
	for _, c := range rivals.claims {
		if c.Source.counted > c.index {
			c.Source.Account = Account{}
			l.recount(c.Source)
		}
	}
}

// owner returns the claim that a response counts toward, if it has several. It is decided once,
// however many forks ask.
func (l *Ledger) owner(key uint64) (owner Claim, contested bool) {
	rivals, contested := l.rivals[key]
	if !contested {
		return Claim{}, false
	}
	if rivals.winner == 0 {
		rivals.winner = slices.Index(rivals.claims, original(rivals.claims)) + 1
		l.rivals[key] = rivals
	}
	return rivals.claims[rivals.winner-1], true
}

// original returns the claim of the file that was begun first, and within a session that of the main thread.
func original(rivals []Claim) Claim {
	first := slices.MinFunc(rivals, CompareClaims)
	owner, found := first, first.Source.AgentID == ""
	for _, c := range rivals {
		isItsThread := c.Source.AgentID == "" && c.Source.File.SessionID == first.Source.File.SessionID
		if isItsThread && (!found || CompareClaims(c, owner) < 0) {
			owner, found = c, true
		}
	}
	return owner
}

func CompareClaims(a, b Claim) int {
	x, y := a.Source.File, b.Source.File
	return cmp.Or(
		cmp.Compare(uint64(x.Transcript.Born-1), uint64(y.Transcript.Born-1)), // no time sorts last
		cmp.Compare(a.signsOfCopy(), b.signsOfCopy()),                         // an interactive fork begins with what it copied, and so ties
		cmp.Compare(x.Path, y.Path), cmp.Compare(a.Source.AgentID, b.Source.AgentID), cmp.Compare(a.index, b.index),
	)
}

// Owns reports whether the response with a key counts toward a source.
func (l *Ledger) Owns(s *Source, key uint64) bool {
	if s.contested == 0 {
		return true
	}
	owner, contested := l.owner(key)
	return !contested || owner.Source == s
}

// IsUnshared reports whether the response with a key is in one place alone.
func (l *Ledger) IsUnshared(key uint64) bool {
	_, contested := l.rivals[key]
	return !contested
}

// fullest returns the fullest count of a response, and whether it counts at this claim.
func (l *Ledger) fullest(c Claim) (Claim, bool) {
	if c.Source.contested == 0 {
		return c, true
	}
	key := c.response().Key
	owner, contested := l.owner(key)
	if !contested {
		return c, true
	}
	if owner != c {
		if session := owner.Source.File.SessionID; session != c.Source.File.SessionID {
			c.Source.CopiedOf = session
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
