package sessionfs

import (
	"bytes"
	"strings"
)

// addNotification reads a <task-notification>. Only its head is Claude Code's own: the summary
// and the result after it can quote anything.
func (g *digester) addNotification(text literal, at int64, late bool) {
	if text.hasPrefix(`\u003ctask-notification`) { // as tools written in Go save it
		text = literal(strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(text[:min(len(text), promptLimit)])))
	}
	if !text.hasPrefix("<task-notification>") {
		return
	}
	head, _, _ := text.between("", "<status>")
	status, tail, _ := text[len(head):].between("<status>", "</status>")
	end := End{At: at, Outcome: outcomeOf(status), Late: late}
	if end.Outcome == 0 {
		return
	}
	summary, _, _ := tail.between("<summary>", "</summary>")
	if end.Outcome == Failed {
		end.Error = summary.text(errorLimit)
	} else if end.Outcome == Completed && bytes.HasSuffix(summary, []byte("is waiting on its own background work")) {
		end.Outcome = Waits
	}
	// Versions such as 2.1.177 say "failed" where later ones say "stopped".
	if strings.Contains(end.Error, "was running when the previous Claude Code process exited") {
		end.Outcome, end.Error = Abandoned, ""
	}
	for {
		id, rest, found := head.between("<task-id>", "</task-id>")
		if !found {
			return
		}
		head = rest
		if !late || !g.justEnded(id) {
			end.ID = id.text(labelLimit)
			g.Ends = append(g.Ends, end)
		}
	}
}

// justEnded reports whether one of the latest ends is of id, to spare keeping its delivery too.
func (g *digester) justEnded(id literal) bool {
	for _, end := range g.Ends[max(0, len(g.Ends)-64):] {
		if id.is(end.ID) {
			return true
		}
	}
	return false
}

func outcomeOf(status literal) Outcome {
	switch string(status) {
	case "completed":
		return Completed
	case "failed":
		return Failed
	case "killed":
		return Killed
	case "stopped": // said on a resume, of agents that the last process left unfinished
		return Abandoned
	}
	return 0
}

func (g *digester) addJournalEntry(r *record) {
	id := r.agentID.text(labelLimit)
	switch string(r.kind) {
	case "started":
		g.Labels = append(g.Labels, Label{AgentID: id, Text: r.label.line(labelLimit), Phase: r.phase.line(labelLimit)})
	case "result":
		g.Ends = append(g.Ends, End{ID: id, Outcome: Completed})
	case "failed":
		g.Ends = append(g.Ends, End{ID: id, Outcome: Failed})
	}
}
