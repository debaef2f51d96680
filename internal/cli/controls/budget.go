package controls

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
)

func budgetCommand(a *app.App) *cobra.Command {
	var then string
	cmd := &cobra.Command{
		Use:   "budget ID|day USD|+USD|off",
		Short: "Limit what a session, a subtree or the day may spend",
		Long: "Limit what a session, an agent's subtree, a workflow run or each local day may spend, " +
			"past spend included.\n" +
			"+USD allows that much more from now. It holds with no fleettop open, " +
			"and takes the place of a rule on the same\n" +
			"session or subtree. Raising or removing it lifts all that it set, except the kills.",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			action := fleet.ActBudget.On(fleet.ParseRef(args[0]))
			action.Then = fleet.BudgetAction(strings.ToLower(then))
			if cmd.Flags().Changed("then") && !slices.Contains(fleet.BudgetActions(), action.Then) {
				return app.WrongUsage(fmt.Sprintf("--then is %q; use kill, pause, freeze, warn or wrap-up", then))
			}
			amount, err := fleet.ParseAmount(args[1])
			if err != nil {
				return app.UsageError{Cause: err}
			}
			action.Amount = amount
			if strings.EqualFold(args[0], fleet.BudgetDay) {
				return a.LoadAndAct(cmd, local.Today, action)
			}
			return a.LoadAndAct(cmd, local.LiveProjects, action)
		},
	}
	cmd.Flags().StringVar(&then, "then", "",
		"the `action` when it is spent: kill, pause, freeze, warn or wrap-up (default: kill, or with +USD what it was)")
	_ = cmd.RegisterFlagCompletionFunc("then",
		cobra.FixedCompletions([]string{"kill", "pause", "freeze", "warn", "wrap-up"},
			cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
