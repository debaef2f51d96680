package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/limit"
	"fleettop/internal/lists"
	claudefs "fleettop/sessionfs/claude"
)

// stoppedTask is an agent or a workflow run that was stopped on purpose.
type stoppedTask struct{ id, reason string }

// stoppedAmong returns those of the tasks that a mark stops.
func (h hook) stoppedAmong(ids []string) []stoppedTask {
	var stopped []stoppedTask
	for _, id := range ids {
		request := limit.Request{Act: limit.Work, Session: h.call.SessionID, Lineage: h.lineage(id)}
		if decision := h.gate.ByMarks(request); decision.Answer == limit.Refuse {
			stopped = append(stopped, stoppedTask{id, decision.Reason})
		}
	}
	return stopped
}

// note is all that a thread should know before its next request.
func (h hook) note(ctx context.Context) string {
	notes := lists.AddNew(nil, h.messages())
	if marks := h.Store.List(h.call.SessionID, h.Process.PID); !marks.Empty() {
		notes = lists.AddNew(notes, h.killNote(marks), h.wrapUpNote(marks), h.findingsNote(ctx, marks))
	}
	return strings.Join(notes, "\n\n")
}

// messages takes what the user has sent the thread.
func (h hook) messages() string {
	var texts []string
	for _, letter := range h.Store.Collect(h.call.thread()) {
		texts = append(texts, claude.MessageText(letter.Text))
	}
	return strings.Join(texts, "\n\n")
}

// wrapUpNote tells an agent to report, or the thread above it why its report is short.
func (h hook) wrapUpNote(marks control.Listing) string {
	if own := h.gate.ByMarks(h.request(limit.Tool)); own.WrapUp {
		return claude.WrapUpText(own.Reason)
	}
	for _, mark := range marks.Over(nil) {
		at := slices.IndexFunc(mark.Orders, func(order control.Order) bool { return order.Until != 0 })
		if at >= 0 && h.call.AgentID == "" && h.Sweep == "" && !h.Unattended() { // a script would take that for success
			return "fleettop: " + mark.Orders[at].Reason +
				" This session is stopped within minutes. Start nothing new, " +
				"and when your agents have reported, tell the user what was found and what is left undone."
		}
	}
	for _, id := range endedTasks(h.call) {
		request := limit.Request{Act: limit.Tool, Session: h.call.SessionID, Lineage: h.lineage(id)}
		if decision := h.gate.ByMarks(request); decision.WrapUp {
			return fmt.Sprintf("fleettop had %s report early. %s Its work may be unfinished. "+
				"Do not restart, resume or replace it unless the user asks you to.", id, decision.Reason)
		}
	}
	return ""
}

// killNote tells a thread that agents under it were killed on purpose, since Claude Code tells it
// that they completed or can be resumed. A busy thread is told once, and any thread as it hears of their end.
func (h hook) killNote(marks control.Listing) string {
	ended := endedTasks(h.call)
	woken := h.call.Event == SubagentStart
	stopped := h.stoppedAmong(ended)
	for _, kill := range marks.KillsUnder(h.call.AgentID, woken || len(ended) > 0) {
		// A workflow's end is announced under its task id, which is the first thing that its mark stops.
		if kill.Told && !woken && !slices.Contains(ended, kill.Stop[0]) {
			continue
		}
		h.Store.Fault("note that a parent was told", h.Store.NoteTold(kill))
		if !slices.ContainsFunc(stopped, func(task stoppedTask) bool { return task.id == kill.Target }) {
			stopped = append(stopped, stoppedTask{kill.Target, kill.Reason()})
		}
	}
	if len(stopped) == 0 {
		return ""
	}
	const named = 10
	var ids []string
	for _, task := range stopped[:min(named, len(stopped))] {
		ids = append(ids, task.id)
	}
	list := strings.Join(ids, ", ")
	if len(stopped) > named {
		list += fmt.Sprintf(" and %d more", len(stopped)-named)
	}
	return fmt.Sprintf("fleettop stopped %s on purpose, with all agents under it. %s The work is unfinished, "+
		"whatever its status says. "+
		"Do not restart, resume or replace it unless the user asks you to.", list, stopped[len(stopped)-1].reason)
}

// endedTasks returns the tasks of whose end the call tells.
func endedTasks(call Call) []string {
	var child struct {
		ID string `json:"agentId"`
	}
	if call.Event == PostToolUse && json.Unmarshal(call.Response, &child) == nil && child.ID != "" {
		return []string{child.ID}
	}
	return slices.DeleteFunc(claudefs.NotifiedTasks(call.Prompt), func(id string) bool { return id == "" })
}
