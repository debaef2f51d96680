package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/internal/safetext"
	claudefs "fleettop/sessionfs/claude"
)

// open returns the session or agent with an id, and its transcripts.
func (e *Engine) open(id string) (fleet.Node, *claudefs.Conversation, error) {
	node, err := e.Snapshot().Find(id)
	if err != nil {
		return node, nil, err
	}
	thread := node.Thread()
	if thread == nil {
		return node, nil, fmt.Errorf("%s has no transcript of its own; its agents have", node.Label())
	}
	conversation, err := claudefs.OpenConversation(thread.Files, thread.ID, node.Agent != nil)
	return node, conversation, err
}

// Transcript reads one page of a transcript. A search ends early when ctx does.
func (e *Engine) Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	_, conversation, err := e.open(query.ID)
	if err != nil {
		return fleet.TranscriptPage{}, err
	}
	defer conversation.Close()
	return conversation.Read(ctx, query)
}

// Details reads what is known of a session or an agent beyond its snapshot. It looks only at the
// two ends of a transcript, so its size does not matter.
func (e *Engine) Details(id string) (fleet.Details, error) {
	node, conversation, err := e.open(id)
	if err != nil {
		return fleet.Details{}, err
	}
	defer conversation.Close()
	const entriesAtAnEnd = 12
	head, headErr := conversation.Read(context.Background(), fleet.TranscriptQuery{Limit: entriesAtAnEnd})
	tail, tailErr := conversation.Read(context.Background(), fleet.TranscriptQuery{Cursor: fleet.TranscriptEnd, Backward: true, Limit: entriesAtAnEnd})

	details := fleet.Details{ToolsUsed: slices.Clone(node.Thread().Tools), ToolsAllowed: conversation.ToolsAllowed()}
	slices.SortStableFunc(details.ToolsUsed, func(a, b fleet.ToolCount) int { return cmp.Compare(b.Calls, a.Calls) })
	if i := slices.IndexFunc(head.Entries, func(entry fleet.Entry) bool { return entry.Kind == fleet.EntryUser }); i >= 0 {
		details.Prompt = head.Entries[i].Text
	}
	if node.Agent == nil && node.Session.Status != fleet.SessionBusy || node.Agent != nil && (node.Agent.Status == fleet.Completed || node.Agent.Status == fleet.Idle) {
		details.Result = lastWords(tail.Entries)
	}
	if node.Agent != nil && node.Agent.Type != "" {
		definition, _ := claudefs.FindDefinition(node.Session.Root, node.Session.Cwd, node.Agent.Type)
		details.DefinitionFile = definition.Path
		if len(details.ToolsAllowed) == 0 {
			details.ToolsAllowed = definition.Tools
		}
	}
	details.ResumeCommand = "claude --resume " + safetext.ShellWord(node.Session.ID)
	if node.Session.Cwd != "" {
		details.ResumeCommand = "cd " + safetext.ShellWord(node.Session.Cwd) + " && " + details.ResumeCommand
	}
	details.ForkCommand = details.ResumeCommand + " --fork-session"
	return details, errors.Join(headErr, tailErr)
}

// lastWords returns what the model wrote after its last tool call.
func lastWords(entries []fleet.Entry) string {
	for _, entry := range slices.Backward(entries) {
		switch {
		case entry.Kind == fleet.EntryAssistant, entry.Kind == fleet.EntryToolCall && entry.Tool == "StructuredOutput":
			return entry.Text
		case entry.Kind == fleet.EntryToolCall, entry.Kind == fleet.EntryUser:
			return ""
		}
	}
	return ""
}
