package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/humanize"
)

func shellsCommand(a *app.App) *cobra.Command {
	var asJSON bool
	var end []int
	cmd := &cobra.Command{
		Use:   "shells [ID]",
		Short: "List the commands that agents started or left behind, and end those you pick",
		Long: "List the commands that agents started and that still run, and end those you pick. " +
			"The agent is a guess\n" +
			"from the command's text and time.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			e, _, err := a.Load(cmd.Context(), local.Everything) // a shell can outlive its session
			if err != nil {
				return err
			}
			shells, err := e.Shells(cmd.Context(), fleet.ParseRef(cmp.Or(ids...)))
			switch {
			case err != nil:
				return err
			case len(end) > 0:
				return endShells(a, cmd, e, shells, end)
			case asJSON:
				return output.JSON(cmd.OutOrStdout(), schema.NewShells(shells), true)
			case len(shells) == 0:
				output.Say(cmd.ErrOrStderr(), "no shell is running")
				return nil
			}
			rows := output.Table{Align: "rrllll"}
			rows.Add("PID", "AGE", "SESSION", "AGENT", "STATE", "COMMAND")
			for _, shell := range shells {
				state := "running"
				if shell.LeftOver {
					state = "left behind"
				}
				rows.Add(strconv.Itoa(shell.PID), humanize.Duration(time.Since(shell.Started)),
					fleet.Ref{Origin: fleet.Origin{Host: shell.Host}, ID: shell.SessionID}.Short(),
					cmp.Or(shell.AgentID, "-"), state, fmt.Sprintf("%.200s", shell.Command))
			}
			return rows.Print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().IntSliceVar(&end, "end", nil, "end the listed shells with these `pids`, and every process under them")
	cmd.MarkFlagsMutuallyExclusive("json", "end")
	return cmd
}

func endShells(a *app.App, cmd *cobra.Command, e app.Fleet, shells []fleet.Shell, pids []int) error {
	action := fleet.Action{Kind: fleet.ActEndShells}
	for _, pid := range slices.Compact(slices.Sorted(slices.Values(pids))) {
		at := slices.IndexFunc(shells, func(shell fleet.Shell) bool { return shell.PID == pid })
		if at < 0 {
			return fmt.Errorf("pid %d is not an agent's shell, so nothing was signalled; `fleettop shells` lists them",
				pid)
		}
		if slices.ContainsFunc(shells[at+1:], func(shell fleet.Shell) bool { return shell.PID == pid }) {
			return fmt.Errorf("pid %d is a shell on several machines, so nothing was signalled; name its session", pid)
		}
		action.Shells = append(action.Shells, shells[at])
	}
	_, err := a.Act(cmd, e, action)
	return err
}
