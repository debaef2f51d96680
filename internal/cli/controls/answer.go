package controls

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
)

// answering gives a command whose first argument is an item of the inbox, and whose others are the user's words.
func answering(a *app.App, kind fleet.ActionKind, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.LoadAndAct(cmd, local.LiveTrees, kind.For(args[0], args[1:]...))
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) (ids []string,
		_ cobra.ShellCompDirective) {
		if len(args) == 0 {
			for _, item := range a.ToComplete(cmd.Context()).Inbox() {
				ids = append(ids, cobra.CompletionWithDesc(item.ID, output.Shorten(item.Text, 60)))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func approveCommand(a *app.App) *cobra.Command {
	return answering(a, fleet.ActApprove, &cobra.Command{
		Use:   "approve ID",
		Short: "Allow one tool call that waits in the inbox",
		Long: "Allow the one tool call that has this id in the inbox, and print it. Named by its session or agent,\n" +
			"the call is shown and confirmed first. It is refused inside an agent's tool call.",
		Args: cobra.ExactArgs(1),
	})
}

func denyCommand(a *app.App) *cobra.Command {
	return answering(a, fleet.ActDeny, &cobra.Command{
		Use:   "deny ID [REASON]",
		Short: "Refuse one tool call that waits in the inbox",
		Long:  "Refuse one tool call, or decline a question. The thread is told the reason, and goes on.",
		Args:  cobra.MinimumNArgs(1),
	})
}

func answerCommand(a *app.App) *cobra.Command {
	return answering(a, fleet.ActAnswer, &cobra.Command{
		Use:   "answer ID TEXT...",
		Short: "Answer a question in the inbox, or give a session its next prompt",
		Long: "Answer a question with an option's number or label, several between commas where it allows that, or\n" +
			"your own words. Several questions take one argument each. On a turn that has ended, " +
			"TEXT is the next prompt.",
		Args: cobra.MinimumNArgs(2),
	})
}

func dismissCommand(a *app.App) *cobra.Command {
	action := fleet.Action{Kind: fleet.ActDismiss}
	cmd := answering(a, action.Kind, &cobra.Command{
		Use:   "dismiss ID|--all",
		Short: "Take the end of a turn or of a sweep out of the inbox",
		Args:  cobra.MaximumNArgs(1),
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if action.All == (len(args) > 0) {
			return app.WrongUsage("give either the id to dismiss or --all")
		}
		action.Need = cmp.Or(args...)
		a.Since = time.Now() // so that the sweeps which have ended are read
		return a.LoadAndAct(cmd, local.LiveTrees, action)
	}
	cmd.Flags().BoolVar(&action.All, "all", false, "dismiss all but the prompts that wait for an answer")
	return cmd
}

func sayCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "say ID TEXT...",
		Short: "Send a running agent or a session a message",
		Long: "Send a running agent or a session a message, which it reads at its next request. " +
			"A session at rest takes it\nas its next prompt.",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			action := fleet.ActSay.On(fleet.ParseRef(args[0]))
			action.Words = args[1:]
			return a.LoadAndAct(cmd, local.LiveTrees, action)
		},
	}
}

func jumpCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:               "jump ID",
		Short:             "Switch tmux to a session's pane",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.LoadAndAct(cmd, local.LiveTrees, fleet.ActJump.On(fleet.ParseRef(args[0])))
		},
	}
}
