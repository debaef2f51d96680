package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/gauges"
	"fleettop/ui/kit"
)

// drawAlerts is what needs the user's eye, most urgent first. It is one line at least.
func (m *Model) drawAlerts(s kit.Scene) []draw.Line {
	const mostLines, gap = 3, "   "
	alerts := slices.Concat(hostAlerts(s), m.fleetAlerts(s), m.controlAlerts(s), readingAlerts(s), limitGauges(s))
	lines := []draw.Line{nil}
	for _, alert := range alerts {
		last := len(lines) - 1
		switch {
		case len(alert) == 0:
		case len(lines[last]) == 0:
			lines[last] = draw.Space(1).Then(alert)
		case lines[last].Width()+len(gap)+alert.Width() < s.Width:
			lines[last] = draw.Join(gap, lines[last], alert)
		case len(lines) < mostLines:
			lines = append(lines, draw.Space(1).Then(alert))
		}
	}
	return lines
}

// withKey adds to an alert the key that deals with it.
func withKey(s kit.Scene, alert draw.Line, key kit.Key) draw.Line {
	label := s.Keys.Label(key)
	if len(alert) == 0 || label == "" {
		return alert
	}
	return alert.Add(theme.Muted, " (").Add(theme.Accent, label).Add(theme.Muted, ")")
}

// hostAlerts gives the cause for the first host that is unreachable, and names the rest.
func hostAlerts(s kit.Scene) (alerts []draw.Line) {
	names := func(hosts []fleet.Host) string {
		var all []string
		for _, host := range hosts {
			all = append(all, host.Name)
		}
		return humanize.Some(all)
	}
	if lost := s.Snapshot.HostsThatAre(fleet.HostUnreachable); len(lost) > 0 {
		first := draw.Text(theme.Danger|theme.Bold, "✗ "+describe.HostState(s.Clock, lost[0])).Clip(s.Width - 6)
		alerts = append(alerts, withKey(s, first, kit.KeyHosts),
			draw.TextIf(len(lost) > 1, theme.Danger, "also unreachable: "+names(lost[1:])))
	}
	awaited := s.Snapshot.HostsThatAre(fleet.HostConnecting)
	return append(alerts, draw.TextIf(len(awaited) > 0, theme.Info, "connecting to "+names(awaited)+"…"))
}

func (m *Model) fleetAlerts(s kit.Scene) []draw.Line {
	var stale draw.Line
	if m.watchFault != nil {
		stale = draw.Text(theme.Danger|theme.Bold, "✗ not up to date, trying again: "+m.watchFault.Error())
	}
	sum := &m.summary
	count := func(n int, style theme.Style, what string) draw.Line {
		return draw.TextIf(n > 0, style, strconv.Itoa(n)+" "+what)
	}
	ignored := "✗ kill did not take on " + humanize.Plural(sum.killsIgnored, "agent") + ": end the session"
	warnings := "▲ " + humanize.Plural(sum.warnings, "warning")
	return []draw.Line{
		stale,
		withKey(s, draw.TextIf(sum.killsIgnored > 0, theme.Danger|theme.Bold, ignored), kit.KeyEnd),
		withKey(s, needsAlert(sum.needs), kit.KeyNextNeed),
		count(sum.stopping, theme.Warn, "stopping"),
		withKey(s, draw.TextIf(sum.warnings > 0, theme.Warn, warnings), kit.KeyWarnings),
		count(sum.paused, theme.Info, "paused"),
		withKey(s, count(sum.halted, theme.Info, "halted"), kit.KeyRelease),
	}
}

func needsAlert(items []fleet.InboxItem) (line draw.Line) {
	add := func(what string, kinds ...fleet.NeedKind) {
		count := 0
		for _, item := range items {
			if slices.Contains(kinds, item.Kind) {
				count++
			}
		}
		line = draw.Join(", ", line, draw.TextIf(count > 0, describe.NeedStyle(kinds[0]), strconv.Itoa(count)+" "+what))
	}
	add("waiting on you", fleet.NeedPermission, fleet.NeedQuestion)
	add("failed", fleet.NeedFailed)
	add("finished", fleet.NeedFinished)
	return line
}

func (m *Model) controlAlerts(s kit.Scene) (alerts []draw.Line) {
	control := &s.Snapshot.Control
	if problems := slices.Concat(control.Alerts, s.Snapshot.Problems, m.configFaults); len(problems) > 0 {
		first := draw.Text(theme.Danger, "✗ "+problems[0].What).Clip(s.Width / 2)
		more := draw.TextIf(len(problems) > 1, theme.Danger, fmt.Sprintf(" +%d", len(problems)-1))
		alerts = append(alerts, withKey(s, first.Then(more), kit.KeyStatus))
	}
	rules := humanize.Plural(len(control.Rules), "rule")
	armed := len(slices.DeleteFunc(slices.Clone(control.Rules), func(r fleet.RuleState) bool { return !r.Armed }))
	if armed == len(control.Rules) {
		return append(alerts, draw.TextIf(armed > 0, theme.Good, rules+" armed"))
	}
	return append(alerts,
		withKey(s, draw.Text(theme.Danger, fmt.Sprintf("%d of %s armed", armed, rules)), kit.KeyStatus))
}

func readingAlerts(s kit.Scene) []draw.Line {
	snapshot := s.Snapshot
	unread := snapshot.UnreadRoots()
	folders := draw.Text(theme.Danger, humanize.Plural(unread, "Claude folder")+" not read")
	damaged := humanize.Plural(len(snapshot.Damage), "damaged file")
	if lines := snapshot.DamagedLines(); lines > 0 {
		damaged = humanize.Plural(lines, "damaged line")
	}
	unpriced := draw.Text(theme.Warn, "no price for "+strings.Join(snapshot.Unpriced, ", ")).Clip(44)

	alerts := []draw.Line{draw.TextIf(snapshot.Loading, theme.Info, "loading history…")}
	add := func(holds bool, alert draw.Line) {
		if holds {
			alerts = append(alerts, withKey(s, alert, kit.KeyStatus))
		}
	}
	add(unread > 0 && len(snapshot.Sessions) > 0, folders)
	add(len(snapshot.Damage) > 0, draw.Text(theme.Warn, damaged))
	add(len(snapshot.Unpriced) > 0, unpriced)
	return alerts
}

func limitGauges(s kit.Scene) (lines []draw.Line) {
	const width = 6
	for _, host := range s.Snapshot.Machines() {
		label := "Today" + kit.If(len(s.Snapshot.Hosts) > 0, " on "+fleet.HostLabel(host))
		if budget := s.Snapshot.Control.BudgetOn(fleet.DayOn(host)); budget != nil {
			lines = append(lines, gauges.Dollars(label, budget.Used, budget.Max, width))
		}
	}
	for _, window := range s.Snapshot.Control.Quota {
		lines = append(lines, gauges.Quota(s.Clock, window, width))
	}
	return lines
}
