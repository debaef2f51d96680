package claude

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet"
)

// LastWords is the last that an agent said.
type LastWords struct {
	AgentID, Text string
	Reported      bool // it ended its turn with them
}

// ReadLastWords reads those of some agents of the session with a transcript, and of all agents of a workflow run.
func ReadLastWords(ctx context.Context, transcript string, agentIDs []string, runID string) (all []LastWords) {
	for _, folder := range AgentFolders(strings.TrimSuffix(transcript, ".jsonl")) {
		entries, _ := os.ReadDir(folder) // it need not exist
		for _, entry := range entries {
			id, isAgent := strings.CutSuffix(strings.TrimPrefix(entry.Name(), "agent-"), ".jsonl")
			wanted := slices.Contains(agentIDs, id) || filepath.Base(folder) == runID && id != "journal"
			if isAgent && wanted {
				all = append(all, lastWordsIn(ctx, filepath.Join(folder, entry.Name()), id))
			}
		}
	}
	return all
}

func lastWordsIn(ctx context.Context, path, id string) LastWords {
	const lookBack = 200
	words := LastWords{AgentID: id, Reported: true}
	conversation, err := OpenConversation([]string{path}, id, true)
	if err != nil {
		return LastWords{AgentID: id}
	}
	defer conversation.Close()
	// What cannot be read is taken not to have been said.
	page, _ := conversation.Read(ctx,
		fleet.TranscriptQuery{Cursor: fleet.TranscriptEnd, Backward: true, Limit: lookBack})
	for _, entry := range slices.Backward(page.Entries) {
		handsIn := entry.Tool == "StructuredOutput" || entry.Tool == "SubagentHandback"
		switch {
		case handsIn, entry.Kind == fleet.EntryAssistant && !strings.HasPrefix(entry.Text, StopText):
			words.Text = entry.Text
			return words
		case entry.Kind == fleet.EntryToolCall, entry.Kind == fleet.EntryAssistant:
			words.Reported = false
		}
	}
	return LastWords{AgentID: id}
}
