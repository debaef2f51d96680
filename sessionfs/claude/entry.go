package claude

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
)

// entryLimit is how many bytes of one text an Entry holds.
const entryLimit = 128 << 10

func shownText(l jsontext.String) string {
	if len(l) > entryLimit {
		return l.Text(entryLimit) + "… (cut here; the file has the rest)"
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
		entries = []fleet.Entry{{Kind: fleet.EntryNotice, Text: shownText(r.content)}}
	case r.attachment.kind.Is("hook_stopped_continuation"):
		entries = []fleet.Entry{
			{Kind: fleet.EntryNotice, Text: "Stopped by a hook. " + shownText(r.attachment.message)},
		}
	case r.attachment.kind.Is("queued_command") && len(r.attachment.prompt) > 0:
		entries = []fleet.Entry{{Kind: fleet.EntryNotice, Text: shownText(r.attachment.prompt)}}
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
			Text: argumentsOf(b.input),
		}
		spawn, _ := spawnOf(b)
		entry.Summary = cmp.Or(spawn.Description, mainArgument(b.input).Line(jsontext.LabelLimit))
		return entry
	case "tool_result":
		var parts []string
		for _, part := range b.resultBlocks() {
			parts = append(parts, cmp.Or(shownText(part.text), "["+part.kind.Text(jsontext.LabelLimit)+"]"))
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
		b.text.HasPrefix("<local-command-"), b.text.HasPrefix("<system-reminder>") && len(ownWords(b.text)) == 0:
		entry.Kind = fleet.EntryNotice
	case r.kind.Is("assistant"):
		entry.Kind = fleet.EntryAssistant
	default:
		entry.Text = strings.TrimSpace(shownText(ownWords(b.text)))
	}
	return entry
}

// argumentsOf writes a call's input as one "name: value" after another.
func argumentsOf(input jx.Raw) string {
	var lines []string
	_ = jsontext.FieldsOf(input, func(d *jx.Decoder, key []byte) error {
		name := string(key)
		var raw jx.Raw
		if err := jsontext.ReadRaw(d, &raw); err != nil {
			return err
		}
		value := string(raw[:min(len(raw), entryLimit)])
		if raw.Type() == jx.String {
			value = shownText(jsontext.String(raw[1 : len(raw)-1]))
		}
		lines = append(lines, name+": "+value)
		return nil
	})
	return strings.Join(lines, "\n")
}
