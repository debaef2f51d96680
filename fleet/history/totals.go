package history

import (
	"sort"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/price"
)

// beyondTheLines returns, for each of Claude Code's own totals, what it adds that no line and no meter shows:
// titles, recaps, web searches and cut replies. It is nil where that cannot be told.
func beyondTheLines(session *count.Spending, listed *price.List) []float64 {
	totals := session.Totals
	if len(totals) == 0 {
		return nil
	}
	// shown has one more place, for what came after the last total.
	shown := make([]fleet.Spend, len(totals)+1)
	shownAt := func(at int64) *fleet.Spend {
		includesIt := func(i int) bool { return totals[i].Until == 0 || at < totals[i].Until }
		return &shown[sort.Search(len(totals), includesIt)]
	}
	for i := range session.Parts {
		part := &session.Parts[i]
		rates := ratesOf(part, listed)
		for j := range part.Responses {
			r := &part.Responses[j]
			charge := count.Charge(r, nil, rates[r.Model], listed)
			if charge.Unpriced {
				return nil
			}
			shownAt(r.At).AddCharge(&charge)
		}
	}
	for _, unwritten := range session.Unwritten {
		shownAt(unwritten.At).SafeUSD += unwritten.USD
	}

	gaps := make([]float64, len(totals))
	var sum, inherited fleet.Spend
	for i, total := range totals {
		sum.Add(shown[i])
		if i == 0 && session.Fork {
			inherited.SafeUSD = total.USD - sum.SafeUSD
			inherited.Tokens.Input = total.Tokens - sum.Tokens.Sum()
		}
		if total.Tokens > sum.Tokens.Sum()+inherited.Tokens.Sum() { // else only the prices differ
			gaps[i] = total.USD - sum.SafeUSD - inherited.SafeUSD
		}
	}
	return count.Increments(gaps)
}
