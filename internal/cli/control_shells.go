package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/internal/humanize"
)

type shellsJSON struct {
	Schema int           `json:"schema"`
	Shells []fleet.Shell `json:"shells"`
}

func shellsCommand(a *app) *cobra.Command {
	var asJSON bool
	var end []int
	cmd := &cobra.Command{
		Use:   "shells [ID]",
		Short: "List the commands that agents started or left behind, and end those you pick",
		Long: "List the commands that agents started and that still run, and end those you pick. The agent is a guess\n" +
			"from the command's text and time.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			e, err := a.loadToAct(cmd.Context(), engine.Everything) // a shell can outlive its session
			if err != nil {
				return err
			}
			shells, err := e.Shells(cmp.Or(ids...))
			switch {
			case err != nil:
				return err
			case len(end) > 0:
				return a.endShells(cmd, e, shells, end)
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), shellsJSON{1, neverNull(shells)}, true)
			case len(shells) == 0:
				say(cmd.ErrOrStderr(), "no shell is running")
				return nil
			}
			rows := table{align: "rrllll"}
			rows.add("PID", "AGE", "SESSION", "AGENT", "STATE", "COMMAND")
			for _, shell := range shells {
				state := "running"
				if shell.LeftOver {
					state = "left behind"
				}
				rows.add(strconv.Itoa(shell.PID), humanize.Duration(time.Since(shell.Started)), fmt.Sprintf("%.8s", shell.SessionID),
					cmp.Or(shell.AgentID, "-"), state, fmt.Sprintf("%.200s", shell.Command))
			}
			return rows.print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().IntSliceVar(&end, "end", nil, "end the listed shells with these `pids`, and every process under them")
	cmd.MarkFlagsMutuallyExclusive("json", "end")
	return cmd
}

func (a *app) endShells(cmd *cobra.Command, e *engine.Engine, shells []fleet.Shell, pids []int) error {
	action := fleet.Action{Kind: fleet.ActEndShells}
	for _, pid := range slices.Compact(slices.Sorted(slices.Values(pids))) {
		at := slices.IndexFunc(shells, func(shell fleet.Shell) bool { return shell.PID == pid })
		if at < 0 {
			return fmt.Errorf("pid %d is not an agent's shell, so nothing was signalled; `fleettop shells` lists them", pid)
		}
		action.Shells = append(action.Shells, shells[at])
	}
	_, err := a.act(cmd, e, action)
	return err
}
