package cli

import (
	"testing"

	"fleettop/fleet"
)

func TestASessionWithHooksOffHasNoRoute(t *testing.T) {
	session := &fleet.Session{Thread: fleet.Thread{ID: "s1"}, Status: fleet.SessionBusy, Route: fleet.RouteHook}
	snapshot := &fleet.Snapshot{Sessions: []*fleet.Session{session}, Control: fleet.Control{HooksOff: map[string]string{"s1": "--bare"}}}
	shown := newShownJSON(snapshot, fleet.Node{Session: session}, fleet.Details{}, fleet.TranscriptPage{})
	if shown.Session.Route != nil || new(differ).next(snapshot)[0].Session.Route != nil {
		t.Error("show or events claims a route")
	}
}
