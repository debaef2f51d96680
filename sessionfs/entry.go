package sessionfs

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-faster/jx"
)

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
	Kind    EntryKind `json:"kind"`
	At      time.Time `json:"at,omitzero"`
	Tool    string    `json:"tool,omitempty"`    // of a call
	CallID  string    `json:"call_id,omitempty"` // pairs a result with its call
	Summary string    `json:"summary,omitempty"` // of a call: its main argument
	Text    string    `json:"text"`
	IsError bool      `json:"is_error,omitempty"`
}

// entryLimit is how many bytes of one text an Entry holds.
const entryLimit = 128 << 10

func (l literal) shown() string {
	if len(l) > entryLimit {
		return l.text(entryLimit) + "… (cut here; the file has the rest)"
	}
	return l.text(entryLimit)
}

// entries returns what a record has to show a reader.
func (r *record) entries() []Entry {
	var entries []Entry
	switch {
	case r.kind.is("user"), r.kind.is("assistant"):
		for i := range r.blocks {
			if entry := r.entryOf(&r.blocks[i]); entry.Text != "" || entry.CallID != "" {
				entries = append(entries, entry)
			}
		}
	case r.kind.is("system") && len(r.content) > 0:
		entries = []Entry{{Kind: EntryNotice, Text: r.content.shown()}}
	case r.attachment.kind.is("hook_stopped_continuation"):
		entries = []Entry{{Kind: EntryNotice, Text: "Stopped by a hook. " + r.attachment.message.shown()}}
	case r.attachment.kind.is("queued_command") && len(r.attachment.prompt) > 0:
		entries = []Entry{{Kind: EntryNotice, Text: r.attachment.prompt.shown()}}
	}
	if at := r.timestamp.milli(); at != 0 {
		for i := range entries {
			entries[i].At = time.UnixMilli(at)
		}
	}
	return entries
}

func (r *record) entryOf(b *block) Entry {
	switch string(b.kind) {
	case "tool_use":
		entry := Entry{Kind: EntryToolCall, Tool: b.name.text(labelLimit), CallID: b.id.text(labelLimit), Text: argumentsOf(b.input)}
		spawn, _ := spawnOf(b)
		entry.Summary = cmp.Or(spawn.Description, mainArgument(b.input).line(labelLimit))
		return entry
	case "tool_result":
		var parts []string
		for _, part := range b.resultBlocks() {
			parts = append(parts, cmp.Or(part.text.shown(), "["+part.kind.text(labelLimit)+"]"))
		}
		return Entry{Kind: EntryToolResult, CallID: b.id.text(labelLimit), Text: strings.Join(parts, "\n"), IsError: b.isError}
	case "thinking":
		return Entry{Kind: EntryThinking, Text: b.text.shown()}
	}
	entry := Entry{Kind: EntryUser, Text: b.text.shown(), IsError: r.apiError}
	switch {
	case r.apiError, r.meta, r.compactSummary, b.text.hasPrefix(interruptedPrefix), b.text.hasPrefix("<task-notification>"),
		b.text.hasPrefix("<local-command-"), b.text.hasPrefix("<system-reminder>") && len(ownWords(b.text)) == 0:
		entry.Kind = EntryNotice
	case r.kind.is("assistant"):
		entry.Kind = EntryAssistant
	default:
		entry.Text = strings.TrimSpace(ownWords(b.text).shown())
	}
	return entry
}

// argumentsOf writes a call's input as one "name: value" after another.
func argumentsOf(input jx.Raw) string {
	var lines []string
	_ = fieldsOf(input, func(d *jx.Decoder, key []byte) error {
		name := string(key)
		var raw jx.Raw
		if err := readRaw(d, &raw); err != nil {
			return err
		}
		value := string(raw[:min(len(raw), entryLimit)])
		if raw.Type() == jx.String {
			value = literal(raw[1 : len(raw)-1]).shown()
		}
		lines = append(lines, name+": "+value)
		return nil
	})
	return strings.Join(lines, "\n")
}
