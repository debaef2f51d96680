package action

import (
	"cmp"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
)

const reloadHint = "Typing /reload-plugins in the session finishes the kill at once."

// plannedRoute says how a mark will reach a session once the hook is installed.
func plannedRoute(session *fleet.Session) fleet.Route {
	if session.Unreachable != "" {
		return fleet.RouteNone
	}
	return cmp.Or(session.Route, fleet.RouteHook)
}

// unreachable says why no mark can reach a session and what can be done instead, or returns nil if one can.
func unreachable(session *fleet.Session) error {
	if session.Unreachable == "" {
		return nil
	}
	return cannotReach(session, session.Unreachable)
}

func cannotReach(session *fleet.Session, cause string) error {
	label := fleet.Node{Session: session}.Label()
	return fleet.Unreachable.With(label + " cannot be reached: " + cause + ". Or else " + claude.WayOut(session))
}

// unreached is unreachable for a step that is being taken, by when it is known whether the hook could be installed.
func (p planner) unreached(session *fleet.Session) error {
	fault := p.installFaults[session.Root]
	if fault != nil && session.Route == fleet.RouteNone && session.Unreachable == "" {
		return cannotReach(session, fault.Error())
	}
	return unreachable(session)
}

// routeWarnings are what a confirmation must say of a session before anything is marked in it.
func routeWarnings(session *fleet.Session) []string {
	if err := unreachable(session); err != nil {
		return []string{err.Error() + "."}
	}
	if session.Process == nil && session.Route != fleet.RoutePlugin {
		return []string{
			"This session's process cannot be seen from here. If it runs in a container or on another machine, " +
				"run fleettop there.",
		}
	}
	return nil
}

// hastening says how the user can make a stop by the hook take effect at once, if they can.
func hastening(session *fleet.Session) string {
	if plannedRoute(session) == fleet.RouteHook && claude.TakesPlugin(session) {
		return reloadHint
	}
	return ""
}
