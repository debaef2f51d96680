package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/internal/humanize"
)

// Shells lists the commands that a session, or one agent's subtree, started and that still run.
// With no id it lists those of every session.
func (e *Engine) Shells(id string) ([]fleet.Shell, error) {
	snapshot := e.Snapshot()
	var node fleet.Node
	if id != "" {
		var err error
		if node, err = snapshot.Find(id); err != nil {
			return nil, err
		}
	}
	all, err := claude.FindShells(snapshot.Sessions)
	if err != nil {
		return nil, fmt.Errorf("cannot list processes: %w", err)
	}
	var shells []fleet.Shell
	for _, session := range snapshot.Sessions {
		if node.Session != nil && node.Session != session || node.Sweep != nil && node.Sweep.ID != session.SweepID {
			continue
		}
		own := all[session.ID]
		e.guessOwners(session, own)
		if node.Agent != nil || node.Run != nil {
			inside, _ := markScopes(node)
			own = slices.DeleteFunc(own, func(shell fleet.Shell) bool { return !inside(control.Mark{Target: shell.AgentID}) })
		}
		shells = append(shells, own...)
	}
	return shells, nil
}

// guessOwners gives each shell to the thread whose call of that command is nearest in time.
func (e *Engine) guessOwners(session *fleet.Session, shells []fleet.Shell) {
	if len(shells) == 0 {
		return
	}
	// A call is stamped before its shell starts, by as long as the user took to allow it.
	const slack = 10 * time.Minute
	since := slices.MinFunc(shells, func(a, b fleet.Shell) int { return a.Started.Compare(b.Started) }).Started.Add(-slack)
	nearest := make([]time.Duration, len(shells))
	for i := range shells {
		nearest[i], shells[i].LeftOver = slack, !session.Live()
	}
	consider := func(thread *fleet.Thread, agentID string, ended bool) {
		if thread.LastActive.Before(since) {
			return
		}
		for call := range e.bashCallsSince(thread.ID, since) {
			for i, shell := range shells {
				if distance := shell.Started.Sub(call.At).Abs(); distance < nearest[i] && sameCommand(call, shell.Command) {
					nearest[i], shells[i].AgentID, shells[i].LeftOver = distance, agentID, ended
				}
			}
		}
	}
	consider(&session.Thread, "", !session.Live())
	for _, agent := range session.Agents {
		consider(&agent.Thread, agent.ID, agent.Status.Ended())
	}
}

// sameCommand allows for a summary that is cut, and for a shell that has left only one of its programs running.
func sameCommand(call fleet.Entry, command string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	called, running := squeeze(strings.TrimSuffix(call.Summary, "…")), squeeze(command)
	return called != "" && running != "" && (strings.HasPrefix(running, called) || strings.Contains(called, running))
}

func (e *Engine) bashCallsSince(id string, since time.Time) iter.Seq[fleet.Entry] {
	return func(yield func(fleet.Entry) bool) {
		query := fleet.TranscriptQuery{ID: id, Cursor: fleet.TranscriptEnd, Backward: true, Limit: 200}
		for {
			page, err := e.Transcript(context.Background(), query)
			for _, entry := range page.Entries {
				if entry.Kind == fleet.EntryToolCall && entry.Tool == "Bash" && !yield(entry) {
					return
				}
			}
			if err != nil || page.Start == 0 || len(page.Entries) == 0 || page.Entries[0].At.Before(since) {
				return
			}
			query.Cursor = page.Start
		}
	}
}

func (p planner) endShellsSteps() ([]step, error) {
	if len(p.action.Shells) == 0 {
		return nil, errors.New("no shell was picked")
	}
	var steps []step
	for _, shell := range p.action.Shells {
		command := []rune(strings.Join(strings.Fields(shell.Command), " "))
		name := fmt.Sprintf("pid %d: %s", shell.PID, string(command[:min(len(command), 60)]))
		steps = append(steps, step{
			target: strconv.Itoa(shell.PID), ask: true, notes: []string{name},
			question: fmt.Sprintf("End %s, with every process under them?", humanize.Plural(len(p.action.Shells), "shell")),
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
