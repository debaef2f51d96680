// Package sessionfs reads the files that Claude Code writes: it finds, watches, tails, decodes
// and caches them. It alone knows their format, which docs/counting.md describes.
package sessionfs

import (
	"strings"
)

// Kind is the part that a file plays in a session.
type Kind uint8

// The kinds of file.
const (
	MainFile       Kind = iota + 1 // a session's main thread
	AgentFile                      // one agent's thread
	MetaFile                       // what is known of that agent
	ModelCallsFile                 // compaction calls, which count toward the main thread
	JournalFile                    // the starts and ends of a workflow run's agents
	RunFile                        // the summary written when a workflow run ends
	ClosedFolder                   // a folder that cannot be listed
)

// File is what has been read of one file. It never changes: reading on gives a new File.
type File struct {
	Path      string
	Kind      Kind
	SessionID string
	AgentID   string
	RunID     string

	Transcript *Transcript // of all kinds that are JSON lines
	Meta       *Meta
	Run        *RunSummary

	DamagedLines int
	Fault        string // why the file, or a part of it, could not be read

	Stamp Stamp
	Read  Progress

	root  string
	epoch uint64 // shared by the Files that continue one another
}

// Root is the Claude folder that holds the file.
func (f *File) Root() string { return f.root }

// Continues reports whether f is earlier with lines added, so that each of earlier's responses
// is still in its place.
func (f *File) Continues(earlier *File) bool { return earlier != nil && f.epoch == earlier.epoch }

// classify tells from a path below a project's folder what a file is. Its Kind is zero for a
// file of no interest.
func classify(relative string) File {
	var parts [6]string
	count := 0
	for part := range strings.SplitSeq(relative, "/") {
		if count == len(parts) {
			return File{}
		}
		parts[count] = part
		count++
	}
	session, name := parts[0], parts[count-1]
	switch {
	case count == 1 && strings.HasPrefix(name, "agent-"):
		return classifyAgent(name, "", "") // its records name its session
	case count == 1 && strings.HasSuffix(name, ".jsonl") && name != ".jsonl":
		return File{Kind: MainFile, SessionID: strings.TrimSuffix(name, ".jsonl")}
	case count == 3 && parts[1] == "workflows" && strings.HasPrefix(name, "wf_") && strings.HasSuffix(name, ".json"):
		return File{Kind: RunFile, SessionID: session, RunID: strings.TrimSuffix(name, ".json")}
	case parts[1] != "subagents":
		return File{}
	case count == 3:
		return classifyAgent(name, session, "")
	case count == 4 && parts[2] == "model-calls" && name == "calls.jsonl.record":
		return File{Kind: ModelCallsFile, SessionID: session}
	case count == 5 && parts[2] == "workflows" && name == "journal.jsonl":
		return File{Kind: JournalFile, SessionID: session, RunID: parts[3]}
	case count == 5 && parts[2] == "workflows":
		return classifyAgent(name, session, parts[3])
	}
	return File{}
}

func classifyAgent(name, session, run string) File {
	name, isAgent := strings.CutPrefix(name, "agent-")
	if id, ok := strings.CutSuffix(name, ".jsonl"); ok && isAgent && id != "" {
		return File{Kind: AgentFile, SessionID: session, AgentID: id, RunID: run}
	}
	if id, ok := strings.CutSuffix(name, ".meta.json"); ok && isAgent && session != "" {
		return File{Kind: MetaFile, SessionID: session, AgentID: id, RunID: run}
	}
	return File{}
}

// holdsSessionFiles reports whether a folder below a project's can hold files of interest.
func holdsSessionFiles(relative string) bool {
	_, below, nested := strings.Cut(relative, "/")
	switch below {
	case "subagents", "workflows", "subagents/model-calls", "subagents/workflows":
		return true
	}
	run, inWorkflows := strings.CutPrefix(below, "subagents/workflows/")
	return !nested && !strings.HasSuffix(relative, ".jsonl") || inWorkflows && !strings.Contains(run, "/")
}
