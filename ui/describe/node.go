// Package describe has the few words on a session, an agent or a sweep that more than one view shows.
package describe

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// Status is a status in its colour.
func Status(status string) draw.Line { return draw.Text(StatusStyle(status), status) }

// StatusStyle is the colour of a node's status.
func StatusStyle(status string) theme.Style {
	switch status {
	case "running", "busy":
		return theme.Good
	case "waiting", "stopping", "asks":
		return theme.Warn | theme.Bold
	case "orphaned", "interrupted", "over budget", "stopped", "cut off", "reporting":
		return theme.Warn
	case "paused", "pausing", "finished":
		return theme.Info
	case "failed", "killed":
		return theme.Danger
	}
	return theme.Muted
}

// NeedStyle is the colour of what waits for the user.
func NeedStyle(kind fleet.NeedKind) theme.Style {
	switch kind {
	case fleet.NeedFailed:
		return theme.Danger
	case fleet.NeedFinished:
		return theme.Info
	}
	return theme.Warn
}

// Doing fits what a thread does into a width. Of a call on a path, it keeps the end.
func Doing(style theme.Style, text string, width int) draw.Line {
	const longest = 1024
	line := draw.Text(style, text[:min(len(text), longest)])
	tool, argument, _ := strings.Cut(text, " ")
	onFile := slices.Contains([]string{"Read", "Edit", "Write", "NotebookEdit"}, strings.TrimSuffix(tool, ":"))
	if line.Width() <= width || !onFile {
		return line
	}
	head := draw.Text(style, tool+" ")
	return head.Then(draw.Text(style, argument).ClipLeft(width - head.Width()))
}

// Age is how long a node has run, or ran.
func Age(clock *kit.Clock, node fleet.Node) string {
	switch life := node.Lifetime(); {
	case life.Start.IsZero():
		return ""
	case !life.End.IsZero():
		return humanize.Duration(life.Length())
	case node.Status() == string(fleet.Running):
		return clock.Since(life.Start)
	default:
		return clock.RoughlySince(life.Start)
	}
}

// Phases says how far each phase of a workflow run has come.
func Phases(run *fleet.Run) draw.Line {
	var line draw.Line
	for _, phase := range run.Phases {
		style := theme.Muted
		if phase.Ended < phase.Agents {
			style = theme.Good
		}
		line = draw.Join(" → ", line, draw.Text(style, fmt.Sprintf("%s %d/%d", phase.Title, phase.Ended, phase.Agents)))
	}
	return line
}

// SweepTitle heads what is shown of a sweep.
func SweepTitle(sweep *fleet.Sweep) draw.Line {
	return draw.Text(theme.Info|theme.Bold, "sweep ").Add(theme.Bold, sweep.Name).Add(theme.Muted, " · "+sweep.ID)
}

// SweepProgress says how far a sweep has come.
func SweepProgress(sweep *fleet.Sweep, width int) draw.Line {
	line := draw.Text(theme.Text, fmt.Sprintf("%d/%d", sweep.Done(), len(sweep.Items)))
	if sweep.Failed > 0 {
		line = line.Add(theme.Muted, ", ").Add(theme.Danger, fmt.Sprintf("%d failed", sweep.Failed))
	}
	if sweep.Live() && !sweep.Rolling {
		return draw.JoinWithin(width, " · ", line,
			draw.Text(theme.Muted, fmt.Sprintf("wave %d/%d", sweep.Wave, sweep.Waves)))
	}
	return line
}
