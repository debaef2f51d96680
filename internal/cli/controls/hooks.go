package controls

import (
	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/doctor"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
)

func hooksCommand(a *app.App) *cobra.Command {
	change := func(use, short string, kind fleet.ActionKind) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
				return a.ActOnMachine(cmd, local.LiveTrees, fleet.Action{Kind: kind})
			},
		}
	}
	status := func(cmd *cobra.Command, _ []string) error {
		return a.HereAndOnHosts(cmd.Context(), cmd.OutOrStdout(), func() error {
			e, err := a.Read(cmd.Context(), local.LiveTrees)
			if err == nil {
				err = app.CheckSources(e.Snapshot().Roots, nil)
			}
			if err != nil {
				return err
			}
			return app.PrintFindings(doctor.InstallFindings(e.Options(), e.Snapshot()))
		})
	}
	cmd := &cobra.Command{
		Use: "hooks", Short: "Install, remove or check the hook and the plugin that stop agents", Args: cobra.NoArgs,
		RunE: status,
	}
	cmd.AddCommand(
		change("install", "Add the hook and the plugin to Claude Code's folder", fleet.ActInstallHooks),
		change("uninstall", "Remove the hook and the plugin, and restore settings.json", fleet.ActUninstallHooks),
		&cobra.Command{
			Use: "status", Short: "Say what is installed, and which route each live session has", Args: cobra.NoArgs,
			RunE: status,
		},
	)
	return cmd
}
