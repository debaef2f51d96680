package sweeps

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/report"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/humanize"
)

func listCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List past and running sweeps", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print each sweep's outcome as JSON")
	cmd.RunE = func(*cobra.Command, []string) error {
		e, err := sweepEngine(a)
		if err != nil {
			return err
		}
		views, unread := e.Options().Sweeps().ReadAll()
		switch {
		case *asJSON:
			err = writeOutcomes(cmd.OutOrStdout(), views)
		case len(views) == 0:
			output.Say(cmd.ErrOrStderr(), "No sweeps yet; see `fleettop sweep run --help`.")
		default:
			err = writeSweeps(cmd.OutOrStdout(), views)
		}
		return errors.Join(err, unread)
	}
	return cmd
}

func writeOutcomes(w io.Writer, views []sweep.View) (err error) {
	list := schema.Sweeps{Schema: schema.Version, Sweeps: make([]schema.Sweep, len(views))}
	for i, view := range views {
		if list.Sweeps[i], err = schema.NewSweep(view.Reader); err != nil {
			return err
		}
	}
	return output.JSON(w, list, true)
}

func writeSweeps(w io.Writer, views []sweep.View) error {
	rows := output.Table{Align: "llrrrrl"}
	rows.Add("ID", "STATUS", "DONE", "FAILED", "COST", "AGE", "NAME")
	for _, view := range views {
		s := view.Sweep()
		rows.Add(s.ID, string(s.Status), fmt.Sprintf("%d/%d", s.Done(), len(s.Items)), fmt.Sprint(s.Failed),
			view.Cost().Dollars(), humanize.Duration(time.Since(s.Started)), s.Name)
	}
	return rows.Print(w)
}

func reportCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report ID",
		Short: "Print a sweep's report as Markdown, JSON or CSV",
		Long: "Print a sweep's report as Markdown, JSON or CSV. It comes from the journal, " +
			"so it is up to date even while the sweep runs.",
	}
	asJSON := cmd.Flags().Bool("json", false, "print the outcome as JSON")
	asCSV := cmd.Flags().Bool("csv", false, "print a row for each item")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	return onSweep(a, cmd, func(_ *engine.Engine, view sweep.View) error {
		switch {
		case *asJSON:
			return writeOutcome(cmd.OutOrStdout(), view)
		case *asCSV:
			return report.CSV(cmd.OutOrStdout(), view.Reader)
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		return errors.Join(report.Markdown(out, view.Reader), out.Flush())
	})
}

func writeOutcome(w io.Writer, view sweep.View) error {
	outcome, err := schema.NewSweep(view.Reader)
	if err != nil {
		return err
	}
	return output.JSON(w, outcome, true)
}
