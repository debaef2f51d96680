package schema

import (
	"fleettop/fleet"
)

type Shells struct {
	Schema int           `json:"schema"`
	Shells []fleet.Shell `json:"shells"`
}

type Shown struct {
	Schema         int               `json:"schema"`
	Session        Session           `json:"session"`
	Agent          *Agent            `json:"agent"`
	Prompt         string            `json:"prompt"`
	Result         string            `json:"result"`
	DefinitionFile *string           `json:"definition_file"`
	ToolsAllowed   []string          `json:"tools_allowed"`
	ToolsUsed      []fleet.ToolCount `json:"tools_used"`
	ContextUsed    int64             `json:"context_used"`
	ContextWindow  int64             `json:"context_window"`
	ResumeCommand  string            `json:"resume_command"`
	ForkCommand    string            `json:"fork_command"`
	Files          []string          `json:"files"`
	Transcript     []fleet.Entry     `json:"transcript"`
}

func NewShown(snapshot *fleet.Snapshot, node fleet.Node, details fleet.Details, page fleet.TranscriptPage) Shown {
	thread := node.Thread()
	shown := Shown{
		Schema: Version, Session: NewSession(node.Session), Prompt: details.Prompt, Result: details.Result,
		DefinitionFile: OrNull(details.DefinitionFile), ToolsAllowed: NeverNull(details.ToolsAllowed), ToolsUsed: NeverNull(details.ToolsUsed),
		ContextUsed: thread.ContextUsed, ContextWindow: thread.ContextWindow, ResumeCommand: details.ResumeCommand,
		ForkCommand: details.ForkCommand, Files: NeverNull(thread.Files), Transcript: NeverNull(page.Entries),
	}
	if node.Agent != nil {
		shown.Agent = new(NewAgent(node.Agent))
	}
	return shown
}
