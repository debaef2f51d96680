package claude

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/internal/descriptors"
	"fleettop/internal/rawfile"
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
}

// ReadLineage walks up from an agent of the session with the given transcript. Old versions do
// not name an agent's parent; the costly search for it is made only if some agent beside it matters.
func ReadLineage(transcript, agentID string, matters func(agentID string) bool) Lineage {
	var lineage Lineage
	seen := map[string]bool{}
	for id := agentID; id != "" && !seen[id] && filepath.Base(id) == id; {
		seen[id] = true
		lineage.Agents = append(lineage.Agents, id)
		dir := folderOfAgent(transcript, id)
		if dir == "" {
			break
		}
		if filepath.Base(filepath.Dir(dir)) == "workflows" {
			lineage.Run = filepath.Base(dir)
		}
		var meta lineageMeta
		readRewritten(metaPath(dir, id), &meta)
		if meta.ParentAgentID == "" && meta.ToolUseID != "" && (meta.SpawnDepth == nil || *meta.SpawnDepth > 1) {
			meta.ParentAgentID = callerOf(dir, meta.ToolUseID, seen, matters)
		}
		id = meta.ParentAgentID
	}
	return lineage
}

func metaPath(dir, id string) string { return filepath.Join(dir, "agent-"+id+".meta.json") }

// folderOfAgent finds the folder of an agent's meta file. After /clear a workflow's agents stay in
// the folder of the session before, so the project's other sessions are searched last.
func folderOfAgent(transcript, id string) string {
	holds := func(dir string) bool { return rawfile.Exists(metaPath(dir, id)) || isStarting(dir, id) }
	own := strings.TrimSuffix(transcript, ".jsonl")
	if dir := filepath.Join(own, "subagents"); holds(dir) {
		return dir
	}
	search := func(session string) string {
		dirs := AgentFolders(session)
		if at := slices.IndexFunc(dirs, holds); at >= 0 {
			return dirs[at]
		}
		return ""
	}
	if dir := search(own); dir != "" {
		return dir
	}
	for _, name := range NamesIn(filepath.Dir(own)) {
		if filepath.Ext(name) != "" {
			continue
		}
		if dir := search(filepath.Join(filepath.Dir(own), name)); dir != "" {
			return dir
		}
	}
	return ""
}

// isStarting reports whether a workflow has just begun to start an agent, which has no meta file yet.
func isStarting(dir, id string) bool {
	if filepath.Base(filepath.Dir(dir)) != "workflows" {
		return false
	}
	journal := filepath.Join(dir, "journal.jsonl")
	stamp, err := rawfile.StatAt(rawfile.Anywhere, journal)
	recent := err == nil && time.Since(time.Unix(0, stamp.Modified)) < time.Minute
	return recent && fileHolds(journal, []byte(`"agentId":"`+id+`"`), make([]byte, 64<<10))
}

// AgentFolders returns the folders in which a session keeps agents.
func AgentFolders(session string) []string {
	dirs := []string{filepath.Join(session, "subagents")}
	workflows := filepath.Join(dirs[0], "workflows")
	for _, run := range NamesIn(workflows) {
		dirs = append(dirs, filepath.Join(workflows, run))
	}
	return dirs
}

// NamesIn is list for a folder that need not exist.
func NamesIn(dir string) []string {
	names, _ := rawfile.List(dir)
	return names
}

func agentsIn(dir string) []string {
	var ids []string
	for _, name := range NamesIn(dir) {
		if stem, ok := strings.CutSuffix(name, ".meta.json"); ok {
			ids = append(ids, strings.TrimPrefix(stem, "agent-"))
		}
	}
	return ids
}

// readRewritten decodes a file that is rewritten in place, and so tries again after a torn read.
func readRewritten[T any](path string, value *T) {
	for range 3 {
		data, err := descriptors.ReadFile(path)
		if err != nil || json.Unmarshal(data, value) == nil {
			return
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// callerOf returns the agent in dir whose transcript holds a tool call, or "" for the main thread.
func callerOf(dir, toolUseID string, descendants map[string]bool, matters func(string) bool) string {
	siblings := agentsIn(dir)
	if !slices.ContainsFunc(siblings, matters) {
		return ""
	}
	buffer := make([]byte, 256<<10)
	for _, id := range siblings {
		if !descendants[id] && fileHolds(filepath.Join(dir, "agent-"+id+".jsonl"), []byte(`"`+toolUseID+`"`), buffer) {
			return id
		}
	}
	return ""
}

func fileHolds(path string, text, buffer []byte) bool {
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
