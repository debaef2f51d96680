package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

// sweepFollower follows a sweep from a command until it ends.
type sweepFollower struct {
	app          *app
	cmd          *cobra.Command
	detach, json bool

	wave   int
	failed map[int]bool // the failures that have been said
	drawn  time.Time
}

func newSweepFollower(a *app, cmd *cobra.Command) *sweepFollower {
	f := &sweepFollower{app: a, cmd: cmd, failed: map[int]bool{}}
	cmd.Flags().BoolVar(&f.detach, "detach", false, "print the sweep's id and return at once")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the outcome as JSON")
	return f
}

func (f *sweepFollower) run(e *engine.Engine, view sweep.View) error {
	ctx := f.cmd.Context()
	if _, err := view.Refresh(); err != nil {
		return err
	}
	if f.detach && f.json {
		return writeOutcome(f.cmd.OutOrStdout(), view)
	} else if f.detach {
		say(f.cmd.OutOrStdout(), view.ID)
		return nil
	}
	say(f.cmd.ErrOrStderr(), "Sweep "+view.ID+" is running; Ctrl-C stops it.")
	progress := func() bool { f.progress(view); return false }
	err := view.Follow(ctx, progress)
	if ctx.Err() != nil {
		ctx := context.WithoutCancel(ctx)
		if _, err = e.TellSweep(ctx, view, sweep.Request{Kind: fleet.ActKill}); err == nil {
			err = view.Follow(ctx, progress)
		}
	}
	f.clearBar()
	if err != nil {
		return err
	}
	if !view.Piloted || ctx.Err() != nil {
		return f.finish(view)
	}
	say(f.cmd.ErrOrStderr(), "Sweep "+view.ID+" is paused: "+view.Reason)
	if f.app.confirm("Go on with the rest?") != nil {
		return f.finish(view)
	}
	if _, err := e.TellSweep(ctx, view, sweep.Request{Kind: fleet.ActResume}); err != nil {
		say(f.cmd.ErrOrStderr(), err.Error())
		return f.finish(view)
	}
	return f.run(e, view)
}

func (f *sweepFollower) finish(view sweep.View) error {
	if f.json {
		say(f.cmd.ErrOrStderr(), sweepEnding(view)...)
		if err := writeOutcome(f.cmd.OutOrStdout(), view); err != nil {
			return err
		}
	} else {
		say(f.cmd.OutOrStdout(), sweepEnding(view)...)
	}
	if !view.Successful() {
		return errReported
	}
	return nil
}

// progress says each new failure, and redraws the bar or, in a log, adds a line for each wave.
func (f *sweepFollower) progress(view sweep.View) {
	if time.Since(f.drawn) < time.Duration(len(view.Jobs))*10*time.Microsecond && !view.Exited {
		return // a look at every item of a very large sweep is not free
	}
	f.drawn = time.Now()
	out := f.cmd.ErrOrStderr()
	for i := range view.Items() {
		if job := &view.Jobs[i]; job.Status == fleet.ItemFailed && !f.failed[i] {
			f.failed[i] = true
			f.clearBar()
			say(out, safetext.Line("failed: "+view.Plan.Items[i]+": "+journal.Clip(job.Error, 300)))
		}
	}
	width, _, err := term.GetSize(os.Stderr.Fd())
	if err == nil {
		fmt.Fprint(out, "\r", ansi.Truncate(progressLine(view), max(width-1, 20), "…"), ansi.EraseLineRight)
	} else if view.Wave != f.wave {
		f.wave = view.Wave
		say(out, progressLine(view))
	}
}

func (f *sweepFollower) clearBar() {
	if isTerminal(os.Stderr) {
		fmt.Fprint(f.cmd.ErrOrStderr(), "\r", ansi.EraseLineRight)
	}
}

func progressLine(view sweep.View) string {
	const cells = 16
	failed, total := journal.Tally(view.Items(), fleet.ItemFailed), len(view.Items())
	ended := failed + journal.Tally(view.Items(), fleet.ItemSucceeded)
	filled := cells * ended / total
	parts := []string{fmt.Sprintf("%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", cells-filled), ended, total)}
	if failed > 0 {
		parts = append(parts, fmt.Sprint(failed, " failed"))
	}
	switch {
	case view.Status != fleet.SweepRunning:
		parts = append(parts, string(view.Status))
	case len(view.Reducers()) > 0:
		parts = append(parts, "reducing")
	case view.Width < view.Plan.Spec.Wave:
		parts = append(parts, fmt.Sprintf("rate limited: %d at once", view.Width))
	case !view.Plan.Spec.Rolling:
		parts = append(parts, fmt.Sprintf("wave %d/%d", view.Wave, view.Plan.Waves()))
	}
	parts = append(parts, view.Cost().Dollars())
	if toGo := view.ToGo(); toGo != nil {
		parts = append(parts, fmt.Sprintf("%s and %s to go", humanize.Duration(toGo.Time), humanize.USD(toGo.USD)))
	}
	return strings.Join(parts, " · ")
}

// sweepEnding says how a sweep ended, and what can be done next.
func sweepEnding(view sweep.View) []string {
	s := view.Sweep()
	lines := []string{fmt.Sprintf("Sweep %s %s: %d of %d succeeded, %d failed, %s",
		s.ID, strings.ReplaceAll(string(s.Status), "_", " "), s.Succeeded, len(s.Items), s.Failed, view.Cost().Dollars())}
	if s.Reason != "" && !s.Piloted {
		lines = append(lines, "Why: "+s.Reason)
	}
	if s.Count != nil {
		lines = append(lines, fmt.Sprint("Total count: ", *s.Count))
	}
	if s.Report != "" {
		lines = append(lines, "Report: "+s.Report)
	}
	resume := "Next: fleettop sweep resume " + s.ID
	switch {
	case s.Status == fleet.SweepOverBudget:
		lines = append(lines, resume+" --budget USD")
	case s.Status != fleet.SweepCompleted:
		lines = append(lines, resume)
	case !view.Successful():
		lines = append(lines, resume+" --failed")
	}
	if s.Edits && s.Succeeded > 0 {
		lines = append(lines, "Next: fleettop sweep apply "+s.ID)
	}
	return lines
}
