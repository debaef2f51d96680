package digest

import (
	"maps"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
)

// Transcript is the digest of a file of JSON lines: the facts, without the text. Times are Unix
// milliseconds, and 0 where a record gave none. There is one for every file of the user's
// history, so what few files need stands behind a pointer.
type Transcript struct {
	Thread
	Models []string // what Response.Model points at

	Born    int64 // of its first timestamped record, which in a fork is later than what it copied
	Cwd     string
	Version string
	Ends    []End
	Session *SessionFacts // of a MainFile
	Labels  []Label       // of a JournalFile

	SentModel uint16 // in a ModelCallsFile, that of the call that awaits its answer, plus one
}

// SessionFacts are what only a main thread's records tell.
type SessionFacts struct {
	Inline   []*Thread      // agents written into the session's own file, as Claude Code 1.0 did
	InlineOf map[uint64]int // the thread of each of their records

	CustomTitle  string
	AITitle      string
	LastReply    string // with the middle of a long one left out
	RepliedAt    int64
	TeammateName string  // set when the session is a teammate in a pane of its own
	Totals       []Total // oldest first
	Closed       bool    // such a total is the last thing written, as it is after a clean exit
	Cleared      bool    // it began with a /clear, so agents may have come into it from the session before
	Ultracode    bool
	BudgetUSD    float64 // --max-budget-usd, or 0
	BudgetUsed   float64
	BudgetAt     int64 // when those two were written
}

// Total is Claude Code's own running total for a session, which a resume and a fork inherit.
type Total struct {
	USD    float64
	Tokens int64
	At     int64 // of the last record before it
	Until  int64 // of the next prompt or reply; 0 if none has come
}

// Thread is the digest of one conversation.
type Thread struct {
	InlineID    string
	First, Last int64
	Opening     string // the start of its first prompt
	PromptHash  uint64
	Responses   []Response
	Spawns      []Spawn
	Tools       []fleet.ToolCount

	Spans []Span

	AnsweredAt int64 // of its last record, if that is a long tool result, which Last leaves out
	PhaseAt    int64
	ActiveAt   int64  // of the latest prompt or reply: an end before it no longer holds
	HeardAt    int64  // of the latest prompt or tool result: what ended since is news to it
	RanAt      int64  // when the latest tool call that was allowed to run was made
	Error      string // when Phase is APIError
	Turn       *Turn  // nil unless it has called a tool in a turn that has not ended
	Work       *Work  // nil for a main thread, and once an agent's work is over

	// A short message id names a response only until the next user record.
	OpenID    uint32
	OpenIndex int32 // of that response, plus one
	OpenStale bool  // tool results have come since

	Phase       Phase
	Provisional bool // its Opening is a command, which names it only if the model answers it
}

// Turn is the tool calls of a turn.
type Turn struct {
	Pending []Call
	Last    Call
	Recent  [RecentCalls]uint32 // hashes of the latest, newest last
	Failing []Failure           // kept only of calls that were recent when they were read
}

// Failure is a command that keeps failing, known by its gist or by its error.
type Failure struct {
	Key, Gist  uint64
	Last       Call
	Count      int
	CallsSince int
	Edited     bool // files were changed between the tries
}

// RecentCalls is how many of a thread's last tool calls are kept.
const RecentCalls = 12

// Newest is the time of the thread's newest record.
func (t *Thread) Newest() int64 { return max(t.Last, t.AnsweredAt) }

// Pending returns the calls that have no result yet.
func (t *Thread) Pending() []Call {
	if t.Turn == nil {
		return nil
	}
	return t.Turn.Pending
}

// Phase is where a conversation stands after its last record.
type Phase uint8

// The phases. Those from Replied on are the ends of a turn.
const (
	Thinking    Phase = iota // it waits for the model
	InTool                   // it waits for a tool
	Spoke                    // it wrote text, and the file does not say whether more follows
	Replied                  // it ended its turn
	Interrupted              // the user, or Claude Code, cut it off
	HookStopped              // a hook ended it
	APIError
)

// Work is what an agent was asked and what it has looked up.
type Work struct {
	Written string   // its prompt as it was written, cut near promptLimit
	Lookups []uint64 // hashes of its latest web searches and fetches
}

// Prompt returns the agent's prompt, and whether that is all of it.
func (w *Work) Prompt() (text string, whole bool) {
	return jsontext.String(w.Written).Text(jsontext.PromptLimit), len(w.Written) <= jsontext.PromptLimit
}

// Span is a stretch in which an agent worked. End is 0 while it lasts.
type Span struct{ Start, End int64 }

// Call is one tool call.
type Call struct {
	ID       uint64
	At       int64
	Tool     string
	Argument string // the one that says most, as it was written
}

// Summary is the call's main argument, on one line.
func (c Call) Summary() string { return jsontext.String(c.Argument).Line(jsontext.LabelLimit) }

// Text is the tool's name and the call's main argument, on one line.
func (c Call) Text() string {
	argument := c.Summary()
	return strings.TrimSpace(c.Tool + " " + strings.TrimPrefix(strings.TrimPrefix(argument, "https://"), "http://"))
}

// Response is one answer of the API, however many lines it was written as.
type Response struct {
	Key                                  uint64 // the same in every copy; 0 if its id is too short to tell
	At                                   int64
	Input, Output, CacheRead, CacheWrite uint32
	CacheWrite1h                         uint32 // the part of CacheWrite that lasts an hour
	Model                                uint16
	WebSearches                          uint8
	Flags                                ResponseFlags
}

// ResponseFlags qualify a response.
type ResponseFlags uint8

// The flags of a response.
const (
	Fast     ResponseFlags = 1 << iota // fast mode
	USOnly                             // inference was kept in the United States
	NotFinal                           // its output count may be the stream's first
	Aside                              // an advisor's or a compaction's, and not the thread's own turn
	// its line names another session than the file's, as a copy's does, and any after a /clear
	Foreign
	Copied // its line says that it was copied by a fork
)

// Outranks reports whether r is a fuller count of the same response than other.
func (r *Response) Outranks(other *Response) bool {
	return r.Output > other.Output || r.Output == other.Output && r.Flags&NotFinal < other.Flags&NotFinal
}

// Outcome is how an agent or a workflow run ended.
type Outcome uint8

// The outcomes. The zero Outcome is no end.
const (
	Completed Outcome = iota + 1
	Failed
	Killed
	Abandoned // the process that ran it went away
	Waits     // no end yet: a background command of its own will wake it
)

// End is word from outside an agent or a workflow run that it ended.
type End struct {
	ID      string // of the agent, or the run's task
	At      int64
	Outcome Outcome
	Error   string
	Late    bool // it was written when the news was delivered, which can be after a revival
}

// Label is what a workflow's journal calls one of its agents.
type Label struct {
	AgentID string
	Text    string
	Phase   string
}

// InlineThreads returns the agents that were written into a session's own file.
func (t *Transcript) InlineThreads() []*Thread {
	if t.Session == nil {
		return nil
	}
	return t.Session.Inline
}

// Shrink lets go of what a digest that has just been made holds and does not need.
func (t *Transcript) Shrink() {
	if cap(t.Responses) > len(t.Responses)+len(t.Responses)/4 {
		t.Responses = slices.Clone(t.Responses)
	}
	if cap(t.Spawns) > len(t.Spawns) {
		t.Spawns = slices.Clone(t.Spawns)
	}
	// Old versions never say that an agent's work is over.
	if t.Phase == Spoke && t.Last != 0 && time.Since(time.UnixMilli(t.Last)) > 24*time.Hour {
		t.Turn = nil
		t.Work = nil
	}
}

// Clone returns a copy that can be read on without changing t. Responses stay shared until one
// of them is revised.
func (t *Transcript) Clone() *Transcript {
	c := *t
	c.Thread = *t.clone()
	c.Models = slices.Clip(t.Models)
	c.Ends = slices.Clip(t.Ends)
	c.Labels = slices.Clip(t.Labels)
	if t.Session != nil {
		c.Session = new(*t.Session)
		c.Session.Totals = slices.Clone(t.Session.Totals)
		c.Session.InlineOf = maps.Clone(t.Session.InlineOf)
		c.Session.Inline = slices.Clone(t.Session.Inline)
		for i, thread := range c.Session.Inline {
			c.Session.Inline[i] = thread.clone()
			c.Session.Inline[i].Responses = slices.Clip(thread.Responses)
		}
	}
	return &c
}

func (t *Thread) clone() *Thread {
	c := *t
	c.Spawns = slices.Clone(t.Spawns)
	c.Tools = slices.Clone(t.Tools)
	c.Spans = slices.Clone(t.Spans)
	if t.Turn != nil {
		c.Turn = new(*t.Turn)
		c.Turn.Pending = slices.Clone(t.Turn.Pending)
		c.Turn.Failing = slices.Clone(t.Turn.Failing)
	}
	if t.Work != nil {
		c.Work = new(*t.Work)
	}
	return &c
}

// BeginsWithCopy reports whether a session's first response seems to come from another session.
func (t *Transcript) BeginsWithCopy() bool {
	if t.Session == nil || len(t.Responses) == 0 {
		return false
	}
	first := t.Responses[0]
	return first.At != 0 && first.At < t.Born || first.Flags&Copied != 0 ||
		first.Flags&Foreign != 0 && !t.Session.Cleared
}
