// Package count counts each response once, however many files hold it, and prices it.
package count

import (
	"cmp"
	"slices"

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

	duplicated int // how many of its responses other places also hold
	priced
}

// priced is a source's responses, priced. Charges only grow until they are cleared, so that
// snapshots can share them.
type priced struct {
	Charges  []fleet.Charge
	Spend    fleet.Spend
	Unpriced []string
	counted  int    // how many of the thread's responses the above covers
	CopiedOf string // the session that holds the last of the responses that it copied
}

// Ledger counts each response once, however many files hold it.
type Ledger struct {
	prices     *price.List
	single     map[uint64]occurrence // the responses that are in one place
	duplicates map[uint64]duplicate  // and those that are in several
	recount    func(*Source)         // is told of each source whose prices were cleared
}

// NewLedger returns a ledger of no responses.
func NewLedger(prices *price.List, recount func(*Source)) Ledger {
	return Ledger{
		prices: prices,
		single: map[uint64]occurrence{}, duplicates: map[uint64]duplicate{}, recount: recount,
	}
}

// Prices are those in force.
func (l *Ledger) Prices() *price.List { return l.prices }

// SetPrices prices all that is settled from now on. The caller clears the sources.
func (l *Ledger) SetPrices(prices *price.List) { l.prices = prices }

// Clear forgets what a source was priced at.
func (s *Source) Clear() { s.priced = priced{} }

// CompareSources puts first the source that a response in both would count toward.
func CompareSources(a, b *Source) int {
	return compareOccurrences(occurrence{source: a}, occurrence{source: b})
}

// Settle brings a source's charges up to date.
func (l *Ledger) Settle(s *Source) {
	responses := s.Thread.Responses
	if s.counted == len(responses) {
		return
	}
	s.Charges = slices.Grow(s.Charges, len(responses)-s.counted)
	ordered := true
	for ; s.counted < len(responses); s.counted++ {
		best, counts := l.fullest(occurrence{s, s.counted})
		if !counts {
			continue
		}
		modelID := &best.source.File.Transcript.Models[best.response().Model]
		charge := Charge(best.response(), modelID, l.prices.RatesOf(*modelID), l.prices)
		charge.AtMilli = responses[s.counted].At
		if charge.Unpriced && !slices.Contains(s.Unpriced, *modelID) {
			s.Unpriced = append(s.Unpriced, *modelID)
		}
		ordered = ordered && (len(s.Charges) == 0 || s.Charges[len(s.Charges)-1].AtMilli <= charge.AtMilli)
		s.Charges = append(s.Charges, charge)
		s.Spend.AddCharge(&charge)
	}
	if !ordered {
		s.Charges = SortedCharges(slices.Clone(s.Charges))
	}
}

// Charge prices a response, given the rates of its model, which are nil if it has none.
func Charge(r *digest.Response, model *string, rates *price.Rates, prices *price.List) fleet.Charge {
	charge := fleet.Charge{
		AtMilli: r.At, Model: model, Input: r.Input, Output: r.Output, CacheRead: r.CacheRead, CacheWrite: r.CacheWrite,
		AtLeast: r.Flags&digest.NotFinal != 0,
	}
	charge.SafeUSD = cmp.Or(rates, &prices.Highest).OfResponse(r)
	charge.Unpriced = rates == nil && charge.SafeUSD > 0
	return charge
}

// SortedCharges sorts charges by time, in place.
func SortedCharges(charges []fleet.Charge) []fleet.Charge {
	slices.SortStableFunc(charges, func(a, b fleet.Charge) int { return cmp.Compare(a.AtMilli, b.AtMilli) })
	return charges
}
