package engine

import (
	"os"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/control"
)

func TestALimitThatCannotReachASessionRaisesAnAlert(t *testing.T) {
	r, session := newGuardRig(t, "[[rule]]\nsession_usd = 5"), spendingSession("s", 1)
	opts := r.engine.opts
	session.Root, session.Route, opts.Guard = opts.Roots[0], fleet.RouteHook, false
	review := func() fleet.Control {
		s := newSupervisor(opts)
		s.evidence()
		return s.review(&fleet.Snapshot{Sessions: []*fleet.Session{session}}, false)
	}
	if view := review(); len(view.HooksOff)+len(view.Alerts) > 0 {
		t.Errorf("with hooks on: %+v", view)
	}
	r.check(os.WriteFile(control.SettingsPath(session.Root), []byte(`{"disableAllHooks": true}`), 0o600))
	if view := review(); view.HooksOff["s"] == "" || len(view.Alerts) != 1 || !strings.Contains(view.Alerts[0].What, "disableAllHooks") {
		t.Errorf("with hooks off: %+v", view)
	}
}
