package claude

import (
	"bytes"
	"strconv"
	"strings"

	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

// addNotification reads a <task-notification>. Only its head is Claude Code's own: the summary
// and the result after it can quote anything.
func (g *digester) addNotification(text jsontext.String, at int64, late bool) {
	if text.HasPrefix(`\u003ctask-notification`) { // as tools written in Go save it
		text = jsontext.String(strings.NewReplacer(`\u003c`, "<", `\u003e`,
			">").Replace(string(text[:min(len(text), jsontext.PromptLimit)])))
	}
	if !text.HasPrefix("<task-notification>") {
		return
	}
	head, _, _ := text.Between("", "<status>")
	status, tail, _ := text[len(head):].Between("<status>", "</status>")
	end := digest.End{At: at, Outcome: outcomeOf(status), Late: late}
	if end.Outcome == 0 {
		return
	}
	summary, _, _ := tail.Between("<summary>", "</summary>")
	if end.Outcome == digest.Failed {
		end.Error = summary.Text(jsontext.ErrorLimit)
	} else if end.Outcome == digest.Completed &&
		bytes.HasSuffix(summary, []byte("is waiting on its own background work")) {
		end.Outcome = digest.Waits
	} else if end.Outcome == digest.Completed { // after the agent's description, which can say anything
		end.Error = cutOffBy(summary[bytes.LastIndexByte(summary, '"')+1:])
	}
	// Versions such as 2.1.177 say "failed" where later ones say "stopped".
	if strings.Contains(end.Error, "was running when the previous Claude Code process exited") {
		end.Outcome = digest.Abandoned
		end.Error = ""
	}
	for {
		id, rest, found := head.Between("<task-id>", "</task-id>")
		if !found {
			return
		}
		head = rest
		if !late || !g.justEnded(id) {
			end.ID = id.Text(jsontext.LabelLimit)
			g.Ends = append(g.Ends, end)
		}
	}
}

// cutOffBy says why an agent that Claude Code calls completed did not finish, if a text of its own does.
func cutOffBy(text jsontext.String) string {
	turns, _, _ := text[:min(len(text), jsontext.LabelLimit/2)].Between("stopped at its ", "-turn limit")
	if _, err := strconv.Atoi(string(turns)); err != nil {
		return ""
	}
	return "cut off at its limit of " + string(turns) + " turns"
}

// justEnded reports whether one of the latest ends is of id, to spare keeping its delivery too.
func (g *digester) justEnded(id jsontext.String) bool {
	for _, end := range g.Ends[max(0, len(g.Ends)-64):] {
		if id.Is(end.ID) {
			return true
		}
	}
	return false
}

func outcomeOf(status jsontext.String) digest.Outcome {
	switch string(status) {
	case "completed":
		return digest.Completed
	case "failed":
		return digest.Failed
	case "killed":
		return digest.Killed
	case "stopped": // said on a resume, of agents that the last process left unfinished
		return digest.Abandoned
	}
	return 0
}

func (g *digester) addJournalEntry(r *record) {
	id := r.agentID.Text(jsontext.LabelLimit)
	switch string(r.kind) {
	case "started":
		g.Labels = append(g.Labels, digest.Label{
			AgentID: id, Text: r.label.Line(jsontext.LabelLimit), Phase: r.phase.Line(jsontext.LabelLimit),
		})
	case "result":
		g.Ends = append(g.Ends, digest.End{ID: id, Outcome: digest.Completed})
	case "failed":
		g.Ends = append(g.Ends, digest.End{ID: id, Outcome: digest.Failed})
	}
}
