// Package journal is a sweep's record on disk: a file of events that only grows, and the state
// that they add up to.
package journal

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/plainjson"
)

// Version is the format of the journals that this package writes.
const Version = 1

// Type says what an event is.
type Type string

// The events of the whole sweep.
const (
	Planned  Type = "plan"   // the first line: Version, ID, Plan
	Ran      Type = "run"    // a runner began, or went on after a pause: Limits
	Limited  Type = "limits" // Limits
	Narrowed Type = "width"  // Width
	Halted   Type = "status" // the sweep is no longer running: Status, Text, ResetsAt, Piloted
	Retried  Type = "retry"  // the failed jobs are pending again
	Redone   Type = "redo"   // some items are pending again: Retry
	Waiting  Type = "wait"   // no worker starts until the quota is back: ResetsAt, Text; with neither, it is back
	Sharded  Type = "reduce" // a round of reducers was added to the jobs: Shards
	Reported Type = "report" // Text is the path, and Sum the hash of what was written
	Exited   Type = "end"    // the runner is done
)

// The events of one Job.
const (
	Started      Type = "start"   // Attempt; with Session.ID and Process, a worker is about to get its prompt
	Spent        Type = "spend"   // the whole cost of a session so far: Session
	VerifyFailed Type = "reject"  // verify failed, and Text goes back to the worker
	Verified     Type = "verify"  // verify passed, and printed Text
	Dropped      Type = "drop"    // its session lost an agent, so the step begins again in a new one
	Noted        Type = "note"    // Notes
	Stepped      Type = "step"    // a step before the last ended: Result
	Changed      Type = "change"  // the worktree was committed: Branch, Commit, Text (its size), Files, Notes
	Succeeded    Type = "success" // Result, Unchanged
	Failed       Type = "failure" // Text, Resumable
)

// Event is one line of a journal.
type Event struct {
	Type Type      `json:"type"`
	At   time.Time `json:"at"`

	Version  int                `json:"version,omitempty"`
	ID       string             `json:"id,omitempty"`
	Plan     *spec.Plan         `json:"plan,omitempty"`
	Limits   *fleet.SweepLimits `json:"limits,omitempty"`
	Width    int                `json:"width,omitempty"`
	Status   fleet.SweepStatus  `json:"status,omitempty"`
	ResetsAt time.Time          `json:"resets_at,omitzero"`
	Piloted  bool               `json:"piloted,omitempty"`
	Shards   []Shard            `json:"shards,omitempty"`
	Sum      string             `json:"sum,omitempty"`
	Retry    *fleet.Retry       `json:"retry,omitempty"`

	Job       int             `json:"job,omitempty"` // an item's index; reducers follow the items
	Session   spec.Cost       `json:"session,omitzero"`
	Process   fleet.ProcessID `json:"process,omitzero"`
	Attempt   int             `json:"attempt,omitempty"`
	Resumable bool            `json:"resumable,omitempty"`
	Branch    string          `json:"branch,omitempty"`
	Commit    string          `json:"commit,omitempty"`
	Files     []string        `json:"files,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
	Unchanged bool            `json:"unchanged,omitempty"`
	Result    Result          `json:"result,omitempty"`
	Text      string          `json:"text,omitempty"`
}

// Shard is the jobs whose results one reducer reads: from From up to, and without, To.
type Shard struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Result is a worker's answer as JSON: a string, or the object that its schema asked for.
type Result = json.RawMessage

// Text returns a result as a person or a model reads it.
func Text(result Result) string {
	return plainjson.Text(result)
}

// Readable writes a structured result a field at a time, so that its text keeps its lines.
func Readable(result Result) string {
	fields := Fields(result)
	if fields == nil {
		return Text(result)
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		lines = append(lines, name+": "+Text(fields[name]))
	}
	return strings.Join(lines, "\n")
}
