package sessionfs

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
)

// What follows answers the hook and the plugin's relay, which have no time to read a session.

// AtRest reports whether an agent seems to have stopped working, by its meta file or its last message.
func AtRest(transcript, agentID string) bool {
	dir := folderOfAgent(transcript, agentID)
	if dir == "" || readLineageMeta(metaPath(dir, agentID)).Finished {
		return true
	}
	file, stamp, err := openAt(anywhere, filepath.Join(dir, "agent-"+agentID+".jsonl"))
	if err != nil {
		return true
	}
	defer file.close()
	resting := false
	_ = eachRecordBackward(file, stamp.Size, nil, func(r *record, _, _ int64) error {
		if !r.kind.is("user") && !r.kind.is("assistant") {
			return nil
		}
		resting = r.stopReason.is("end_turn") || slices.ContainsFunc(r.blocks, func(b block) bool {
			return b.text.hasPrefix(interruptedPrefix) || b.isError && bytes.Contains(b.content, []byte(StopText))
		})
		return errStop
	})
	return resting
}

// ListAgents returns the ids of the agents in the folder of the session with the given transcript.
func ListAgents(transcript string) []string {
	var ids []string
	for _, dir := range agentFolders(strings.TrimSuffix(transcript, ".jsonl")) {
		ids = append(ids, agentsIn(dir)...)
	}
	return ids
}

// FindTranscript returns the path of a session's transcript under a Claude folder, or "".
func FindTranscript(root, sessionID string) string {
	projects := projectsDir(root)
	for _, project := range namesIn(projects) {
		path := filepath.Join(projects, project, filepath.Base(sessionID)+".jsonl")
		if exists(path) {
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
