package claude

import (
	"path/filepath"
	"strings"

	"fleettop/internal/rawfile"
)

// What follows answers the hook and the plugin's relay, which have no time to read a session.

// ListAgents returns the ids of the agents in the folder of the session with the given transcript.
func ListAgents(transcript string) []string {
	var ids []string
	for _, dir := range AgentFolders(strings.TrimSuffix(transcript, ".jsonl")) {
		ids = append(ids, agentsIn(dir)...)
	}
	return ids
}

// FindTranscript returns the path of a session's transcript under a Claude folder, or "". A run that
// saves none still has a folder for its agents, and gets the path that the transcript would have.
func FindTranscript(root, sessionID string) string {
	projects := ProjectsDir(root)
	for _, project := range NamesIn(projects) {
		path := filepath.Join(projects, project, filepath.Base(sessionID)+".jsonl")
		if rawfile.Exists(path) || rawfile.Exists(strings.TrimSuffix(path, ".jsonl")) {
			return path
		}
	}
	return ""
}

// NotifiedTasks returns the ids of the agents and workflows whose end a prompt announces.
func NotifiedTasks(prompt string) []string {
	var ids []string
	for _, rest := range strings.Split(prompt, "<task-id>")[1:] {
		if id, _, closed := strings.Cut(rest, "</task-id>"); closed {
			ids = append(ids, id)
		}
	}
	return ids
}
