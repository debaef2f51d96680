package tree

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
)

// Order is how siblings are sorted.
type Order int

// The orders.
const (
	ByStart Order = iota
	ByCost
	ByTokens
	ByActivity
	ByName
	orders
)

// Next is the order that follows, round and round.
func (o Order) Next() Order { return (o + 1) % orders }

func (o Order) String() string {
	return [...]string{"start", "cost", "tokens", "activity", "name"}[o]
}

// sort puts live work first.
func (o Order) sort(rows []*Row) {
	slices.SortStableFunc(rows, func(a, b *Row) int {
		if a.live != b.live {
			return first(a.live)
		}
		return o.compare(a, b)
	})
}

func first(isFirst bool) int {
	if isFirst {
		return -1
	}
	return 1
}

func (o Order) compare(a, b *Row) int {
	switch o {
	case ByCost:
		return cmp.Compare(b.Spend().SafeUSD, a.Spend().SafeUSD)
	case ByTokens:
		return cmp.Compare(b.Spend().Tokens.Sum(), a.Spend().Tokens.Sum())
	case ByActivity:
		return lastActive(b).Compare(lastActive(a))
	case ByName:
		return strings.Compare(a.Name(), b.Name())
	}
	// Agents come by start, so these are sessions and sweeps. The runaway that someone opens
	// fleettop for belongs above sessions that sit idle, and below the single rows that wait for them.
	return cmp.Or(cmp.Compare(a.rank(), b.rank()), b.Lifetime().Start.Compare(a.Lifetime().Start))
}

func (r *Row) rank() int {
	var need *fleet.Need
	if r.Sweep == nil && r.live {
		need = r.Session.Need()
	}
	urgent := need != nil && need.Kind != fleet.NeedFinished
	return slices.Index([]bool{urgent && !r.working(), urgent, r.working(), need != nil, true}, true)
}

func (r *Row) working() bool { return r.live && (r.Sweep != nil || r.Session.Active > 0) }

func lastActive(r *Row) time.Time {
	if thread := r.Thread(); thread != nil {
		return thread.TreeLastActive
	}
	return r.Lifetime().Start
}
