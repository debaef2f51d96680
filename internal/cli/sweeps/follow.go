package sweeps

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

// follower follows a sweep from a command until it ends.
type follower struct {
	app          *app.App
	cmd          *cobra.Command
	detach, json bool
	only         []int // the items of a retry

	wave    int
	waiting string       // the reason for which it was last said to wait
	failed  map[int]bool // the failures that have been said
	drawn   time.Time
}

func newFollower(a *app.App, cmd *cobra.Command) *follower {
	f := &follower{app: a, cmd: cmd, failed: map[int]bool{}}
	cmd.Flags().BoolVar(&f.detach, "detach", false, "print the sweep's id and return at once")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the outcome as JSON")
	return f
}

// skipFailures keeps old failures from being said as if they were news, apart from those of the items that run again.
func (f *follower) skipFailures(view sweep.View, again []int) {
	for i := range view.Items() {
		_, runs := slices.BinarySearch(again, i)
		f.failed[i] = view.Jobs[i].Status == fleet.ItemFailed && !runs
	}
}

func (f *follower) run(e *engine.Engine, view sweep.View) error {
	ctx := f.cmd.Context()
	if _, err := view.Refresh(); err != nil {
		return err
	}
	if f.detach && f.json {
		return writeOutcome(f.app, f.cmd.OutOrStdout(), view)
	} else if f.detach {
		output.Say(f.cmd.OutOrStdout(), view.ID)
		return nil
	}
	output.Say(f.cmd.ErrOrStderr(), "Sweep "+view.ID+" is running; Ctrl-C stops it.")
	progress := func() bool { f.progress(view); return false }
	err := view.Follow(ctx, progress)
	if ctx.Err() != nil {
		ctx := context.WithoutCancel(ctx)
		if _, err = take(ctx, e, view, fleet.Action{Kind: fleet.ActKill}, unasked); err == nil {
			err = view.Follow(ctx, progress)
		}
	}
	f.clearBar()
	if err != nil {
		return err
	}
	if !view.Piloted || ctx.Err() != nil || f.only != nil || !f.goesOn(view) {
		return f.finish(view)
	}
	if !view.Exited { // the review has set it going
		return f.run(e, view)
	}
	if _, err := take(ctx, e, view, fleet.Action{Kind: fleet.ActResume}, unasked); err != nil {
		output.Say(f.cmd.ErrOrStderr(), err.Error())
		return f.finish(view)
	}
	return f.run(e, view)
}

// goesOn asks at a pilot's end, and opens the review as often as that is asked for.
func (f *follower) goesOn(view sweep.View) bool {
	out := f.cmd.ErrOrStderr()
	for view.Piloted && view.Exited {
		if view.Status != fleet.SweepPaused && f.app.Yes { // most of it failed
			return false
		}
		output.Say(out, "Sweep "+view.ID+" is "+string(view.Status)+": "+view.Reason)
		output.Say(out, flagLines(view)...)
		answer, _ := f.app.Ask("Go on with the rest? (r reviews the pilot first)", "y/N/r")
		if answer != "r" && answer != "review" {
			return app.IsYes(answer)
		}
		if err := f.app.Review(f.cmd.Context(), view.Folder.Ref()); err != nil {
			output.Say(out, err.Error())
		}
		if _, err := view.Refresh(); err != nil {
			return false
		}
	}
	return !view.Exited
}

// flagLines lists the first of the notes for a reviewer.
func flagLines(view sweep.View) (lines []string) {
	const most = 10
	for i := range view.Items() {
		for _, note := range view.Jobs[i].Notes() {
			lines = append(lines, safetext.Line("Note: "+view.Plan.Items[i]+": "+note))
		}
	}
	if len(lines) > most {
		return append(lines[:most], fmt.Sprintf("and %d more notes", len(lines)-most))
	}
	return lines
}

// succeeded reports whether all that the command asked for has come about.
func (f *follower) succeeded(view sweep.View) bool {
	if f.only == nil {
		return view.Successful()
	}
	return !slices.ContainsFunc(f.only, func(index int) bool { return !view.Jobs[index].Status.Answered() }) &&
		journal.CountWith(view.Reducers(), fleet.ItemFailed) == 0
}

func (f *follower) finish(view sweep.View) error {
	if f.json {
		output.Say(f.cmd.ErrOrStderr(), sweepEnding(f.app, view)...)
		if err := writeOutcome(f.app, f.cmd.OutOrStdout(), view); err != nil {
			return err
		}
	} else {
		output.Say(f.cmd.OutOrStdout(), sweepEnding(f.app, view)...)
	}
	if !f.succeeded(view) {
		return app.ErrReported
	}
	return nil
}

// progress says each new failure, and redraws the bar or, in a log, adds a line for each wave.
func (f *follower) progress(view sweep.View) {
	if time.Since(f.drawn) < time.Duration(len(view.Jobs))*10*time.Microsecond && !view.Exited {
		return // a look at every item of a very large sweep is not free
	}
	f.drawn = time.Now()
	out := f.cmd.ErrOrStderr()
	for i := range view.Items() {
		if job := &view.Jobs[i]; job.Status == fleet.ItemFailed && !f.failed[i] {
			f.failed[i] = true
			f.clearBar()
			output.Say(out, safetext.Line("failed: "+view.Plan.Items[i]+": "+humanize.Gist(job.Error, 300)))
		}
	}
	if view.Status == fleet.SweepRunning && view.Reason != f.waiting {
		f.waiting = view.Reason
		f.clearBar()
		output.Say(out, cmp.Or(view.Reason, "The quota is back."))
	}
	width, _, err := term.GetSize(os.Stderr.Fd())
	if err == nil {
		fmt.Fprint(out, "\r", ansi.Truncate(progressLine(view), max(width-1, 20), "…"), ansi.EraseLineRight)
	} else if view.Wave != f.wave {
		f.wave = view.Wave
		output.Say(out, progressLine(view))
	}
}

func (f *follower) clearBar() {
	if app.IsTerminal(os.Stderr) {
		fmt.Fprint(f.cmd.ErrOrStderr(), "\r", ansi.EraseLineRight)
	}
}

func progressLine(view sweep.View) string {
	const cells = 16
	failed := journal.CountWith(view.Items(), fleet.ItemFailed)
	total := len(view.Items())
	ended := failed + journal.CountWith(view.Items(), fleet.ItemSucceeded) + journal.CountWith(view.Items(),
		fleet.ItemUnchanged)
	filled := cells * ended / total
	parts := []string{
		fmt.Sprintf("%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", cells-filled), ended, total),
	}
	if failed > 0 {
		parts = append(parts, fmt.Sprint(failed, " failed"))
	}
	switch {
	case view.Status != fleet.SweepRunning:
		parts = append(parts, string(view.Status))
	case view.Reason != "":
		parts = append(parts, "waiting for the quota")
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
func sweepEnding(a *app.App, view sweep.View) []string {
	next := "Next: fleettop "
	if host := a.HostName(); host != "" {
		next += "--host " + safetext.ShellWord(host) + " "
	}
	s := view.Sweep()
	var unchanged string
	if s.Unchanged > 0 {
		unchanged = fmt.Sprint(s.Unchanged, " unchanged, ")
	}
	lines := []string{fmt.Sprintf("Sweep %s %s: %d of %d succeeded, %s%d failed, %s",
		s.ID, strings.ReplaceAll(string(s.Status), "_",
			" "), s.Succeeded, len(s.Items), unchanged, s.Failed, view.Cost().Dollars())}
	if s.Reason != "" && (!s.Piloted || s.Status != fleet.SweepPaused) {
		lines = append(lines, "Why: "+s.Reason)
	}
	totals := view.Totals().Numbers()
	if s.Count != nil {
		totals["count"] = json.Number(fmt.Sprint(*s.Count))
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		lines = append(lines, fmt.Sprintf("Total %s: %s", name, totals[name]))
	}
	if flagged := itemsWhere(view, func(job *journal.Job) bool { return len(job.Notes()) > 0 }); len(flagged) > 0 {
		lines = append(lines, "Flagged for a reviewer: "+humanize.Plural(len(flagged), "item"))
	}
	if s.Report != "" {
		lines = append(lines, "Report: "+fleet.OnHost(a.HostName(), s.Report))
	}
	resume := next + "sweep resume " + s.ID
	switch {
	case s.Status == fleet.SweepOverBudget:
		lines = append(lines, resume+" --budget USD")
	case s.Status != fleet.SweepCompleted:
		lines = append(lines, resume)
	case !view.Successful():
		lines = append(lines, resume+" --failed")
	}
	if s.Edits && s.Done() > 0 || s.Piloted {
		lines = append(lines, next+"sweep review "+s.ID)
	}
	if s.Edits && s.Succeeded > 0 {
		lines = append(lines, next+"sweep apply "+s.ID)
	}
	return lines
}
