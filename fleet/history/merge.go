package history

import (
	"cmp"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/sessionfs/digest"
)

// span is the times of a session's first and last spend. With none, first is after last.
type span struct{ first, last int64 }

func (s span) isEmpty() bool { return s.first > s.last }

func (s *span) include(at int64) {
	s.first = min(s.first, at)
	s.last = max(s.last, at)
}

func spanOf(s *count.Spending) span {
	whole := span{first: math.MaxInt64}
	for i := range s.Parts {
		for j := range s.Parts[i].Responses {
			whole.include(s.Parts[i].Responses[j].At)
		}
	}
	for _, unwritten := range s.Unwritten {
		whole.include(unwritten.At)
	}
	for _, total := range s.Totals {
		whole.include(total.At)
	}
	return whole
}

// withKeys gives a key to each response whose id was too short to be one: it is the same in any
// file of the same thread.
func withKeys(s *count.Spending) *count.Spending {
	keyed := s
	for i, part := range s.Parts {
		if !slices.ContainsFunc(part.Responses, func(r digest.Response) bool { return r.Key == 0 }) {
			continue
		}
		if keyed == s {
			keyed = new(*s)
			keyed.Parts = slices.Clone(s.Parts)
		}
		thread := fleet.Spender{SessionID: s.ID, AgentID: part.AgentID}.Ref().String()
		responses := slices.Clone(part.Responses)
		alike := map[uint64]uint64{}
		for j := range responses {
			if r := &responses[j]; r.Key == 0 {
				traits := encoder(thread)
				traits.number(r.At)
				traits.number(int64(r.Input) + int64(r.CacheRead) + int64(r.CacheWrite))
				hash := xxhash.Sum64(traits)
				alike[hash]++
				r.Key = hash + alike[hash]
			}
		}
		keyed.Parts[i].Responses = responses
	}
	return keyed
}

// meterLag is how long after a response's last line a meter can date it, in milliseconds.
const meterLag = 1000

// merge returns a session as it is now, with all that an earlier account of it holds and it does not.
func merge(earlier, now *count.Spending) *count.Spending {
	if earlier == nil {
		return now
	}
	merged := *now
	merged.Folder = cmp.Or(now.Folder, earlier.Folder)
	merged.Title = cmp.Or(now.Title, earlier.Title)
	if earlier.Started != 0 && (now.Started == 0 || earlier.Started < now.Started) {
		merged.Started = earlier.Started
	}
	merged.Fork = now.Fork || earlier.Fork
	merged.Mixed = now.Mixed || earlier.Mixed
	if merged.Mixed || len(earlier.Totals) > len(now.Totals) {
		merged.Totals = earlier.Totals
	}
	lastLostAt := restoreResponses(&merged, earlier)

	// What a meter shows beyond the files is wrong where they have lost lines, and what was kept is final.
	settledUntil := lastLostAt + meterLag
	merged.Unwritten = nil
	if !earlier.Metering && len(earlier.Unwritten) > 0 {
		merged.Unwritten = slices.Clip(earlier.Unwritten)
		settledUntil = max(settledUntil, earlier.Unwritten[len(earlier.Unwritten)-1].At)
	}
	for _, unwritten := range now.Unwritten {
		if unwritten.At > settledUntil {
			merged.Unwritten = append(merged.Unwritten, unwritten)
		}
	}
	return &merged
}

// restoreResponses adds the responses that only earlier has, or has a fuller count of. It returns the time of
// the last that was missing.
func restoreResponses(merged, earlier *count.Spending) (lastLostAt int64) {
	if slices.EqualFunc(merged.Parts, earlier.Parts, continuesPart) {
		return 0
	}
	type place struct{ part, index int }
	type file struct {
		agentID string
		born    int64
	}
	places := map[uint64]place{}
	parts := map[file]int{}
	merged.Parts = slices.Clone(merged.Parts)
	for i := range merged.Parts {
		part := &merged.Parts[i]
		part.Responses = slices.Clone(part.Responses)
		part.Models = slices.Clip(part.Models)
		parts[file{part.AgentID, part.Born}] = i
		for j := range part.Responses {
			places[part.Responses[j].Key] = place{i, j}
		}
	}
	for _, old := range earlier.Parts {
		for _, response := range old.Responses {
			model := old.Models[response.Model]
			if at, found := places[response.Key]; found {
				if current := &merged.Parts[at.part].Responses[at.index]; response.Outranks(current) {
					response.Model = current.Model
					*current = response
				}
				continue
			}
			index, found := parts[file{old.AgentID, old.Born}]
			if !found {
				index = len(merged.Parts)
				parts[file{old.AgentID, old.Born}] = index
				merged.Parts = append(merged.Parts, count.Part{AgentID: old.AgentID, Born: old.Born})
			}
			part := &merged.Parts[index]
			if !slices.Contains(part.Models, model) {
				part.Models = append(part.Models, model)
			}
			response.Model = uint16(slices.Index(part.Models, model))
			part.Responses = append(part.Responses, response)
			if !slices.Contains(merged.Shared, old.AgentID) {
				lastLostAt = max(lastLostAt, response.At)
			}
		}
		if index, found := parts[file{old.AgentID, old.Born}]; found {
			merged.Parts[index].AgentType = cmp.Or(merged.Parts[index].AgentType, old.AgentType)
		}
	}
	return lastLostAt
}

// continuesPart reports whether a part has all that an earlier one had, as it has when its file only grew.
func continuesPart(now, earlier count.Part) bool {
	return now.AgentID == earlier.AgentID && now.AgentType == earlier.AgentType &&
		len(now.Responses) >= len(earlier.Responses) &&
		slices.Equal(now.Responses[:len(earlier.Responses)], earlier.Responses)
}
