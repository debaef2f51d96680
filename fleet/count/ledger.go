package count

import (
	"cmp"
	"slices"
	"unique"

	"fleettop/fleet"
	"fleettop/fleet/price"
	"fleettop/sessionfs/digest"
)

// Source is one thread as one file holds it. Several make up a conversation that went on in
// another file.
type Source struct {
	File    *digest.File
	Thread  *digest.Thread
	AgentID string // empty for a main thread and its compaction calls

	contested int // how many of its responses other places also hold
	Account
}

// Account is a source's responses, priced. Charges only grow until they are cleared, so that
// snapshots can share them.
type Account struct {
	Charges  []fleet.Charge
	Spend    fleet.Spend
	Unpriced []string
	counted  int    // how many of the thread's responses the above covers
	CopiedOf string // the session that holds the last of the responses that it copied
}

// Ledger counts each response once, however many files hold it.
type Ledger struct {
	Prices  *price.List
	Models  map[string]PricedModel
	claims  map[uint64]Claim   // the responses that are in one place
	rivals  map[uint64]contest // and those that are in several
	recount func(*Source)      // is told of each source whose account was cleared
}

type PricedModel struct {
	name  unique.Handle[string]
	Price *price.Rates // nil if it has none
}

func NewLedger(prices *price.List, recount func(*Source)) Ledger {
	return Ledger{
		Prices: prices, Models: map[string]PricedModel{},
		claims: map[uint64]Claim{}, rivals: map[uint64]contest{}, recount: recount,
	}
}

func (l *Ledger) Model(id string) PricedModel {
	name, known := l.Models[id]
	if !known {
		name = PricedModel{unique.Make(id), l.Prices.RatesOf(id)}
		l.Models[id] = name
	}
	return name
}

// Settle brings a source's account up to date.
func (l *Ledger) Settle(s *Source) {
	responses := s.Thread.Responses
	if s.counted == len(responses) {
		return
	}
	s.Charges = slices.Grow(s.Charges, len(responses)-s.counted)
	ordered := true
	for ; s.counted < len(responses); s.counted++ {
		best, counts := l.fullest(Claim{s, s.counted})
		if !counts {
			continue
		}
		modelID := best.Source.File.Transcript.Models[best.response().Model]
		charge := l.charge(best.response(), modelID)
		charge.AtMilli = responses[s.counted].At
		if charge.Unpriced && !slices.Contains(s.Unpriced, modelID) {
			s.Unpriced = append(s.Unpriced, modelID)
		}
		ordered = ordered && (len(s.Charges) == 0 || s.Charges[len(s.Charges)-1].AtMilli <= charge.AtMilli)
		s.Charges = append(s.Charges, charge)
		s.Spend.AddCharge(&charge)
	}
	if !ordered {
		s.Charges = SortedCharges(slices.Clone(s.Charges))
	}
}

func (l *Ledger) charge(r *digest.Response, modelID string) fleet.Charge {
	name := l.Model(modelID)
	charge := fleet.Charge{
		Model: name.name, Input: r.Input, Output: r.Output, CacheRead: r.CacheRead, CacheWrite: r.CacheWrite,
		AtLeast: r.Flags&digest.NotFinal != 0,
	}
	charge.SafeUSD = cmp.Or(name.Price, &l.Prices.Highest).OfResponse(r)
	charge.Unpriced = name.Price == nil && charge.SafeUSD > 0
	return charge
}

func SortedCharges(charges []fleet.Charge) []fleet.Charge {
	slices.SortStableFunc(charges, func(a, b fleet.Charge) int { return cmp.Compare(a.AtMilli, b.AtMilli) })
	return charges
}
