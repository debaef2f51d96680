package inspect

import (
	"context"

	"github.com/spf13/cobra"

	"fleettop/fleet/engine/doctor"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
)

// DoctorCommand is `fleettop doctor`.
func DoctorCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what works here, what does not, and the fix",
		Long: "Check the Claude folders, Claude Code, the hook, rules, the watcher, damaged files,\n" +
			"the history and prices, here and on each host.\n" +
			"It changes nothing, and exits with 1 if a line says FAIL.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.HereAndOnHosts(cmd.Context(), cmd.OutOrStdout(), func() error { return examine(cmd.Context(), a) })
		},
	}
}

func examine(ctx context.Context, a *app.App) error {
	e, err := a.Read(ctx, local.Everything)
	if err != nil {
		return err
	}
	spent, _, err := e.Spendings(ctx)
	if err != nil {
		return err
	}
	return app.PrintFindings(doctor.Findings(ctx, e.Options(), e.Snapshot(), spent))
}
