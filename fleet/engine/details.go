package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/engine/salvage"
	"fleettop/internal/safetext"
	"fleettop/sessionfs"
	claudefs "fleettop/sessionfs/claude"
)

// open returns the session or agent that a ref names, and its transcripts.
func (e *Engine) open(ref fleet.Ref) (fleet.Node, *claudefs.Conversation, error) {
	node, err := e.Snapshot().Find(ref)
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
	_, conversation, err := e.open(query.Thread)
	if err != nil {
		return fleet.TranscriptPage{}, err
	}
	defer conversation.Close()
	return conversation.Read(ctx, query)
}

// Details reads what is known of a session or an agent beyond its snapshot. It looks only at the
// two ends of a transcript, so its size does not matter.
func (e *Engine) Details(ctx context.Context, ref fleet.Ref) (fleet.Details, error) {
	node, conversation, err := e.open(ref)
	if err != nil {
		return fleet.Details{}, err
	}
	defer conversation.Close()
	const entriesAtAnEnd = 12
	head, headErr := conversation.Read(ctx, fleet.TranscriptQuery{Limit: entriesAtAnEnd})
	tail, tailErr := conversation.Read(ctx,
		fleet.TranscriptQuery{Cursor: fleet.TranscriptEnd, Backward: true, Limit: entriesAtAnEnd})

	details := fleet.Details{ToolsUsed: slices.Clone(node.Thread().Tools), ToolsAllowed: conversation.ToolsAllowed()}
	slices.SortStableFunc(details.ToolsUsed, func(a, b fleet.ToolCount) int { return cmp.Compare(b.Calls, a.Calls) })
	details.Prompt = salvage.FirstPrompt(head.Entries)
	details.Pending = pendingCall(tail.Entries)
	if node.Agent == nil && (node.Session.Status != fleet.SessionBusy || node.Session.TurnEnd != nil) ||
		node.Agent != nil && (node.Agent.Status == fleet.Completed || node.Agent.Status == fleet.Idle) {
		details.Result = lastWords(tail.Entries)
	}
	if node.Agent != nil && node.Agent.Type != "" {
		definition, _ := claudefs.FindDefinition(node.Session.Root, node.Session.Cwd, node.Agent.Type)
		details.DefinitionFile = definition.Path
		if len(details.ToolsAllowed) == 0 {
			details.ToolsAllowed = definition.Tools
		}
	}
	details.Commands = e.commandsOf(node.Session)
	var changesErr error
	if slices.ContainsFunc(details.ToolsUsed, func(tool fleet.ToolCount) bool {
		return claudefs.ChangesAFile(tool.Name)
	}) {
		details.FilesChanged, changesErr = conversation.FilesChanged(ctx)
	}
	return details, errors.Join(headErr, tailErr, changesErr)
}

func (e *Engine) commandsOf(session *fleet.Session) fleet.SessionCommands {
	if session.SweepID != "" { // its worktree is gone, and it may have had a Claude Code of its own
		if view, err := e.opts.Sweeps().Read(session.SweepID); err == nil {
			return view.Commands(session.ID)
		}
	}
	resume := "claude --resume " + safetext.ShellWord(session.ID)
	if session.Cwd != "" {
		resume = "cd " + safetext.ShellWord(session.Cwd) + " && " + resume
	}
	return fleet.SessionCommands{Resume: resume, Fork: resume + " --fork-session"}
}

// pendingCall returns the first of the calls that have no result.
func pendingCall(entries []fleet.Entry) string {
	for _, call := range entries {
		answers := func(entry fleet.Entry) bool {
			return entry.Kind == fleet.EntryToolResult && entry.CallID == call.CallID
		}
		if call.Kind == fleet.EntryToolCall && !slices.ContainsFunc(entries, answers) {
			return call.Text
		}
	}
	return ""
}

// Salvage is part of fleet.Source.
func (e *Engine) Salvage(ctx context.Context, ref fleet.Ref) (string, error) {
	node, err := e.Snapshot().Find(ref)
	if err != nil {
		return "", err
	}
	return salvage.Digest(ctx, e.Transcript, node)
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

// Search is part of fleet.Source. It needs nothing to have been loaded.
func (e *Engine) Search(ctx context.Context, query fleet.SearchQuery) (fleet.SearchPage, error) {
	switch {
	case strings.TrimSpace(query.Text+query.File) == "":
		return fleet.SearchPage{}, fleet.Invalid.With("there is nothing to search for")
	case max(len(query.Text), len(query.File)) > fleet.LongestSearch:
		return fleet.SearchPage{}, fleet.Invalid.With(fmt.Sprintf("search for at most %d bytes", fleet.LongestSearch))
	}
	if sessions := e.Snapshot().Sessions; query.After == "" && len(sessions) > 0 {
		return sessionfs.HeadStart(ctx, sessions, query)
	}
	return e.search.Page(ctx, slices.Concat(e.opts.Roots, claudefs.DesktopRoots(e.opts.Roots)), query)
}
