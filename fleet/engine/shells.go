package engine

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"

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
	running := map[int]string{}
	for session := range snapshot.Live() {
		for _, process := range session.Processes() {
			running[process.PID] = session.ID
		}
	}
	all, err := claude.FindShells(running)
	if err != nil {
		return nil, fmt.Errorf("cannot list processes: %w", err)
	}
	for _, session := range snapshot.Sessions {
		if node.Session != nil && node.Session != session || node.Sweep != nil && node.Sweep.ID != session.SweepID {
			continue
		}
		own := append(all[session.ID], e.claim(ctx, session, all)...)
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

// claim takes for a session those of the unclaimed shells that began as one of its threads called that command.
func (e *Engine) claim(
	ctx context.Context, session *fleet.Session, all map[string][]fleet.Shell,
) (claimed []fleet.Shell) {
	all[claude.Unclaimed] = slices.DeleteFunc(all[claude.Unclaimed], func(shell fleet.Shell) bool {
		nodes := []fleet.Node{{Session: session}}
		for _, agent := range session.Agents {
			nodes = append(nodes, fleet.Node{Session: session, Agent: agent})
		}
		if !slices.ContainsFunc(nodes, func(node fleet.Node) bool { return e.started(ctx, node, shell) }) {
			return false
		}
		shell.SessionID = session.ID
		claimed = append(claimed, shell)
		return true
	})
	return claimed
}

// started reports whether a shell began between a thread's call of its command and the result of that call.
func (e *Engine) started(ctx context.Context, node fleet.Node, shell fleet.Shell) bool {
	const clockSlack = 2 * time.Second
	earliest := shell.Started.Add(-clockSlack)
	latest := shell.Started.Add(clockSlack)
	if thread := node.Thread(); thread.Started.After(latest) || thread.LastActive.Before(earliest.Add(-allowTime)) {
		return false
	}
	for call, answered := range e.bashCallsSince(ctx, node.Ref(), earliest.Add(-allowTime)) {
		if call.At.Before(latest) && (answered.IsZero() || answered.After(earliest)) &&
			couldLeave(call, shell.Command) {
			return true
		}
	}
	return false
}

// allowTime is how long a call can be stamped before its shell starts, while the user decides whether to allow it.
const allowTime = 10 * time.Minute

// guessOwners gives each shell to the thread whose call of that command is nearest in time.
func (e *Engine) guessOwners(ctx context.Context, session *fleet.Session, shells []fleet.Shell) {
	if len(shells) == 0 {
		return
	}
	byStart := func(a, b fleet.Shell) int { return a.Started.Compare(b.Started) }
	since := slices.MinFunc(shells, byStart).Started.Add(-allowTime)
	nearest := make([]time.Duration, len(shells))
	for i := range shells {
		nearest[i] = allowTime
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
	summary, isCut := strings.CutSuffix(call.Summary, "…")
	called := shellWords(summary)
	running := shellWords(command)
	if isCut {
		called = strings.TrimSuffix(called, " ")
	}
	return len(called) > 1 && len(running) > 1 &&
		(strings.HasPrefix(running, called) || strings.Contains(called, running))
}

// shellWords puts a space before and after each word, so that a match is of whole words.
func shellWords(text string) string {
	between := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;&|()<>'"`, r) }
	return strings.Join(slices.Concat([]string{""}, strings.FieldsFunc(text, between), []string{""}), " ")
}

// couldLeave is sameCommand for a process that has lost its parent. One part of a call does that only if the
// call sends something to the background.
func couldLeave(call fleet.Entry, command string) bool {
	marks := strings.NewReplacer("&&", "", ">&", "", "&>", "").Replace(call.Summary)
	detaches := strings.ContainsAny(marks, "&…") || strings.Contains(marks, "setsid")
	return sameCommand(call, command) && (detaches || shellWords(call.Summary) == shellWords(command))
}

// bashCallsSince yields a thread's commands, each with the time of its result if that has come.
func (e *Engine) bashCallsSince(
	ctx context.Context, thread fleet.Ref, since time.Time,
) iter.Seq2[fleet.Entry, time.Time] {
	return func(yield func(fleet.Entry, time.Time) bool) {
		answered := map[string]time.Time{}
		query := fleet.TranscriptQuery{Thread: thread, Cursor: fleet.TranscriptEnd, Backward: true, Limit: 200}
		for {
			page, err := e.Transcript(ctx, query)
			for _, entry := range slices.Backward(page.Entries) {
				if entry.Kind == fleet.EntryToolResult {
					answered[entry.CallID] = entry.At
				} else if entry.Tool == "Bash" && !yield(entry, answered[entry.CallID]) {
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
