package salvage

import (
	"context"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/lists"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// These keep a digest of a hundred agents small enough to hand to a new session.
const (
	openingEntries = 12
	mostPrompts    = 3
	mostNotes      = 6
	mostResults    = 3
	mostCalls      = 15
	longestExcerpt = 1200
)

// work is what one thread's transcript holds that is worth keeping. Its lists have the latest.
type work struct {
	opening []fleet.Entry
	prompts []string // after the first reply
	answer  string   // what it said after its last tool call
	notes   []string // what it said before that
	calls   []string
	results []result
	changed []string
	replied bool
	pending map[string]fleet.Entry // by id
}

type result struct{ call, text string }

func readWork(ctx context.Context, read Reader, node fleet.Node) (work, error) {
	const pageEntries = 500
	found := work{pending: map[string]fleet.Entry{}}
	for query := (fleet.TranscriptQuery{Thread: node.Ref(), Limit: pageEntries}); ctx.Err() == nil; {
		page, err := read(ctx, query)
		if err != nil || len(page.Entries) == 0 {
			return found, err
		}
		for _, entry := range page.Entries {
			found.add(entry)
		}
		query.Cursor = page.End
	}
	return found, nil
}

func (w *work) add(entry fleet.Entry) {
	if len(w.opening) < openingEntries {
		w.opening = append(w.opening, entry)
	}
	switch entry.Kind {
	case fleet.EntryUser:
		if w.replied {
			w.prompts = latest(w.prompts, excerpt(entry.Text), mostPrompts)
		}
	case fleet.EntryAssistant:
		if !strings.HasPrefix(entry.Text, claudefs.StopText) {
			w.say(entry.Text)
		}
	case fleet.EntryToolCall:
		w.say("")
		w.pending[entry.CallID] = entry
		if entry.Tool == "StructuredOutput" || entry.Tool == "SubagentHandback" {
			w.say(entry.Text)
		}
	case fleet.EntryToolResult:
		call := w.pending[entry.CallID]
		delete(w.pending, entry.CallID)
		switch name := strings.TrimSpace(call.Tool + " " + call.Summary); {
		case entry.IsError, call.Tool == "", digest.IsSpawnTool(call.Tool):
		case claudefs.ChangesAFile(call.Tool):
			w.changed = lists.AddNew(w.changed, call.Summary)
		default:
			w.calls = latest(w.calls, name, mostCalls)
			w.results = latest(w.results, result{name, excerpt(entry.Text)}, mostResults)
		}
	}
}

// say makes what was the answer so far a note.
func (w *work) say(text string) {
	if w.answer != "" {
		w.notes = latest(w.notes, excerpt(w.answer), mostNotes)
	}
	w.answer = text
	w.replied = true
}

func latest[T comparable](list []T, item T, most int) []T {
	list = append(slices.DeleteFunc(list, func(other T) bool { return other == item }), item)
	return list[max(0, len(list)-most):]
}

func excerpt(text string) string {
	if len(text) <= longestExcerpt {
		return text
	}
	return strings.ToValidUTF8(text[:longestExcerpt], "") + " …"
}
