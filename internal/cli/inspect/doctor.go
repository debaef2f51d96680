package inspect

import (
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
		Long: "Check the Claude folders, Claude Code, the hook, rules, the watcher, damaged files, the history and prices.\n" +
			"It changes nothing, and exits with 1 if a line says FAIL.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := a.Read(cmd.Context(), local.Everything)
			if err != nil {
				return err
			}
			spent, _, err := e.Spendings(cmd.Context())
			if err != nil {
				return err
			}
			return app.PrintFindings(doctor.Findings(cmd.Context(), e.Options(), e.Snapshot(), spent))
		},
	}
}
