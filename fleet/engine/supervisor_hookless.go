package engine

import (
	"fmt"
	"time"

	"fleettop/fleet"
)

// hooksRecheck spaces out the reading of a working session's settings.
const hooksRecheck = 3 * time.Second

// hooklessSessions finds the live sessions that no mark can reach.
type hooklessSessions struct{ checks map[string]hooksCheck }

type hooksCheck struct {
	cause string
	at    time.Time
}

// in returns, by id, why hooks are off in each such session.
func (h *hooklessSessions) in(snapshot *fleet.Snapshot) map[string]string {
	causes, checks := map[string]string{}, map[string]hooksCheck{}
	for session := range snapshot.Live() {
		if session.Route == fleet.RoutePlugin || session.Route == fleet.RouteWorker {
			continue
		}
		check, known := h.checks[session.ID]
		working := session.Status == fleet.SessionBusy || session.Active > 0
		if !known || (working || check.cause != "") && snapshot.At.Sub(check.at) > hooksRecheck {
			check = hooksCheck{hooksOff(session), snapshot.At}
		}
		checks[session.ID] = check
		if check.cause != "" {
			causes[session.ID] = check.cause
		}
	}
	h.checks = checks
	return causes
}

// beyondReach names the sessions that a limit covers and could not stop.
func (l limit) beyondReach(causes map[string]string) []fleet.Problem {
	var problems []fleet.Problem
	for _, node := range l.nodes {
		if cause := causes[node.Session.ID]; cause != "" && l.then != fleet.ThenWarn {
			problems = append(problems, fleet.Problem{
				What: fmt.Sprintf("no limit can hold %s: hooks are off in it (%s)", fleet.Node{Session: node.Session}.Label(), cause),
				Fix:  "turn its hooks on, or watch it yourself",
			})
		}
	}
	return problems
}
