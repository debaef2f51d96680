package sweeps

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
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
		wait, err := a.OnEveryHost(cmd.Context(), "sweep", "ls", "--json")
		if err != nil {
			return err
		}
		views, unread := e.Options().Sweeps().ReadAll()
		sweeps, unreached := sweepsOf(wait())
		for _, view := range views {
			each := schema.NewSweepSummary(a.HostName(), view.Sweep())
			if *asJSON {
				if each, err = schema.NewSweep(a.HostName(), view.Reader); err != nil {
					return err
				}
			}
			sweeps = append(sweeps, each)
		}
		slices.SortStableFunc(sweeps, func(a, b schema.Sweep) int { return b.Started.Compare(a.Started) })
		switch {
		case *asJSON:
			list := schema.Sweeps{Schema: schema.Version, Sweeps: schema.NeverNull(sweeps)}
			err = output.JSON(cmd.OutOrStdout(), list, true)
		case len(sweeps) == 0:
			output.Say(cmd.ErrOrStderr(), "No sweeps yet; see `fleettop sweep run --help`.")
		default:
			err = writeSweeps(cmd.OutOrStdout(), sweeps)
		}
		return errors.Join(err, unread, unreached)
	}
	return cmd
}

func writeSweeps(w io.Writer, sweeps []schema.Sweep) error {
	rows := output.Table{Align: "llrrrrl"}
	rows.Add("ID", "STATUS", "DONE", "FAILED", "COST", "AGE", "NAME")
	for _, s := range sweeps {
		id := s.ID
		if s.Host != nil {
			id = *s.Host + ":" + id
		}
		rows.Add(id, string(s.Status), fmt.Sprintf("%d/%d", s.Succeeded+s.Unchanged+s.Failed, s.Total),
			fmt.Sprint(s.Failed), humanize.Cost(s.CostUSD, s.Unpriced, false),
			humanize.Duration(time.Since(s.Started)), s.Name)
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
			return writeOutcome(a, cmd.OutOrStdout(), view)
		case *asCSV:
			return report.CSV(cmd.OutOrStdout(), view.Reader)
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		return errors.Join(report.Markdown(out, view.Reader), out.Flush())
	})
}

func writeOutcome(a *app.App, w io.Writer, view sweep.View) error {
	outcome, err := schema.NewSweep(a.HostName(), view.Reader)
	if err != nil {
		return err
	}
	return output.JSON(w, outcome, true)
}
