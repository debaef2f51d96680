package cli

import (
	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
)

func hooksCommand(a *app) *cobra.Command {
	change := func(use, short string, kind fleet.ActionKind) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.options()
			if err == nil {
				_, err = a.act(cmd, engine.New(opts), fleet.Action{Kind: kind})
			}
			return err
		}}
	}
	status := func(cmd *cobra.Command, _ []string) error {
		e, err := a.loadToAct(cmd.Context(), engine.LiveTrees)
		if err != nil {
			return err
		}
		return printFindings(e.InstallFindings())
	}
	cmd := &cobra.Command{Use: "hooks", Short: "Install, remove or check the hook and the plugin that stop agents", Args: cobra.NoArgs, RunE: status}
	cmd.AddCommand(
		change("install", "Add the hook and the plugin to Claude Code's folder", fleet.ActInstallHooks),
		change("uninstall", "Remove the hook and the plugin, and restore settings.json", fleet.ActUninstallHooks),
		&cobra.Command{Use: "status", Short: "Say what is installed, and which route each live session has", Args: cobra.NoArgs, RunE: status},
	)
	return cmd
}
