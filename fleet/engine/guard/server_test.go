package guard

import (
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
)

type countingSink struct{ merges uint64 }

func (c *countingSink) MergeMeters([]*fleet.Meter) uint64 {
	c.merges++
	return c.merges
}

func TestACostStaysSetAsideWhenItsMeterCameWithAnEarlierUpdate(t *testing.T) {
	s := newServer("guard", &countingSink{})
	s.update(t.Context(), gate.Update{Meters: []*fleet.Meter{{}}})
	s.update(t.Context(), gate.Update{Costs: []limit.Cost{{Request: limit.Request{Session: "s"}, USD: 1}}})
	if !s.busy() {
		t.Fatal("the cost is neither set aside nor in a snapshot")
	}
	if s.review(&fleet.Snapshot{MetersRead: 1}, nil, nil, serverView{}); s.busy() {
		t.Error("it is still set aside once a snapshot has it")
	}
}
