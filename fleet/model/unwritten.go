package model

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"fleettop/fleet"
	"fleettop/fleet/count"
)

// lineLag is how long after a meter's reading the last line of the same response can be dated, in milliseconds.
const lineLag = 1000

// addUnwritten gives each thread what its meters saw beyond its transcript. Only the difference is
// added, so nothing counts twice, however far either lags the other.
func (b *builder) addUnwritten() {
	if len(b.meters) == 0 {
		return
	}
	// Claude Code's total does not say whose a side call was, so a meter puts some on the main thread
	// that are in an agent's transcript, such as the extra price of fast mode.
	var surplus float64
	for _, n := range b.nodes {
		var charges []fleet.Charge
		for _, metered := range b.meters[n.ID] {
			missing, beyond := metered.missingFrom(n.Charges, 0)
			charges = append(charges, missing...)
			surplus = surplus + beyond
		}
		addCharges(&n.Thread, charges)
	}

	var charges []fleet.Charge
	for _, metered := range b.meters[b.state.id] {
		written := b.session.Charges
		if unseen := b.unseenBy(metered.meter); len(unseen) > 0 {
			written = count.SortedCharges(slices.Concat(written, unseen))
		}
		missing, beyond := metered.missingFrom(written, surplus)
		charges = append(charges, missing...)
		surplus = min(surplus, beyond)
	}
	for _, meter := range b.state.meters {
		for i := range meter.Threads {
			if thread := &meter.Threads[i]; thread.ID != b.state.id && !b.hasTranscript(thread.ID) {
				missing, _ := threadMeter{meter, thread}.missingFrom(nil, 0)
				charges = append(charges, missing...)
			}
		}
	}
	addCharges(&b.session.Thread, charges)
}

// unseenBy returns the agents' responses that were under way when a meter joined the session, as at
// /reload-plugins. It saw each only as growth of the total, and so took it for the main thread's side spend.
func (b *builder) unseenBy(meter *fleet.Meter) (unseen []fleet.Charge) {
	for _, n := range b.nodes {
		if n.Started.UnixMilli() >= meter.Joined {
			continue
		}
		seenFrom := int64(math.MaxInt64)
		for _, metered := range b.meters[n.ID] {
			if metered.meter.ID == meter.ID {
				seenFrom = metered.From
			}
		}
		next := sort.Search(len(n.Charges), func(i int) bool { return n.Charges[i].AtMilli >= meter.Joined })
		if next < len(n.Charges) && n.Charges[next].AtMilli < seenFrom {
			unseen = append(unseen, n.Charges[next])
		}
	}
	return unseen
}

func (b *builder) hasTranscript(agentID string) bool {
	written := func(agent *agentState) bool { return agent != nil && len(agent.sources) > 0 }
	return written(b.state.agents[agentID]) || slices.ContainsFunc(b.shared[agentID], written)
}

// missingFrom returns, as charges, what the meter saw beyond a thread's charges and a sum that is
// written elsewhere. If those come to more than the meter saw, it says by how much.
func (t threadMeter) missingFrom(written []fleet.Charge, elsewhere float64) (missing []fleet.Charge, beyond float64) {
	next := sort.Search(len(written), func(i int) bool { return written[i].AtMilli >= t.From })
	gaps := make([]float64, len(t.Readings))
	sum := elsewhere
	for i, reading := range t.Readings {
		for ; next < len(written) && written[next].AtMilli <= reading.AtMilli+lineLag; next++ {
			sum += written[next].SafeUSD
		}
		gaps[i] = reading.USD - sum
		beyond = max(0, sum-reading.USD)
		if t.meter.Closed && t.meter.Saved { // its transcript may since have been deleted or priced anew
			gaps[i] = min(gaps[i], reading.SideUSD)
		}
	}
	for i, usd := range count.Increments(gaps) {
		if usd > 0 {
			missing = append(missing, fleet.Charge{
				AtMilli: t.Readings[i].AtMilli, SafeUSD: usd, Unwritten: true,
				Model: new(cmp.Or(t.Model, fleet.UnknownKey)), Unpriced: t.Unpriced,
			})
		}
	}
	return missing, beyond
}

func addCharges(t *fleet.Thread, charges []fleet.Charge) {
	if len(charges) == 0 {
		return
	}
	t.Charges = count.SortedCharges(slices.Concat(t.Charges, charges))
	for i := range charges {
		t.Own.AddCharge(&charges[i])
		if at := charges[i].At(); at.After(t.LastActive) {
			t.LastActive = at
		}
	}
}
