package doctor

import (
	"fmt"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine/local"
	"fleettop/internal/humanize"
)

// Finding is one line of doctor's report. Fix is empty when nothing needs doing.
type Finding struct {
	Topic string
	OK    bool
	fleet.Problem
}

func fine(topic, what string) Finding { return Finding{topic, true, fleet.Problem{What: what}} }

func wrong(topic, what, fix string) Finding {
	return Finding{topic, false, fleet.Problem{What: what, Fix: fix}}
}

// InstallFindings says what is installed in each Claude folder and which route each live session has.
func InstallFindings(opts local.Options, snapshot *fleet.Snapshot) []Finding {
	installer := opts.Installer()
	var findings []Finding
	for _, root := range opts.Roots {
		settings := install.SettingsPath(root)
		switch status, err := installer.Status(root); {
		case err != nil:
			findings = append(findings, wrong("hook", err.Error(),
				"until that file can be edited, only sessions with the plugin can be stopped"))
		case !status.Consented:
			findings = append(findings, fine("hook",
				"not installed in "+settings+"; the first kill offers it, as does `fleettop hooks install`"))
		case !status.Hook:
			findings = append(findings,
				wrong("hook", "in "+settings+", but out of date or without its binary", "run `fleettop hooks install`"))
		case !status.Plugin:
			findings = append(findings, fine("hook", "installed in "+settings),
				wrong("plugin", "missing or out of date in "+install.PluginPath(root), "run `fleettop hooks install`"))
		default:
			findings = append(findings, fine("hook", "installed in "+settings),
				fine("plugin", "installed in "+install.PluginPath(root)))
		}
	}
	for session := range snapshot.Live() {
		name := fleet.ShortID(session.ID) + " " + fleet.Node{Session: session}.Label()
		switch {
		case session.Unreachable != "":
			findings = append(findings,
				wrong("route", name+" cannot be reached: "+session.Unreachable, claude.WayOut(session)))
		case session.Route == fleet.RoutePlugin:
			findings = append(findings, fine("route", name+" has the plugin: kills are instant"))
		case session.Route == fleet.RouteHook:
			findings = append(findings, fine("route", name+" has the hook: a reply under way runs to its end "+
				"(/reload-plugins loads the plugin in 2.1.287 and later)"))
		}
	}
	return findings
}

// controlFindings is doctor's report on everything that stops agents.
func controlFindings(opts local.Options, snapshot *fleet.Snapshot) []Finding {
	findings := InstallFindings(opts, snapshot)
	for _, alert := range snapshot.Control.Alerts {
		findings = append(findings, Finding{"control", false, alert})
	}
	for _, rule := range snapshot.Control.Rules {
		if rule.Armed {
			findings = append(findings, fine("rule", rule.Name+" is armed"))
		} else {
			findings = append(findings, wrong("rule", rule.Name+" is not armed", rule.Why))
		}
	}
	store := opts.Installer().Store
	for _, budget := range snapshot.Control.Budgets {
		if strings.HasPrefix(budget.By, fleet.BudgetPrefix) {
			findings = append(findings, fine("budget", fmt.Sprintf("%s: %s of %s spent, then %s",
				fleet.ShortID(budget.Target), humanize.USD(budget.Used), humanize.USD(budget.Max), budget.Then)))
		}
	}
	switch {
	case snapshot.Control.GuardRunning:
		findings = append(findings, fine("guard", "running"))
	case store.Guarded():
		findings = append(findings, fine("guard", "not running; the next prompt or tool call in any session starts it"))
	}
	if faults := store.FaultsSince(time.Now().Add(-24 * time.Hour)); len(faults) > 0 {
		what := fmt.Sprintf("%s of enforcement in the last day; the latest: %.300s",
			humanize.Plural(len(faults), "fault"), faults[len(faults)-1])
		findings = append(findings, caution("control", what, "`fleettop log --debug` lists them"))
	}
	for _, mark := range store.Marks() {
		if mark.Kind != fleet.MarkPause {
			continue
		}
		name := fleet.ShortID(mark.Target)
		fix := "run `fleettop resume " + fleet.ShortID(mark.Target) + "`"
		if node, err := snapshot.Find(fleet.Ref{ID: mark.Target}); err == nil {
			name += " " + node.Label()
		}
		if order := mark.Orders[len(mark.Orders)-1]; order.Limit != "" {
			fix = order.Reason
		}
		findings = append(findings,
			wrong("pause", fmt.Sprintf("%s has been paused for %s", name, humanize.Duration(time.Since(mark.At))), fix))
	}
	return findings
}
