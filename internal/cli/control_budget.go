package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
)

func budgetCommand(a *app) *cobra.Command {
	var then string
	cmd := &cobra.Command{
		Use:   "budget ID|day USD|off",
		Short: "Limit what a session, a subtree or the day may spend",
		Long: "Limit what a session, an agent's subtree, a workflow run or each local day may spend, past spend included.\n" +
			"It holds with no fleettop open. Raising or removing it lifts all that it set, except the kills.",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			action := fleet.Action{Kind: fleet.ActBudget, IDs: args[:1], Then: fleet.BudgetAction(strings.ToLower(then))}
			if !slices.Contains(fleet.BudgetActions(), action.Then) {
				return wrongUsage(fmt.Sprintf("--then is %q; use kill, pause, freeze or warn", then))
			}
			if !strings.EqualFold(args[1], "off") {
				usd, err := strconv.ParseFloat(strings.TrimPrefix(args[1], "$"), 64)
				if err != nil || !(usd >= 0) || math.IsInf(usd, 0) {
					return wrongUsage(fmt.Sprintf("%q is not an amount; give dollars, as in 2.50, or off", args[1]))
				}
				action.USD = &usd
			}
			scope, ids := engine.LiveProjects, action.IDs
			if strings.EqualFold(args[0], fleet.BudgetDay) {
				scope, ids = engine.Today, nil
			}
			e, err := a.loadToAct(cmd.Context(), scope, ids...)
			if err == nil {
				_, err = a.act(cmd, e, action)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&then, "then", string(fleet.ThenKill), "the `action` when it is spent: kill, pause, freeze or warn")
	_ = cmd.RegisterFlagCompletionFunc("then", cobra.FixedCompletions([]string{"kill", "pause", "freeze", "warn"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
