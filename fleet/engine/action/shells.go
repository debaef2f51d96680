package action

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/internal/humanize"
)

func (p planner) endShellsSteps() ([]step, error) {
	if len(p.action.Shells) == 0 {
		return nil, errors.New("no shell was picked")
	}
	var steps []step
	for _, shell := range p.action.Shells {
		command := []rune(strings.Join(strings.Fields(shell.Command), " "))
		name := fmt.Sprintf("pid %d: %s", shell.PID, string(command[:min(len(command), 60)]))
		steps = append(steps, step{
			target: fleet.Ref{ID: strconv.Itoa(shell.PID)}, ask: true, notes: []string{name},
			question: fmt.Sprintf("End %s, with every process under them?",
				humanize.Plural(len(p.action.Shells), "shell")),
			take: func(ctx context.Context) (fleet.Outcome, error) {
				if err := claude.EndShell(ctx, shell); err != nil {
					return fleet.Outcome{}, err
				}
				return fleet.Outcome{Message: "ended " + name}, nil
			},
		})
	}
	return steps, nil
}
