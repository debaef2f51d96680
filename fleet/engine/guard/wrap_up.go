package guard

import (
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/limit"
)

// timeWrapUps gives each reached limit that wraps up its deadline, past which it is one that kills.
func (g *guard) timeWrapUps(limits []limit.Limit) {
	var current []control.WrapUp
	for i := range limits {
		l := &limits[i]
		at := slices.IndexFunc(g.memory.WrapUps, func(other control.WrapUp) bool { return other.Limit == l.Key })
		if l.Then != fleet.ThenWrapUp || !l.Acts() && (at < 0 || !l.Undecided) {
			continue
		}
		wrapUp := control.WrapUp{Limit: l.Key, Until: time.Now().Add(fleet.WrapUpTime).UnixMilli()}
		if at >= 0 {
			wrapUp = g.memory.WrapUps[at]
		}
		l.Deadline = time.UnixMilli(wrapUp.Until)
		if time.Now().After(l.Deadline) {
			l.Then = fleet.ThenKill
			if !wrapUp.Over && !l.Dormant {
				g.installer.Record(fleet.LogEntry{
					By: l.By, Action: fleet.ActKill, Target: l.Target,
					Outcome: "the time to wrap up is over; stopping what is left",
				})
			}
			wrapUp.Over = true
		}
		current = append(current, wrapUp)
	}
	g.memory.WrapUps = current
}
