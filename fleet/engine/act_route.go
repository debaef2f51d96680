package engine

import (
	"fmt"

	"fleettop/fleet"
)

// routeOf says how a mark will reach a session once the hook is installed, and what stands in its way.
func routeOf(session *fleet.Session) (route fleet.Route, warning string) {
	if session.Route == fleet.RoutePlugin {
		return fleet.RoutePlugin, ""
	}
	if cause := hooksOff(session); cause != "" {
		return fleet.RouteNone, fmt.Sprintf("Hooks are off in this session (%s). Stop its agents in Claude Code with /tasks, "+
			"or end it with `fleettop kill --process %s`.", cause, shortID(session.ID))
	}
	if session.Process == nil {
		return fleet.RouteHook, "This session's process cannot be seen from here. If it runs in a container or on another machine, run fleettop there."
	}
	return fleet.RouteHook, ""
}

func hooksOff(session *fleet.Session) string { return "" }
