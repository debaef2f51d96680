package limit_test

import (
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/limit"
	"fleettop/fleet/price"
)

func TestTheHooksReservationsEndAfterAClear(t *testing.T) {
	now := time.Now()
	reservations, prices := limit.NewReservations(), price.NewList(nil)
	for _, lineage := range [][]string{nil, {"agent"}} {
		reservations.Admit(limit.Asker{}, limit.Request{Act: limit.Send, Session: "before", Lineage: lineage}, nil, now)
	}
	answered := fleet.Thread{ID: "agent", Charges: []fleet.Charge{{AtMilli: now.UnixMilli() + 1, SafeUSD: 1}}}
	cleared := &fleet.Snapshot{Sessions: []*fleet.Session{
		{Thread: fleet.Thread{ID: "after"}, Status: fleet.SessionBusy, Agents: []*fleet.Agent{{Thread: answered}}},
		{Thread: fleet.Thread{ID: "before"}, Status: fleet.SessionEnded},
	}}
	if reservations.Review(cleared, nil, prices, now); !reservations.Busy() {
		t.Error("nothing is set aside for the main thread, whose reply may still be written")
	}
	if reservations.Review(cleared, nil, prices, now.Add(10*time.Second)); reservations.Busy() {
		t.Error("something is still set aside")
	}
}

func TestAPassIsSetAsideUntilItLapses(t *testing.T) {
	now := time.Now()
	reservations, prices := limit.NewReservations(), price.NewList(nil)
	plugin := limit.Asker{Reports: true}
	request := func(session string) limit.Request { return limit.Request{Act: limit.Send, Session: session} }
	for _, session := range []string{"a", "b"} {
		reservations.Settle(plugin, limit.Cost{Request: request(session), USD: 1}, 0, now)
	}
	review := func(used float64, at time.Time) {
		reservations.Review(&fleet.Snapshot{},
			[]limit.Limit{{Limit: fleet.Limit{Used: used, Max: 10, Then: fleet.ThenKill}, Dollars: true}}, prices, at)
	}
	review(7, now)
	if !reservations.Pass(plugin, request("a"), now) || reservations.Pass(plugin, request("b"), now) {
		t.Error("$3 should be room for one pass of $1")
	}
	if review(9, now); reservations.Admit(plugin, request("b"), nil, now).Answer != limit.Hold {
		t.Error("the last dollar went twice")
	}
	later := now.Add(2 * limit.PassLasts)
	if review(9, later); reservations.Admit(plugin, request("b"), nil, later).Answer != limit.Go {
		t.Error("an unused pass still holds the last dollar")
	}
}
