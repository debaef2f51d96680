package fleet

import (
	"iter"
	"strings"
	"time"
)

// SessionStatus is what a session's main thread is doing.
type SessionStatus string

// The statuses of a session.
const (
	SessionBusy    SessionStatus = "busy"
	SessionIdle    SessionStatus = "idle"
	SessionWaiting SessionStatus = "waiting"
	SessionEnded   SessionStatus = "ended"
)

// Session is one Claude Code conversation: its main thread and all its agents.
type Session struct {
	Thread
	Origin
	Revision   Revision // of the snapshot in which it last changed
	Root       string   // the Claude folder that holds it
	Title      string
	Cwd        string
	Version    string
	Status     SessionStatus
	Process    *Process   // nil unless a process is known to be running it
	Others     []*Process // further processes that have resumed it
	ForkedFrom string     // the session whose history it copied
	Loading    bool       // its project is still being read: its cost may be too high, and no rule may act
	Cleared    bool       // it began with a /clear
	SweepID    string     // set when it is a sweep's worker

	// Account names what a limit counts as one session: the id of the first of those that /clear has joined.
	Account string
	// Linked is set when work has passed between it and another session, by /clear or /resume.
	Linked bool

	Agents []*Agent // each followed by its descendants
	Runs   []*Run

	ReportedCostUSD *float64 // Claude Code's own total, which a resume or a fork inherits
	Running         int      // concurrency slots held
	Active          int      // agents that have not ended, with or without a slot
	Depth           int      // of the deepest active agent or, with none active, of the deepest
	RefusedSpawns   int
	Caps            Caps
	Warnings        []Warning

	LastReply string // what its main thread last said, with the middle of a long text left out
	Error     string // why its last request failed for good; empty if it did not
	TurnEnd   *Need  // how its main thread's last turn ended; nil while more is to come, or if it was cut short
	Needs     []Need // the prompts that it waits on and, while it is live, TurnEnd

	Route       Route  // how an action reaches it
	Unreachable string // why no hook or plugin can run in it; empty if one can

	MainAtWork  bool // its main thread is not known to have ended its turn
	HaltIgnored bool // its main thread has run tools since a halt should have stopped it
	Frozen      bool // a freeze mark keeps it from spawning
	Halted      bool // a halt mark stops its main thread
	Pausing     bool // a pause mark covers it
	Held        bool // its main thread is seen to be held by that pause
}

// Live reports whether the session has not ended.
func (s *Session) Live() bool { return s.Status != SessionEnded }

// Processes lists the processes that are known to run the session.
func (s *Session) Processes() []*Process {
	if s.Process == nil {
		return nil
	}
	return append([]*Process{s.Process}, s.Others...)
}

// Threads yields the main thread and then every agent's.
func (s *Session) Threads() iter.Seq[*Thread] {
	return func(yield func(*Thread) bool) {
		if !yield(&s.Thread) {
			return
		}
		for _, a := range s.Agents {
			if !yield(&a.Thread) {
				return
			}
		}
	}
}

// SpendSince adds up the responses of the session and its agents given at or after t.
func (s *Session) SpendSince(t time.Time) Spend {
	var sum Spend
	if s.TreeLastActive.Before(t) {
		return sum
	}
	for thread := range s.Threads() {
		sum.Add(thread.OwnSpendSince(t))
	}
	return sum
}

// Route is how an action reaches a session's agents.
type Route string

// The routes.
const (
	RouteNone   Route = ""
	RouteHook   Route = "hook"
	RoutePlugin Route = "plugin"
	RouteWorker Route = "runner" // a sweep's worker, through its standard input
)

// Need returns the most urgent of the session's needs that has not been seen, or nil.
func (s *Session) Need() *Need {
	for i := range s.Needs {
		if !s.Needs[i].Seen {
			return &s.Needs[i]
		}
	}
	return nil
}

// Relative writes the paths in a text from the session's folder, where they lie in it.
func (s *Session) Relative(text string) string { return RelativeTo(s.Cwd, text) }

// RelativeTo writes the paths in a text from a folder, where they lie in it.
func RelativeTo(dir, text string) string {
	if len(dir) <= 1 || !strings.Contains(text, dir+"/") {
		return text
	}
	return strings.ReplaceAll(" "+text, " "+dir+"/", " ")[1:]
}

// InTmux reports whether the session runs in a tmux pane.
func (s *Session) InTmux() bool { return s.Process != nil && s.Process.Tmux != "" }
