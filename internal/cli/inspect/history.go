package inspect

import (
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
)

// HistoryCommand is `fleettop history`.
func HistoryCommand(a *app.App) *cobra.Command {
	var before string
	forget := &cobra.Command{
		Use:   "forget --before DATE",
		Short: "Delete the usage that was kept from before a date",
		Long: "Delete the usage that fleettop has kept from before a date, for every Claude folder.\n" +
			"It deletes no transcript, and what one still holds is counted, and kept, again.",
		Example: "  fleettop history forget --before 2027-01-01",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			at, _, err := parseDate("--before", before, time.Now())
			if err != nil {
				return app.UsageError{Cause: err}
			} else if at.IsZero() {
				return app.WrongUsage("--before needs a date")
			}
			return a.ActOnMachine(cmd, local.LiveTrees, fleet.Action{Kind: fleet.ActForget, Before: at})
		},
	}
	forget.Flags().StringVar(&before, "before", "", "the first `date` to keep (2027-01-31), or a time back (90d)")
	cmd := &cobra.Command{
		Use: "history", Short: "Manage the usage that outlives transcripts", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(forget)
	return cmd
}
