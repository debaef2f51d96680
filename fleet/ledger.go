package fleet

import (
	"cmp"
	"slices"
	"unique"

	"fleettop/sessionfs"
)

// source is one thread as one file holds it. Several make up a conversation that went on in
// another file.
type source struct {
	file    *sessionfs.File
	thread  *sessionfs.Thread
	agentID string // empty for a main thread and its compaction calls

	contested int // how many of its responses other places also hold
	account
}

// account is a source's responses, priced. Charges only grow until they are cleared, so that
// snapshots can share them.
type account struct {
	charges  []Charge
	spend    Spend
	unpriced []string
	counted  int    // how many of the thread's responses the above covers
	copiedOf string // the session that holds the last of the responses that it copied
}

// ledger counts each response once, however many files hold it.
type ledger struct {
	prices  *Prices
	models  map[string]pricedModel
	claims  map[uint64]claim   // the responses that are in one place
	rivals  map[uint64]contest // and those that are in several
	recount func(*source)      // is told of each source whose account was cleared
}

type pricedModel struct {
	name  unique.Handle[string]
	price *price // nil if it has none
}

func newLedger(prices *Prices, recount func(*source)) ledger {
	return ledger{
		prices: prices, models: map[string]pricedModel{},
		claims: map[uint64]claim{}, rivals: map[uint64]contest{}, recount: recount,
	}
}

func (l *ledger) model(id string) pricedModel {
	model, known := l.models[id]
	if !known {
		model = pricedModel{unique.Make(id), l.prices.of(id)}
		l.models[id] = model
	}
	return model
}

// settle brings a source's account up to date.
func (l *ledger) settle(s *source) {
	responses := s.thread.Responses
	if s.counted == len(responses) {
		return
	}
	s.charges = slices.Grow(s.charges, len(responses)-s.counted)
	ordered := true
	for ; s.counted < len(responses); s.counted++ {
		best, counts := l.fullest(claim{s, s.counted})
		if !counts {
			continue
		}
		modelID := best.source.file.Transcript.Models[best.response().Model]
		charge := l.charge(best.response(), modelID)
		charge.AtMilli = responses[s.counted].At
		if charge.Unpriced && !slices.Contains(s.unpriced, modelID) {
			s.unpriced = append(s.unpriced, modelID)
		}
		ordered = ordered && (len(s.charges) == 0 || s.charges[len(s.charges)-1].AtMilli <= charge.AtMilli)
		s.charges = append(s.charges, charge)
		s.spend.AddCharge(&charge)
	}
	if !ordered {
		s.charges = sortedCharges(slices.Clone(s.charges))
	}
}

func (l *ledger) charge(r *sessionfs.Response, modelID string) Charge {
	model := l.model(modelID)
	charge := Charge{
		Model: model.name, Input: r.Input, Output: r.Output, CacheRead: r.CacheRead, CacheWrite: r.CacheWrite,
		AtLeast: r.Flags&sessionfs.NotFinal != 0,
	}
	charge.SafeUSD = cmp.Or(model.price, &l.prices.highest).ofResponse(r)
	charge.Unpriced = model.price == nil && charge.SafeUSD > 0
	return charge
}

func sortedCharges(charges []Charge) []Charge {
	slices.SortStableFunc(charges, func(a, b Charge) int { return cmp.Compare(a.AtMilli, b.AtMilli) })
	return charges
}
