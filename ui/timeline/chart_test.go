package timeline

import (
	"slices"
	"testing"
	"time"

	"fleettop/fleet"
)

func TestAChartHoldsAllTheSpend(t *testing.T) {
	start := time.Unix(1_800_000_000, 0)
	end := start.Add(time.Minute)
	agent := &fleet.Agent{}
	for _, at := range []time.Time{start, start.Add(time.Second), end} {
		agent.Charges = append(agent.Charges, fleet.Charge{AtMilli: at.UnixMilli(), SafeUSD: 1})
	}
	only := &lane{node: fleet.Node{Agent: agent}, spans: []fleet.Span{{Start: start, End: end}}}
	if got := newChart([]*lane{only}, chartKey{columns: 3}, end).spend; !slices.Equal(got, []float64{2, 0, 1}) {
		t.Errorf("the columns hold %v", got)
	}
}
