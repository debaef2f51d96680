// Package controls is the commands that stop, hold and limit agents.
package controls

import (
	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
)

// Commands returns them all.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		killCommand(a),
		haltCommand(a),
		wrapUpCommand(a),
		liftCommand(a, fleet.ActUnkill, "Lift a kill or a wrap-up, so that the agents can be continued",
			"Ask the session to continue the agent."),
		markCommand(a, fleet.ActPause,
			"Hold agents, workflow runs, sessions or sweeps at their next request or tool call",
			"No work is lost: what was held goes on at resume. A pause covers everything under its target."),
		liftCommand(a, fleet.ActResume, "Lift a pause or a halt",
			"It lifts those on each ID and on everything under it."),
		markCommand(a, fleet.ActFreeze, "Keep sessions or agents from starting more agents",
			"The agents that are running go on."),
		liftCommand(a, fleet.ActUnfreeze, "Lift a freeze", "Agents that were killed stay killed."),
		budgetCommand(a),
		approveCommand(a),
		denyCommand(a),
		answerCommand(a),
		dismissCommand(a),
		sayCommand(a),
		jumpCommand(a),
		shellsCommand(a),
		logCommand(a),
		hooksCommand(a),
	}
}

func markCommand(a *app.App, kind fleet.ActionKind, short, long string) *cobra.Command {
	return &cobra.Command{
		Use:               string(kind) + " ID...",
		Short:             short,
		Long:              short + ". " + long,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.LoadAndAct(cmd, local.LiveTrees, kind.On(fleet.ParseRefs(ids)...))
		},
	}
}

func liftCommand(a *app.App, kind fleet.ActionKind, short, long string) *cobra.Command {
	action := fleet.Action{Kind: kind}
	cmd := &cobra.Command{
		Use:               string(kind) + " ID...|--all",
		Short:             short,
		Long:              short + ". " + long,
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			action.Targets = fleet.ParseRefs(ids)
			if action.All == (len(ids) > 0) {
				return app.WrongUsage("give either the ids to " + string(kind) + " or --all")
			}
			return a.LoadAndAct(cmd, local.LiveProjects, action) // a lift must know whether a budget is spent
		},
	}
	cmd.Flags().BoolVar(&action.All, "all", false, "lift every such mark, except those that a spent limit holds")
	return cmd
}
