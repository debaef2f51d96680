// Package digest is what a file is folded into, whichever CLI wrote it: responses, spawns and ends.
package digest

import (
	"fleettop/internal/rawfile"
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

	Stamp    rawfile.Stamp
	Progress rawfile.Progress

	Root  string // the agent CLI's folder that holds it
	Epoch uint64 // shared by the Files that continue one another
}

// Continues reports whether f is earlier with lines added, so that each of earlier's responses
// is still in its place.
func (f *File) Continues(earlier *File) bool { return earlier != nil && f.Epoch == earlier.Epoch }

// Change is a file as it was and as it is. Old is nil for a new file, and New for one that is gone.
type Change struct{ Old, New *File }

// UnchangedAt reports whether the file at name is surely still what f was read from.
func (f *File) UnchangedAt(dir rawfile.Descriptor, name string) bool {
	if !f.Stamp.Settled {
		return false
	}
	stamp, err := rawfile.StatAt(dir, name)
	return err == nil && stamp.Same(f.Stamp)
}
