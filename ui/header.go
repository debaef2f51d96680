package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
)

func tabNames() []string { return []string{"Fleet", "Sweeps", "Timeline", "Usage"} }

// drawHeader is the line of tabs, and under it what needs the user's eye, most urgent first.
func (m *Model) drawHeader(s scene) []draw.Line {
	const mostAlertLines = 3
	left := slices.Concat(append([]draw.Line{m.brand()}, m.tabs()...)...)
	lines := []draw.Line{draw.Spread(left, m.summary(s.width-left.Width()-2), s.width-1), nil}
	for _, chip := range slices.Concat(m.pulse.alerts(), controlChips(s), readingChips(s.snapshot), limitGauges(s)) {
		last := len(lines) - 1
		switch {
		case len(lines[last]) == 0:
			lines[last] = draw.Space(1).Then(chip)
		case lines[last].Width()+3+chip.Width() < s.width:
			lines[last] = draw.Join("   ", lines[last], chip)
		case last < mostAlertLines:
			lines = append(lines, draw.Space(1).Then(chip))
		}
	}
	return lines
}

func (m *Model) brand() draw.Line {
	brand := draw.Text(theme.Accent|theme.Bold, " fleettop ")
	if m.opts.Demo {
		brand = brand.Add(theme.Warn|theme.Reverse|theme.Bold, " DEMO ").Add(theme.Text, " ")
	}
	if m.opts.ReadOnly {
		brand = brand.Add(theme.Info, "read-only ")
	}
	return brand
}

func (m *Model) tabs() []draw.Line {
	const numberedFrom = 110
	var tabs []draw.Line
	for i, v := range m.views() {
		tab := draw.Text(theme.Muted, " "+tabNames()[i]+" ")
		if m.width >= numberedFrom {
			tab = draw.Text(theme.Accent, " "+strconv.Itoa(i+1)).Then(tab)
		}
		if v == m.view {
			tab = tab.In(theme.Bold | theme.Selected)
		}
		tabs = append(tabs, tab)
	}
	return tabs
}

func (m *Model) tabAt(x int) view {
	x -= m.brand().Width()
	for i, tab := range m.tabs() {
		if x >= 0 && x < tab.Width() {
			return m.views()[i]
		}
		x -= tab.Width()
	}
	return nil
}

// summary is the fleet in a few words, less those that there is no room for.
func (m *Model) summary(width int) draw.Line {
	p := &m.pulse
	if p.sessions+p.running == 0 {
		return draw.Text(theme.Muted, hintIf(!m.snapshot.Loading, "nothing is live")).Clip(width)
	}
	sessions := draw.Text(theme.Muted, humanize.Plural(p.sessions, "session"))
	running := draw.Text(theme.Muted, "0 running")
	if p.running > 0 {
		running = draw.Text(theme.Good|theme.Bold, strconv.Itoa(p.running)+" running")
	}
	var rate, spark draw.Line
	if p.busy && slices.Max(p.spark[:]) > 0 {
		m.clock.redrawIn(time.Second)
		rate, spark = draw.Text(theme.Bold, humanize.USD(p.perMinute)+"/min"), draw.Spark(theme.Info, p.spark[:])
	}
	for _, line := range []draw.Line{
		draw.Join(" ", draw.Join(" · ", sessions, running, rate), spark),
		draw.Join(" · ", sessions, running, rate),
		draw.Join(" · ", running, rate),
		running,
	} {
		if line.Width() <= width {
			return line
		}
	}
	return nil
}

// chip is a short alert with the key that deals with it.
func chip(style theme.Style, text, key string) draw.Line {
	if key == "" {
		return draw.Text(style, text)
	}
	return draw.Text(style, text).Add(theme.Muted, " (").Add(theme.Accent, key).Add(theme.Muted, ")")
}

func (p *pulse) alerts() []draw.Line {
	var chips []draw.Line
	add := func(count int, style theme.Style, text, key string) {
		if count > 0 {
			chips = append(chips, chip(style, text, key))
		}
	}
	add(p.killsIgnored, theme.Danger|theme.Bold, "✗ kill did not take on "+humanize.Plural(p.killsIgnored, "agent")+": end the session", "E")
	add(p.stopping, theme.Warn, fmt.Sprintf("%d stopping", p.stopping), "")
	add(p.warnings, theme.Warn, "▲ "+humanize.Plural(p.warnings, "warning"), "w")
	add(p.waiting, theme.Warn, fmt.Sprintf("%d waiting on you", p.waiting), "")
	add(p.paused, theme.Info, fmt.Sprintf("%d paused", p.paused), "")
	add(p.halted, theme.Info, fmt.Sprintf("%d halted", p.halted), "U")
	return chips
}

func controlChips(s scene) []draw.Line {
	control := &s.snapshot.Control
	var chips []draw.Line
	if alerts := slices.Concat(control.Alerts, s.snapshot.Problems); len(alerts) > 0 {
		what := draw.Text(theme.Danger, "✗ "+alerts[0].What).Clip(s.width / 2)
		if len(alerts) > 1 {
			what = what.Add(theme.Danger, fmt.Sprintf(" +%d", len(alerts)-1))
		}
		chips = append(chips, what.Then(chip(theme.Danger, "", "i")))
	}
	if rules := len(control.Rules); rules > 0 {
		armed := len(slices.DeleteFunc(slices.Clone(control.Rules), func(r fleet.RuleState) bool { return !r.Armed }))
		if armed == rules {
			chips = append(chips, chip(theme.Good, humanize.Plural(rules, "rule")+" armed", ""))
		} else {
			chips = append(chips, chip(theme.Danger, fmt.Sprintf("%d of %s armed", armed, humanize.Plural(rules, "rule")), "i"))
		}
	}
	return chips
}

func limitGauges(s scene) []draw.Line {
	var chips []draw.Line
	if budget := budgetOn(s.snapshot, fleet.BudgetDay); budget != nil {
		chips = append(chips, gauge("Today", budget.SpentUSD/budget.LimitUSD, 6, spentOf(budget.SpentUSD, budget.LimitUSD)))
	}
	for _, window := range s.snapshot.Control.Quota {
		chips = append(chips, quotaGauge(s.clock, window, 6))
	}
	return chips
}

func quotaGauge(c *clock, window fleet.QuotaWindow, width int) draw.Line {
	name := strings.NewReplacer("five_hour", "5h", "seven_day", "Week").Replace(window.Kind)
	if window.ResetsAt.IsZero() {
		return gauge(name, window.PercentUsed/100, width, fmt.Sprintf("%.0f%%", window.PercentUsed))
	}
	if !window.ResetsAt.After(c.now) {
		return draw.Text(theme.Muted, name+" quota reset at "+c.stamp(window.ResetsAt))
	}
	c.redrawIn(window.ResetsAt.Sub(c.now))
	return gauge(name, window.PercentUsed/100, width, fmt.Sprintf("%.0f%%", window.PercentUsed)).Add(theme.Muted, " resets "+c.stamp(window.ResetsAt))
}

func readingChips(snapshot *fleet.Snapshot) []draw.Line {
	var chips []draw.Line
	if snapshot.Loading {
		chips = append(chips, chip(theme.Info, "loading history…", ""))
	}
	if unread := len(unreadRoots(snapshot)); unread > 0 && len(snapshot.Sessions) > 0 {
		chips = append(chips, chip(theme.Danger, humanize.Plural(unread, "Claude folder")+" not read", "i"))
	}
	if lines := snapshot.DamagedLines(); lines > 0 {
		chips = append(chips, chip(theme.Warn, humanize.Plural(lines, "damaged line"), "i"))
	} else if files := len(snapshot.Damage); files > 0 {
		chips = append(chips, chip(theme.Warn, humanize.Plural(files, "damaged file"), "i"))
	}
	if len(snapshot.Unpriced) > 0 {
		chips = append(chips, draw.Text(theme.Warn, "no price for "+strings.Join(snapshot.Unpriced, ", ")).Clip(44).Then(chip(theme.Warn, "", "i")))
	}
	return chips
}

func unreadRoots(snapshot *fleet.Snapshot) []fleet.Root {
	return slices.DeleteFunc(slices.Clone(snapshot.Roots), func(r fleet.Root) bool { return r.Error == "" })
}
