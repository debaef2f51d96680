package claude

import (
	"cmp"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
)

// entryLimit is how many bytes of one text an Entry holds.
const entryLimit = 128 << 10

const cutHere = "… (cut here; the file has the rest)"

func shownText(l jsontext.String) string {
	if len(l) > entryLimit {
		return l.Text(entryLimit) + cutHere
	}
	return l.Text(entryLimit)
}

// entries returns what a record has to show a reader.
func (r *record) entries() []fleet.Entry {
	var entries []fleet.Entry
	switch {
	case r.kind.Is("user"), r.kind.Is("assistant"):
		for i := range r.blocks {
			if entry := r.entryOf(&r.blocks[i]); entry.Text != "" || entry.CallID != "" {
				entries = append(entries, entry)
			}
		}
	case r.kind.Is("system") && len(r.content) > 0:
		entries = []fleet.Entry{{Kind: fleet.EntryNotice, Text: noticeText(r.content)}}
	case r.attachment.kind.Is("hook_stopped_continuation"):
		entries = []fleet.Entry{
			{Kind: fleet.EntryNotice, Text: "Stopped by a hook. " + shownText(r.attachment.message)},
		}
	case r.attachment.kind.Is("queued_command") && len(r.attachment.prompt) > 0:
		entries = []fleet.Entry{{Kind: fleet.EntryNotice, Text: noticeText(r.attachment.prompt)}}
	}
	if at := r.timestamp.Milli(); at != 0 {
		for i := range entries {
			entries[i].At = time.UnixMilli(at)
		}
	}
	return entries
}

func (r *record) entryOf(b *block) fleet.Entry {
	switch string(b.kind) {
	case "tool_use":
		entry := fleet.Entry{
			Kind: fleet.EntryToolCall, Tool: b.name.Text(jsontext.LabelLimit), CallID: b.id.Text(jsontext.LabelLimit),
			Text: callText(string(b.name), b.input, entryLimit),
		}
		spawn, _ := spawnOf(b)
		entry.Summary = cmp.Or(spawn.Description, mainArgument(b.input).Line(jsontext.LabelLimit))
		if entry.Tool != "Bash" {
			entry.Summary = fleet.RelativeTo(r.cwd.Text(jsontext.PromptLimit), entry.Summary)
		}
		return entry
	case "tool_result":
		var parts []string
		for _, part := range b.resultBlocks() {
			parts = append(parts, cmp.Or(resultText(part.text), "["+part.kind.Text(jsontext.LabelLimit)+"]"))
		}
		return fleet.Entry{
			Kind: fleet.EntryToolResult, CallID: b.id.Text(jsontext.LabelLimit), Text: strings.Join(parts, "\n"),
			IsError: b.isError,
		}
	case "thinking":
		return fleet.Entry{Kind: fleet.EntryThinking, Text: shownText(b.text)}
	}
	entry := fleet.Entry{Kind: fleet.EntryUser, Text: shownText(b.text), IsError: r.apiError}
	switch {
	case r.apiError, r.meta, r.compactSummary, b.text.HasPrefix(interruptedPrefix),
		b.text.HasPrefix("<task-notification>"),
		isOutput(b.text), r.kind.Is("user") && b.text.HasPrefix("<") && len(ownWords(b.text)) == 0:
		entry.Kind = fleet.EntryNotice
		entry.Text = noticeText(b.text)
	case r.kind.Is("assistant"):
		entry.Kind = fleet.EntryAssistant
	default:
		words := ownWords(b.text)
		command, _ := commandIn(words, entryLimit)
		entry.Text = cmp.Or(command, strings.TrimSpace(shownText(withoutReminders(words))))
	}
	return entry
}
