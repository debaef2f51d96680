package schema

import (
	"fleettop/fleet"
)

// Shells is what shells prints.
type Shells struct {
	Schema int     `json:"schema"`
	Shells []Shell `json:"shells"`
}

// Shown is what show prints.
type Shown struct {
	Schema         int         `json:"schema"`
	Session        Session     `json:"session"`
	Agent          *Agent      `json:"agent"`
	Prompt         string      `json:"prompt"`
	Result         string      `json:"result"`
	DefinitionFile *string     `json:"definition_file"`
	ToolsAllowed   []string    `json:"tools_allowed"`
	ToolsUsed      []ToolCount `json:"tools_used"`
	FilesChanged   []string    `json:"files_changed"`
	ContextUsed    int64       `json:"context_used"`
	ContextWindow  int64       `json:"context_window"`
	ResumeCommand  string      `json:"resume_command"`
	ForkCommand    string      `json:"fork_command"`
	Files          []string    `json:"files"`
	Transcript     []Entry     `json:"transcript"`
}

// NewShown describes a node with its details and a page of its transcript.
func NewShown(node fleet.Node, details fleet.Details, page fleet.TranscriptPage) Shown {
	thread := node.Thread()
	shown := Shown{
		Schema: Version, Session: NewSession(node.Session), Prompt: details.Prompt, Result: details.Result,
		DefinitionFile: OrNull(details.DefinitionFile), ToolsAllowed: NeverNull(details.ToolsAllowed),
		FilesChanged: NeverNull(details.FilesChanged),
		ToolsUsed:    each(details.ToolsUsed, func(c fleet.ToolCount) ToolCount { return ToolCount(c) }),
		ContextUsed:  thread.ContextUsed, ContextWindow: thread.ContextWindow, ResumeCommand: details.Commands.Resume,
		ForkCommand: details.Commands.Fork, Files: NeverNull(thread.Files),
		Transcript: each(page.Entries, func(e fleet.Entry) Entry { return Entry(e) }),
	}
	if node.Agent != nil {
		shown.Agent = new(NewAgent(node.Session.Host, node.Agent))
	}
	return shown
}

// NewShells lists shells.
func NewShells(shells []fleet.Shell) Shells {
	return Shells{Version, each(shells, func(shell fleet.Shell) Shell { return Shell(shell) })}
}
