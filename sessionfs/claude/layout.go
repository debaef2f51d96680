package claude

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

// Classify tells from a path below a project's folder what a file is. Its Kind is zero for a
// file of no interest.
func Classify(relative string) digest.File {
	var parts [6]string
	count := 0
	for part := range strings.SplitSeq(relative, "/") {
		if count == len(parts) {
			return digest.File{}
		}
		parts[count] = part
		count++
	}
	session := parts[0]
	name := parts[count-1]
	switch {
	case count == 1 && strings.HasPrefix(name, "agent-"):
		return classifyAgent(name, "", "") // its records name its session
	case count == 1 && strings.HasSuffix(name, ".jsonl") && name != ".jsonl":
		return digest.File{Kind: digest.MainFile, SessionID: strings.TrimSuffix(name, ".jsonl")}
	case count == 3 && parts[1] == "workflows" && strings.HasPrefix(name, "wf_") && strings.HasSuffix(name, ".json"):
		return digest.File{Kind: digest.RunFile, SessionID: session, RunID: strings.TrimSuffix(name, ".json")}
	case parts[1] != "subagents":
		return digest.File{}
	case count == 3:
		return classifyAgent(name, session, "")
	case count == 4 && parts[2] == "model-calls" && name == "calls.jsonl.record":
		return digest.File{Kind: digest.ModelCallsFile, SessionID: session}
	case count == 5 && parts[2] == "workflows" && name == "journal.jsonl":
		return digest.File{Kind: digest.JournalFile, SessionID: session, RunID: parts[3]}
	case count == 5 && parts[2] == "workflows":
		return classifyAgent(name, session, parts[3])
	}
	return digest.File{}
}

func classifyAgent(name, session, run string) digest.File {
	name, isAgent := strings.CutPrefix(name, "agent-")
	if id, ok := strings.CutSuffix(name, ".jsonl"); ok && isAgent && id != "" {
		return digest.File{Kind: digest.AgentFile, SessionID: session, AgentID: id, RunID: run}
	}
	if id, ok := strings.CutSuffix(name, ".meta.json"); ok && isAgent && session != "" {
		return digest.File{Kind: digest.MetaFile, SessionID: session, AgentID: id, RunID: run}
	}
	return digest.File{}
}

// HoldsSessionFiles reports whether a folder below a project's can hold files of interest.
func HoldsSessionFiles(relative string) bool {
	_, below, nested := strings.Cut(relative, "/")
	switch below {
	case "subagents", "workflows", "subagents/model-calls", "subagents/workflows":
		return true
	}
	run, inWorkflows := strings.CutPrefix(below, "subagents/workflows/")
	return !nested && !strings.HasSuffix(relative, ".jsonl") || inWorkflows && !strings.Contains(run, "/")
}

// LiveWindow is how long after its newest record a session counts as live when its process
// cannot be checked.
const LiveWindow = 10 * time.Minute

// ProjectsDir holds the transcripts of a Claude folder.
func ProjectsDir(root string) string { return filepath.Join(root, "projects") }

// RegistryDir holds a file for each running process.
func RegistryDir(root string) string { return filepath.Join(root, "sessions") }

// CheckRoot says why a Claude folder cannot be read. One without projects/ is just empty.
func CheckRoot(root string) error {
	folder, err := rawfile.OpenFolder(rawfile.Anywhere, root)
	if err != nil {
		return &fs.PathError{Op: "open", Path: root, Err: err}
	}
	folder.Close()
	if folder, err = rawfile.OpenFolder(rawfile.Anywhere, ProjectsDir(root)); err == nil {
		folder.Close()
	} else if !rawfile.IsGone(err) {
		return &fs.PathError{Op: "open", Path: ProjectsDir(root), Err: err}
	}
	return nil
}
