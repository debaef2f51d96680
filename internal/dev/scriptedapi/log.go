package scriptedapi

import (
	"slices"
	"time"
)

// Call is one logged request and what became of it.
type Call struct {
	Request
	Start  time.Time
	End    time.Time // zero while in flight
	Status int
	Usage  Usage // what was served; zero for an error or a cut stream
	Cut    bool  // the stream ended before the response was whole
}

// Log is a list of calls in the order that they began.
type Log []Call

// Where keeps the calls that match.
func (l Log) Where(keep func(Call) bool) Log {
	return slices.DeleteFunc(slices.Clone(l), func(c Call) bool { return !keep(c) })
}

// Since keeps the calls that began at or after t.
func (l Log) Since(t time.Time) Log {
	return l.Where(func(c Call) bool { return !c.Start.Before(t) })
}

// Agent keeps one agent's calls, or with an empty id those of main threads.
func (l Log) Agent(id string) Log {
	return l.Where(func(c Call) bool { return c.AgentID == id })
}

// Session keeps the calls of one session and its agents.
func (l Log) Session(id string) Log {
	return l.Where(func(c Call) bool { return c.SessionID == id })
}

// InFlight keeps the calls that have not ended.
func (l Log) InFlight() Log {
	return l.Where(func(c Call) bool { return c.End.IsZero() })
}

// Agents keeps the first call of each agent.
func (l Log) Agents() Log {
	seen := map[string]bool{"": true}
	return l.Where(func(c Call) bool {
		first := !seen[c.AgentID]
		seen[c.AgentID] = true
		return first
	})
}

// Usage adds up the tokens served.
func (l Log) Usage() Usage {
	var sum Usage
	for _, c := range l {
		sum.Input += c.Usage.Input
		sum.Output += c.Usage.Output
		sum.CacheRead += c.Usage.CacheRead
		sum.CacheWrite += c.Usage.CacheWrite
	}
	return sum
}

// Bytes adds up the sizes of the request bodies.
func (l Log) Bytes() int {
	sum := 0
	for _, c := range l {
		sum += len(c.Body)
	}
	return sum
}

// Span is the time from the first call's start to the last end. A call in flight counts as ending now.
func (l Log) Span() (start, end time.Time) {
	for i, c := range l {
		if i == 0 {
			start = c.Start
		}
		if c.End.IsZero() {
			c.End = time.Now()
		}
		if c.End.After(end) {
			end = c.End
		}
	}
	return start, end
}

// Peak is the largest number of calls in flight at once.
func (l Log) Peak() int { return peak(slices.Collect(slices.Chunk(l, 1))) }

// PeakBy is the largest number of groups, such as sessions, whose spans overlap.
func (l Log) PeakBy(key func(Call) string) int {
	index := map[string]int{}
	var groups []Log
	for _, c := range l {
		i, known := index[key(c)]
		if !known {
			i = len(groups)
			index[key(c)] = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	return peak(groups)
}

// peak takes groups in the order that they began.
func peak(groups []Log) int {
	var open []time.Time
	most := 0
	for _, group := range groups {
		start, end := group.Span()
		open = append(slices.DeleteFunc(open, func(t time.Time) bool { return !t.After(start) }), end)
		most = max(most, len(open))
	}
	return most
}
