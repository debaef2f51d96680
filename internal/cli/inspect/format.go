package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/humanize"
)

// placeholder is a figure that ls --format can print.
type placeholder struct {
	name, help string
	value      func(*fleet.Snapshot, selection) string
}

func placeholders() []placeholder {
	count := func(matches func(*fleet.Agent) bool) func(*fleet.Snapshot, selection) string {
		return func(_ *fleet.Snapshot, chosen selection) string {
			total := 0
			for _, node := range chosen {
				for _, agent := range node.Agents() {
					if matches(agent) {
						total++
					}
				}
			}
			return strconv.Itoa(total)
		}
	}
	return []placeholder{
		{"sessions", "sessions listed", func(_ *fleet.Snapshot, chosen selection) string {
			return strconv.Itoa(len(chosen))
		}},
		{"running", "agents that have not ended", count(func(a *fleet.Agent) bool { return !a.Status.Ended() })},
		{"agents", "agents spawned", count(func(*fleet.Agent) bool { return true })},
		{"waiting", "sessions that wait on you", func(_ *fleet.Snapshot, chosen selection) string {
			notWaiting := func(n fleet.Node) bool { return n.Session.Status != fleet.SessionWaiting }
			return strconv.Itoa(len(slices.DeleteFunc(slices.Clone(chosen), notWaiting)))
		}},
		{"warnings", "warnings", func(_ *fleet.Snapshot, chosen selection) string {
			return strconv.Itoa(len(chosen.warnings()))
		}},
		{"tokens", "tokens of what is listed", func(_ *fleet.Snapshot, chosen selection) string {
			return humanize.Count(chosen.total().Tokens.Sum())
		}},
		{"cost", "cost of what is listed", func(_ *fleet.Snapshot, chosen selection) string {
			return humanize.Spend(chosen.total())
		}},
		{
			"rate", "cost of the last minute in the sessions listed",
			func(snapshot *fleet.Snapshot, chosen selection) string {
				var sum fleet.Spend
				for _, node := range chosen {
					sum.Add(node.Session.SpendSince(snapshot.At.Add(-time.Minute)))
				}
				return humanize.Spend(sum)
			},
		},
		{"today", "cost since local midnight, in all sessions", func(snapshot *fleet.Snapshot, _ selection) string {
			return humanize.Spend(snapshot.SpendSince(fleet.Midnight(snapshot.At)))
		}},
	}
}

func formatHelp() string {
	var lines []string
	for _, p := range placeholders() {
		lines = append(lines, fmt.Sprintf("  %-11s %s", "{"+p.name+"}", p.help))
	}
	return strings.Join(lines, "\n")
}

// lineFormat is a template whose placeholders are all known.
type lineFormat string

func parseFormat(template string) (lineFormat, error) {
	for _, after := range strings.Split(template, "{")[1:] {
		name, _, closed := strings.Cut(after, "}")
		if closed && !slices.ContainsFunc(placeholders(), func(p placeholder) bool { return p.name == name }) {
			return "", fmt.Errorf("--format has no placeholder {%s}; it has:\n%s", name, formatHelp())
		}
	}
	return lineFormat(template), nil
}

func (f lineFormat) scope() local.Scope {
	if strings.Contains(string(f), "{today}") {
		return local.Today
	}
	return local.LiveProjects
}

func (f lineFormat) fill(snapshot *fleet.Snapshot, chosen selection) string {
	line := string(f)
	for _, p := range placeholders() {
		if name := "{" + p.name + "}"; strings.Contains(line, name) {
			line = strings.ReplaceAll(line, name, p.value(snapshot, chosen))
		}
	}
	return line
}
