package history

import (
	"cmp"
	"maps"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/price"
	"fleettop/sessionfs/digest"
)

// report counts each response once. Sessions hold only their own, but they were kept at different
// times: a fork takes over its copies when its original is deleted, and the history has both.
type report struct {
	*fleet.Tally
	prices   *price.List
	listed   *price.List       // as Claude Code has them
	projects map[string]string // by folder
	byThread bool

	repeated map[uint64]*claim // by key; nil until one of its sessions is reached
	totals   map[digest.Total]bool
}

// claim is a session's claim to a response that others have too.
type claim struct {
	spender       *fleet.Spender
	response      digest.Response
	model         *string
	born, started int64
	fork          bool
}

// Usage answers a query, at some prices.
func (k *Kept) Usage(query fleet.UsageQuery, prices *price.List) (fleet.Usage, error) {
	r := report{
		prices: prices, listed: price.NewList(nil), projects: map[string]string{}, byThread: query.By == fleet.ByThread,
		repeated: k.repeatedKeys(), totals: map[digest.Total]bool{},
	}
	for folder := range k.folders {
		r.projects[folder] = k.Worktrees.project(folder)
	}
	if query.Project.Typed != "" {
		project, err := query.Project.Among(slices.Collect(maps.Values(r.projects)))
		if err != nil {
			return fleet.Usage{}, err
		}
		query.Within = append(slices.Clip(query.Within), fleet.UsageGroup{By: fleet.ByProject, Key: project})
	}
	r.Tally = fleet.NewTally(query)
	k.each(r.addSession)
	for _, key := range slices.Sorted(maps.Keys(r.repeated)) {
		first := r.repeated[key]
		r.Add(first.spender, new(count.Charge(&first.response, first.model, prices.RatesOf(*first.model), prices)))
	}
	return r.Usage(), nil
}

func (k *Kept) repeatedKeys() map[uint64]*claim {
	const bytesEach = 24
	size := 0
	for _, stored := range k.sessions {
		size += len(stored)
	}
	seen := make(map[uint64]struct{}, size/bytesEach)
	repeated := map[uint64]*claim{}
	k.each(func(session *count.Spending) {
		for i := range session.Parts {
			for j := range session.Parts[i].Responses {
				key := session.Parts[i].Responses[j].Key
				before := len(seen)
				if seen[key] = struct{}{}; len(seen) == before {
					repeated[key] = nil
				}
			}
		}
	})
	return repeated
}

func (r *report) spender(session *count.Spending, part *count.Part) *fleet.Spender {
	spender := &fleet.Spender{
		Origin: fleet.Origin{Provider: fleet.Claude}, SessionID: session.ID, AgentID: part.AgentID,
		AgentType: part.AgentType, Project: r.projects[session.Folder], Name: session.Title,
	}
	if r.byThread && part.AgentID != "" {
		spender.Name = part.Description
	}
	return spender
}

func (r *report) addSession(session *count.Spending) {
	for i := range session.Parts {
		r.addPart(session, &session.Parts[i])
	}
	for i := range session.Unwritten {
		part := count.Part{AgentID: session.Unwritten[i].AgentID}
		isItsThread := func(other count.Part) bool { return other.AgentID == part.AgentID }
		if at := slices.IndexFunc(session.Parts, isItsThread); at >= 0 {
			part = session.Parts[at]
		}
		r.Add(r.spender(session, &part), new(session.Unwritten[i].Charge()))
	}
	for i, usd := range beyondTheLines(session, r.listed) {
		total := session.Totals[i]
		total.Until = 0 // it is the same total in a copy of the file
		if usd > 0 && !r.totals[total] {
			r.totals[total] = true
			r.Add(r.spender(session, &count.Part{}), &fleet.Charge{AtMilli: total.At, SafeUSD: usd, Unwritten: true})
		}
	}
}

func (r *report) addPart(session *count.Spending, part *count.Part) {
	spender := r.spender(session, part)
	rates := ratesOf(part, r.prices)
	for i := range part.Responses {
		response := &part.Responses[i]
		model := &part.Models[response.Model]
		if earlier, isRepeated := r.repeated[response.Key]; isRepeated {
			own := &claim{spender, *response, model, part.Born, session.Started, session.Fork}
			r.repeated[response.Key] = stronger(earlier, own)
			continue
		}
		charge := count.Charge(response, model, rates[response.Model], r.prices)
		r.Add(spender, &charge)
	}
}

func ratesOf(part *count.Part, prices *price.List) []*price.Rates {
	rates := make([]*price.Rates, len(part.Models))
	for i, model := range part.Models {
		rates[i] = prices.RatesOf(model)
	}
	return rates
}

// stronger returns the claim from the file that was begun first, with the fuller count of the two.
func stronger(a, b *claim) *claim {
	switch {
	case a == nil:
		return b
	case a.born != b.born && cmp.Less(uint64(b.born-1), uint64(a.born-1)), // no time sorts last
		a.born == b.born && a.fork && !b.fork,
		a.born == b.born && a.fork == b.fork && b.started > a.started: // an agent went on into the later session
		a, b = b, a
	}
	if b.response.Outranks(&a.response) {
		b.response.At = a.response.At
		a.response = b.response
	}
	return a
}
