package control

import (
	"context"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/sessionfs"
)

const (
	outlastLimit = 20 * time.Second
	outlastPoll  = 50 * time.Millisecond
)

// outlastChildren keeps a killed agent waiting, at no cost, until those under it have stopped.
// Were it to stop first, each child's end would wake it for another request; this way all their ends share one.
func (l listing) outlastChildren(ctx context.Context, lineage []string) {
	kill, killed := l.covering(fleet.MarkKill, lineage)
	if !killed {
		return
	}
	below := slices.Clone(kill.Below[lineage[0]])
	for i := 0; i < len(below) && len(below) <= len(kill.Stop); i++ {
		below = append(below, kill.Below[below[i]]...)
	}
	working := func(id string) bool { return !sessionfs.AtRest(l.caller.Transcript, id) }
	// A child that has just stopped may be woken by its own children, so rest must be seen twice.
	rested := true
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < outlastLimit; time.Sleep(outlastPoll) {
		resting := !slices.ContainsFunc(below, working)
		if resting && rested {
			return
		}
		rested = resting
	}
}
