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
			"session or subtree. Raising or removing it lifts all that it set, except the kills.\n" +
			"A day's budget is for one machine: this one, each that --host names, or that of HOST:day.",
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
			if hosts, isDay := daysOf(args[0], a.Hosts); isDay {
				action.Targets = nil
				for _, host := range hosts {
					action.Targets = append(action.Targets, fleet.DayOn(host))
				}
				a.Hosts = slices.DeleteFunc(hosts, func(host string) bool { return host == "" })
				a.NoHosts = len(a.Hosts) == 0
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

// daysOf returns the machines whose day a target names, if it names a day.
func daysOf(target string, named []string) (hosts []string, isDay bool) {
	at := strings.LastIndexByte(target, ':')
	switch {
	case !strings.EqualFold(target[at+1:], fleet.BudgetDay):
		return nil, false
	case at > 0 && target[:at] != fleet.ThisMachine:
		return []string{target[:at]}, true
	case at < 0 && len(named) > 0:
		return slices.Clone(named), true
	}
	return []string{""}, true
}
