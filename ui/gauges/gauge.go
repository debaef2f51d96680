// Package gauges draws what is used against its limit: one gauge, or the box of them above a list.
package gauges

import (
	"fmt"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

const labelWidth = 8

// Labelled is a gauge of a share from 0 to 1, between its label and its reading.
func Labelled(label string, share float64, width int, reading string) draw.Line {
	return draw.Join(" ", draw.Text(theme.Muted, label), draw.Gauge(share, width), draw.Text(theme.Bold, reading))
}

// Cap is a count against one of Claude Code's caps.
func Cap(label string, used int, limit fleet.Cap, width int) draw.Line {
	if limit.Limit == nil {
		return draw.Text(theme.Muted, label+" ").Add(theme.Bold, strconv.Itoa(used)).Add(theme.Muted, " (no cap)")
	}
	return Labelled(label, float64(used) / *limit.Limit, width, fmt.Sprintf("%d/%.0f", used, *limit.Limit))
}

// Dollars is spend against a limit.
func Dollars(label string, spent, limit float64, width int) draw.Line {
	return Labelled(label, spent/limit, width, SpentOf(spent, limit))
}

// SpentOf is the reading of Dollars.
func SpentOf(spent, limit float64) string { return humanize.USD(spent) + "/" + humanize.USD(limit) }

// Quota is one window of a subscription.
func Quota(clock *kit.Clock, window fleet.QuotaWindow, width int) draw.Line {
	name := fleet.OnHost(window.Host, strings.NewReplacer("five_hour", "5h", "seven_day", "Week").Replace(window.Kind))
	gauge := Labelled(name, window.PercentUsed/100, width, fmt.Sprintf("%.0f%%", window.PercentUsed))
	switch {
	case window.ResetsAt.IsZero():
		return gauge
	case !window.ResetsAt.After(clock.Now):
		return draw.Text(theme.Muted, name+" quota reset at "+clock.Stamp(window.ResetsAt))
	}
	clock.RedrawIn(window.ResetsAt.Sub(clock.Now))
	return gauge.Add(theme.Muted, " resets "+clock.Stamp(window.ResetsAt))
}

// withLabel lines a value up with the gauges.
func withLabel(label string, value draw.Line) draw.Line {
	if len(value) == 0 {
		return nil
	}
	return draw.Text(theme.Muted, label).Fit(labelWidth).Then(value)
}
