package engine

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
)

// Shells is part of fleet.Source.
func (e *Engine) Shells(ctx context.Context, ref fleet.Ref) (shells []fleet.Shell, err error) {
	snapshot := e.Snapshot()
	var node fleet.Node
	if ref != (fleet.Ref{}) {
		if node, err = snapshot.Find(ref); err != nil {
			return nil, err
		}
	}
	all, err := claude.FindShells(snapshot.Sessions)
	if err != nil {
		return nil, fmt.Errorf("cannot list processes: %w", err)
	}
	for _, session := range snapshot.Sessions {
		if node.Session != nil && node.Session != session || node.Sweep != nil && node.Sweep.ID != session.SweepID {
			continue
		}
		own := all[session.ID]
		e.guessOwners(ctx, session, own)
		if node.Agent != nil || node.Run != nil {
			own = slices.DeleteFunc(own, func(shell fleet.Shell) bool {
				isOwner := func(agent *fleet.Agent) bool { return agent.ID == shell.AgentID }
				return !slices.ContainsFunc(node.Agents(), isOwner)
			})
		}
		shells = append(shells, own...)
	}
	return shells, ctx.Err()
}

// guessOwners gives each shell to the thread whose call of that command is nearest in time.
func (e *Engine) guessOwners(ctx context.Context, session *fleet.Session, shells []fleet.Shell) {
	if len(shells) == 0 {
		return
	}
	// A call is stamped before its shell starts, by as long as the user took to allow it.
	const slack = 10 * time.Minute
	byStart := func(a, b fleet.Shell) int { return a.Started.Compare(b.Started) }
	since := slices.MinFunc(shells, byStart).Started.Add(-slack)
	nearest := make([]time.Duration, len(shells))
	for i := range shells {
		nearest[i] = slack
		shells[i].LeftOver = !session.Live()
	}
	consider := func(node fleet.Node, agentID string) {
		if node.Thread().LastActive.Before(since) {
			return
		}
		for call := range e.bashCallsSince(ctx, node.Ref(), since) {
			for i, shell := range shells {
				distance := shell.Started.Sub(call.At).Abs()
				if distance < nearest[i] && sameCommand(call, shell.Command) {
					nearest[i] = distance
					shells[i].AgentID = agentID
					shells[i].LeftOver = !node.Live()
				}
			}
		}
	}
	consider(fleet.Node{Session: session}, "")
	for _, agent := range session.Agents {
		consider(fleet.Node{Session: session, Agent: agent}, agent.ID)
	}
}

// sameCommand allows for a summary that is cut, and for a shell that has left only one of its programs running.
func sameCommand(call fleet.Entry, command string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	called := squeeze(strings.TrimSuffix(call.Summary, "…"))
	running := squeeze(command)
	return called != "" && running != "" && (strings.HasPrefix(running, called) || strings.Contains(called, running))
}

func (e *Engine) bashCallsSince(ctx context.Context, thread fleet.Ref, since time.Time) iter.Seq[fleet.Entry] {
	return func(yield func(fleet.Entry) bool) {
		query := fleet.TranscriptQuery{Thread: thread, Cursor: fleet.TranscriptEnd, Backward: true, Limit: 200}
		for {
			page, err := e.Transcript(ctx, query)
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
