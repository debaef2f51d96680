package count

import (
	"fleettop/fleet"
	"fleettop/sessionfs/digest"
)

// Spending is what one session has spent, before prices. It never changes.
type Spending struct {
	ID, Root, Folder string
	Title            string
	Started          int64
	Fork             bool // it begins with copies, and its first Total with what another session spent
	Parts            []Part
	Shared           []string       // the agents that another session has too, and that count toward only one
	Mixed            bool           // it has had such agents, so no further total can be held against its responses
	Totals           []digest.Total // those that its own responses can be held against
	Unwritten        []Unwritten    // oldest first
	Metering         bool           // a meter is still open, so Unwritten can shrink
}

// Part is the responses that count toward one thread, from one file.
type Part struct {
	AgentID, AgentType string
	Description        string
	Born               int64 // of the file
	Models             []string
	Responses          []digest.Response
}

// Unwritten is spend that a meter saw, and no transcript holds.
type Unwritten struct {
	AgentID, Model string
	At             int64
	USD            float64
	Unpriced       bool
}

// Charge is the spend as a charge.
func (u *Unwritten) Charge() fleet.Charge {
	return fleet.Charge{AtMilli: u.At, SafeUSD: u.USD, Model: &u.Model, Unpriced: u.Unpriced, Unwritten: true}
}

// Counted returns the responses that count toward a source, each with its fullest count, and the
// time of the last one that counts elsewhere.
func (l *Ledger) Counted(s *Source) (responses []digest.Response, lastCopyAt int64) {
	if s.duplicated == 0 {
		return s.Thread.Responses, 0
	}
	for i, own := range s.Thread.Responses {
		best, counts := l.fullest(occurrence{s, i})
		if !counts {
			if owner, _ := l.owner(own.Key); owner.source.File.SessionID != s.File.SessionID {
				lastCopyAt = max(lastCopyAt, own.At)
			}
			continue
		}
		response := *best.response()
		response.At = own.At
		response.Model = own.Model
		responses = append(responses, response)
	}
	return responses, lastCopyAt
}

// Increments turns the gaps between a running total and the lines written so far into what each
// reading adds. A gap that closed later was only a late line.
func Increments(gaps []float64) []float64 {
	for i := len(gaps) - 2; i >= 0; i-- {
		gaps[i] = min(gaps[i], gaps[i+1])
	}
	var counted float64
	for i, gap := range gaps {
		gaps[i] = 0
		if gap-counted > fleet.RoundingUSD {
			gaps[i] = gap - counted
			counted = gap
		}
	}
	return gaps
}
