package fleet

import "fleettop/sessionfs"

// Details is what is known of a session or an agent beyond its snapshot. It is read on demand.
type Details struct {
	Prompt         string
	Result         string
	DefinitionFile string   // the file that defines the agent's type; empty for a built-in type
	ToolsAllowed   []string // empty when the files do not say
	ToolsUsed      []ToolCount
	ResumeCommand  string // ready for a shell
	ForkCommand    string
}

// The values with which a transcript is read are those of sessionfs, named here so that a UI
// needs only this package.
type (
	// ToolCount is how often a thread called one tool.
	ToolCount = sessionfs.ToolCount
	// TranscriptQuery asks for the entries next to a cursor.
	TranscriptQuery = sessionfs.Query
	// TranscriptPage is a run of entries, oldest first.
	TranscriptPage = sessionfs.Page
	// Entry is one piece of a transcript.
	Entry = sessionfs.Entry
)

// TranscriptEnd is the cursor at the end of any transcript.
const TranscriptEnd = sessionfs.TranscriptEnd

// The kinds of transcript entry.
const (
	EntryUser       = sessionfs.EntryUser
	EntryAssistant  = sessionfs.EntryAssistant
	EntryThinking   = sessionfs.EntryThinking
	EntryToolCall   = sessionfs.EntryToolCall
	EntryToolResult = sessionfs.EntryToolResult
	EntryNotice     = sessionfs.EntryNotice
)
