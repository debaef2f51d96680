package fleet

import (
	"time"
)

// TranscriptEnd is the cursor at the end of any transcript.
const TranscriptEnd int64 = -1

// TranscriptQuery asks for the entries next to a cursor.
type TranscriptQuery struct {
	Thread   Ref    // a session or an agent
	Cursor   int64  // 0, TranscriptEnd, or the Start or End of an earlier page
	From     Place  // if set, it stands for the cursor
	Backward bool   // the entries before the cursor, not after it
	Limit    int    // about this many entries
	Search   string // if set, the page begins (Backward: ends) at the nearest entry that holds it, in any letter case
}

// TranscriptPage is a run of entries, oldest first.
type TranscriptPage struct {
	Entries    []Entry
	Start, End int64 // cursors for the pages before and after; Start is 0 on the first page
}

// EntryKind says who or what an Entry is from.
type EntryKind string

// The kinds of entry.
const (
	EntryUser       EntryKind = "user"
	EntryAssistant  EntryKind = "assistant"
	EntryThinking   EntryKind = "thinking"
	EntryToolCall   EntryKind = "tool_call"
	EntryToolResult EntryKind = "tool_result"
	EntryNotice     EntryKind = "notice" // from Claude Code itself
)

// Entry is one piece of a transcript. Its text is raw, and is cut at entryLimit.
type Entry struct {
	Kind    EntryKind
	At      time.Time
	Tool    string // of a call
	CallID  string // pairs a result with its call
	Summary string // of a call: its main argument
	Text    string
	IsError bool
}

// ToolCount is how often a thread called a tool.
type ToolCount struct {
	Name  string
	Calls int
}
