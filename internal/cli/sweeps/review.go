package sweeps

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

func reviewCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "review ID", Short: "Open the UI on a sweep's items, to accept, reject or retry each"}
	return onSweep(a, cmd, func(_ *engine.Engine, view sweep.View) error {
		return a.Review(cmd.Context(), view.Folder.Ref())
	})
}

func diffCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff ID [ITEM...]",
		Short: "Print the changes of a sweep's items",
		Long: "Print the changes of all of a sweep's items, or of those named, " +
			"each under its status and what a reviewer should know.",
	}
	return onItems(a, cmd, cobra.MinimumNArgs(1), func(_ *engine.Engine, view sweep.View, items []int) error {
		if view.Plan.Repo == nil {
			return errors.New("its workers did not edit, so there is no diff; `fleettop sweep report " + view.ID +
				"` has their results")
		}
		if len(items) == 0 {
			items = itemsWhere(view, func(job *journal.Job) bool { return job.Branch != "" || len(job.Notes()) > 0 })
		}
		if len(items) == 0 {
			output.Say(cmd.ErrOrStderr(), "No item has a change.")
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		coloured := app.IsTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""
		for _, index := range items {
			work, err := view.Work(cmd.Context(), index)
			if err != nil {
				return errors.Join(err, out.Flush())
			}
			writeDiff(out, view.Item(index), work, coloured)
		}
		return out.Flush()
	})
}

func itemsWhere(view sweep.View, wanted func(*journal.Job) bool) (items []int) {
	for i := range view.Items() {
		if wanted(&view.Jobs[i]) {
			items = append(items, i)
		}
	}
	return items
}

func writeDiff(w io.Writer, item fleet.SweepItem, work fleet.ItemWork, coloured bool) {
	write := func(style ansi.Style, line string) {
		if coloured && len(style) > 0 {
			line = style.Styled(line)
		}
		fmt.Fprintln(w, line)
	}
	var plain ansi.Style
	write(plain.Bold(),
		safetext.Line(strings.TrimSpace(fmt.Sprintf("# %s: %s %s", item.Item, item.Status, item.Review))))
	for _, note := range append(item.Notes, work.Remark) {
		if note != "" {
			write(plain.ForegroundColor(ansi.Yellow), "# "+safetext.Line(note))
		}
	}
	styles := map[fleet.DiffKind]ansi.Style{
		fleet.DiffFile: plain.Bold(), fleet.DiffHunk: plain.ForegroundColor(ansi.Cyan),
		fleet.DiffAdded: plain.ForegroundColor(ansi.Green), fleet.DiffRemoved: plain.ForegroundColor(ansi.Red),
	}
	for _, line := range fleet.DiffLines(work.Diff) {
		write(styles[line.Kind], safetext.Code(line.Text))
	}
}

func verdictCommand(a *app.App, verb string, verdict fleet.Verdict) *cobra.Command {
	cmd := &cobra.Command{
		Use: verb + " ID ITEM...", Short: "Mark items of a sweep as " + string(verdict) + ", for apply",
	}
	return onItems(a, cmd, cobra.MinimumNArgs(2), func(e *engine.Engine, view sweep.View, items []int) error {
		outcome, err := take(cmd.Context(), e, view,
			fleet.Action{Kind: fleet.ActJudge, Items: items, Verdict: verdict}, unasked)
		output.Say(cmd.ErrOrStderr(), outcome.Message)
		return err
	})
}

func applyCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply ID",
		Short: "Gather a sweep's changes onto one new branch",
		Long: "Gather a sweep's changes onto one new branch: those that are accepted, " +
			"and the successful ones with no verdict.\n" +
			"It never touches your checkout. It exits 1 if one of those conflicts or has lost its branch.",
	}
	asJSON := cmd.Flags().Bool("json", false, "print the branch, its items and those left out as JSON")
	onlyAccepted := cmd.Flags().Bool("accepted", false, "take only the items that are accepted")
	return onSweep(a, cmd, func(e *engine.Engine, view sweep.View) error {
		action := fleet.Action{Kind: fleet.ActApply, OnlyAccepted: *onlyAccepted}
		outcome, err := take(cmd.Context(), e, view, action, unasked)
		if err != nil {
			return err
		}
		applied := *outcome.Applied
		if *asJSON {
			err = output.JSON(cmd.OutOrStdout(), schema.NewApplied(applied), true)
		} else {
			writeApplied(cmd.OutOrStdout(), applied)
		}
		leftOut := len(applied.Conflicts) + len(applied.Missing)
		output.Say(cmd.ErrOrStderr(), view.Sweep().ApplyNotes(*onlyAccepted)...)
		summary := fmt.Sprintf("%s gathered and %d left out", humanize.Plural(len(applied.Items), "change"), leftOut)
		if len(applied.Items) > 0 {
			summary += "; take them with `git merge " + applied.Branch + "`"
			if a.Caller != nil {
				summary += " on " + a.Caller.Host
			}
		}
		output.Say(cmd.ErrOrStderr(), summary)
		if err == nil && leftOut > 0 {
			return app.ErrReported
		}
		return err
	})
}

func writeApplied(w io.Writer, applied fleet.Applied) {
	output.Say(w, applied.Branch)
	for _, conflict := range applied.Conflicts {
		output.Say(w, fmt.Sprintf("conflict: %s, on %s, in %s",
			conflict.Item, conflict.Branch, strings.Join(conflict.Files, ", ")))
	}
	for _, missing := range applied.Missing {
		output.Say(w, fmt.Sprintf("missing: %s: %s", missing.Item, missing.Reason))
	}
}

func removeCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "rm ID...",
		Short: "Delete sweeps' state and their items' branches",
		Long: "Delete sweeps' state and their items' branches, after naming any work that is nowhere else.\n" +
			"Their reports, and the branches that apply made, stay.",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeSweeps(a),
		RunE: func(cmd *cobra.Command, names []string) error {
			e, err := sweepEngine(a)
			if err != nil {
				return err
			}
			var views []sweep.View
			var onHosts []fleet.Ref
			for _, name := range names { // all are found first, as `last` moves
				view, onHost, err := find(cmd.Context(), a, e, name)
				switch {
				case err != nil:
					return err
				case onHost.Host != "":
					onHosts = append(onHosts, onHost)
				case !slices.ContainsFunc(views, func(other sweep.View) bool { return other.ID == view.ID }):
					views = append(views, view)
				}
			}
			for _, view := range views {
				outcome, fault := take(cmd.Context(), e, view, fleet.Action{Kind: fleet.ActRemove}, asked(a, cmd))
				output.Say(cmd.ErrOrStderr(), outcome.Message)
				err = errors.Join(err, fault)
			}
			return errors.Join(err, removeOnHosts(a, cmd, onHosts))
		},
	}
}
