package controls

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
)

func logCommand(a *app.App) *cobra.Command {
	var asJSON, debug bool
	var count uint16
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the actions taken, by whom or by which rule, and their outcomes",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.Options()
			if err != nil {
				return err
			}
			store := opts.Installer().Store
			if debug {
				output.Say(cmd.OutOrStdout(), store.DebugLines(int(count))...)
				return nil
			}
			entries := store.Log(int(count))
			if asJSON {
				for _, entry := range entries {
					if err := output.JSON(cmd.OutOrStdout(), schema.LogEntry(entry), false); err != nil {
						return err
					}
				}
				return nil
			}
			if len(entries) == 0 {
				output.Say(cmd.ErrOrStderr(), "no action has been taken yet")
				return nil
			}
			rows := output.Table{Align: "lllll"}
			rows.Add("TIME", "BY", "ACTION", "TARGET", "OUTCOME")
			for _, entry := range entries {
				rows.Add(entry.At.Local().Format(time.DateTime), entry.By, string(entry.Action), entry.Target,
					strings.TrimSuffix(entry.Outcome+" — "+entry.Reason, " — "))
			}
			return rows.Print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().Uint16VarP(&count, "lines", "n", 50, "print the last `N` entries")
	cmd.Flags().BoolVar(&debug, "debug", false, "print what the gate held or refused, and every fault of enforcement")
	cmd.MarkFlagsMutuallyExclusive("json", "debug")
	return cmd
}
