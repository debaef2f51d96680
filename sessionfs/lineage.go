package sessionfs

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Lineage is where an agent stands in its session's tree, as told by the meta files alone. It
// serves the hook, which has no time to read a session.
type Lineage struct {
	Agents []string // the agent, then its ancestors, nearest first
	Run    string   // the workflow run that one of them belongs to
}

// lineageMeta is the part of a meta file that places an agent, which Meta keeps only in digested form.
type lineageMeta struct {
	ParentAgentID string `json:"parentAgentId"`
	ToolUseID     string `json:"toolUseId"`
	SpawnDepth    *int   `json:"spawnDepth"`
	Finished      bool   `json:"finished"`
}

// ReadLineage walks up from an agent of the session with the given transcript. Old versions do
// not name an agent's parent; the costly search for it is made only if some agent beside it matters.
func ReadLineage(transcript, agentID string, matters func(agentID string) bool) Lineage {
	var lineage Lineage
	seen := map[string]bool{}
	for id := agentID; id != "" && !seen[id] && filepath.Base(id) == id; {
		seen[id] = true
		lineage.Agents = append(lineage.Agents, id)
		dir := lineageHome(transcript, id)
		if dir == "" {
			break
		}
		if filepath.Base(filepath.Dir(dir)) == "workflows" {
			lineage.Run = filepath.Base(dir)
		}
		meta := readLineageMeta(lineageMetaPath(dir, id))
		if meta.ParentAgentID == "" && meta.ToolUseID != "" && (meta.SpawnDepth == nil || *meta.SpawnDepth > 1) {
			meta.ParentAgentID = lineageCaller(dir, meta.ToolUseID, seen, matters)
		}
		id = meta.ParentAgentID
	}
	return lineage
}

// AtRest reports whether an agent seems to have stopped working, by its meta file or its last message.
func AtRest(transcript, agentID string) bool {
	dir := lineageHome(transcript, agentID)
	if dir == "" || readLineageMeta(lineageMetaPath(dir, agentID)).Finished {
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
	for _, dir := range lineageFolders(strings.TrimSuffix(transcript, ".jsonl")) {
		ids = append(ids, lineageAgentsIn(dir)...)
	}
	return ids
}

// FindTranscript returns the path of a session's transcript under a Claude folder, or "".
func FindTranscript(root, sessionID string) string {
	projects := projectsDir(root)
	for _, project := range lineageNames(projects) {
		path := filepath.Join(projects, project, filepath.Base(sessionID)+".jsonl")
		if _, err := os.Stat(path); err == nil {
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

func lineageMetaPath(dir, id string) string { return filepath.Join(dir, "agent-"+id+".meta.json") }

// lineageHome finds the folder of an agent's meta file. After /clear a workflow's agents stay in
// the folder of the session before, so the project's other sessions are searched last.
func lineageHome(transcript, id string) string {
	holds := func(dir string) bool {
		_, err := os.Stat(lineageMetaPath(dir, id))
		return err == nil
	}
	own := strings.TrimSuffix(transcript, ".jsonl")
	if dir := filepath.Join(own, "subagents"); holds(dir) {
		return dir
	}
	search := func(session string) string {
		dirs := lineageFolders(session)
		if at := slices.IndexFunc(dirs, holds); at >= 0 {
			return dirs[at]
		}
		return ""
	}
	if dir := search(own); dir != "" {
		return dir
	}
	for _, name := range lineageNames(filepath.Dir(own)) {
		if filepath.Ext(name) != "" {
			continue
		}
		if dir := search(filepath.Join(filepath.Dir(own), name)); dir != "" {
			return dir
		}
	}
	return ""
}

func lineageFolders(session string) []string {
	dirs := []string{filepath.Join(session, "subagents")}
	workflows := filepath.Join(dirs[0], "workflows")
	for _, run := range lineageNames(workflows) {
		dirs = append(dirs, filepath.Join(workflows, run))
	}
	return dirs
}

func lineageNames(dir string) []string {
	names, _ := list(dir)
	return names
}

func lineageAgentsIn(dir string) []string {
	var ids []string
	for _, name := range lineageNames(dir) {
		if stem, ok := strings.CutSuffix(name, ".meta.json"); ok {
			ids = append(ids, strings.TrimPrefix(stem, "agent-"))
		}
	}
	return ids
}

// readLineageMeta tries again after a torn read, since the file is rewritten in place.
func readLineageMeta(path string) lineageMeta {
	var meta lineageMeta
	for range 3 {
		data, err := os.ReadFile(path)
		if err != nil || json.Unmarshal(data, &meta) == nil {
			break
		}
		time.Sleep(2 * time.Millisecond)
	}
	return meta
}

// lineageCaller returns the agent in dir whose transcript holds a tool call, or "" for the main thread.
func lineageCaller(dir, toolUseID string, descendants map[string]bool, matters func(string) bool) string {
	siblings := lineageAgentsIn(dir)
	if !slices.ContainsFunc(siblings, matters) {
		return ""
	}
	buffer := make([]byte, 256<<10)
	for _, id := range siblings {
		if !descendants[id] && lineageFileHolds(filepath.Join(dir, "agent-"+id+".jsonl"), []byte(`"`+toolUseID+`"`), buffer) {
			return id
		}
	}
	return ""
}

func lineageFileHolds(path string, text, buffer []byte) bool {
	file, err := os.Open(path)
	if err != nil || len(text) >= len(buffer) {
		return false
	}
	defer file.Close()
	for kept := 0; ; {
		n, err := io.ReadFull(file, buffer[kept:])
		if found := bytes.Contains(buffer[:kept+n], text); found || err != nil {
			return found
		}
		kept = copy(buffer, buffer[len(buffer)-len(text):])
	}
}
