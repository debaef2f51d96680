package cli

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet/control"
	"fleettop/internal/safetext"
)

func logCommand(a *app) *cobra.Command {
	var asJSON bool
	var count uint16
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the actions taken, by whom or by which rule, and their outcomes",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.options()
			if err != nil {
				return err
			}
			entries := control.Open(opts.Dirs.State).Log(int(count))
			if asJSON {
				for _, entry := range entries {
					if err := writeJSON(cmd.OutOrStdout(), entry, false); err != nil {
						return err
					}
				}
				return nil
			}
			if len(entries) == 0 {
				say(cmd.ErrOrStderr(), "no action has been taken yet")
				return nil
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "TIME\tBY\tACTION\tTARGET\tOUTCOME")
			for _, entry := range entries {
				outcome := entry.Outcome
				if entry.Reason != "" {
					outcome += " — " + entry.Reason
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", entry.At.Local().Format(time.DateTime),
					safetext.Line(entry.By), safetext.Line(string(entry.Action)), safetext.Line(entry.Target), safetext.Line(outcome))
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().Uint16VarP(&count, "lines", "n", 50, "print the last `N` entries")
	return cmd
}
