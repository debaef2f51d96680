package fleet

import (
	"strings"
	"time"
)

// Control is the state of fleettop's own means of control.
type Control struct {
	HookInstalled bool
	GuardRunning  bool
	Budgets       []Limit // those on dollars
	Rules         []RuleState
	Quota         []QuotaWindow // empty unless a plugin reported it
	Alerts        []Problem     // such as a config that no longer parses
	Notices       []Notice      // recent ones, oldest first
	Seen          []string      // the ids of the needs that the user has seen
	LastVisit     time.Time     // when they last touched a UI before this one began; zero if never
	Log           []LogEntry    // recent entries, oldest first
}

// RuleState is one rule from config.
type RuleState struct {
	Host  string
	Name  string
	Armed bool
	Why   string // why it is not armed
}

// QuotaWindow is one of a subscription's usage windows.
type QuotaWindow struct {
	Host        string
	Kind        string // five_hour or seven_day
	PercentUsed float64
	ResetsAt    time.Time
}

// Notice is something to tell the user once, through the terminal.
type Notice struct {
	At   time.Time
	Text string
}

// LogEntry records one action.
type LogEntry struct {
	At      time.Time  `json:"at"`
	By      string     `json:"by"`
	Action  ActionKind `json:"action"`
	Target  string     `json:"target"`
	Reason  string     `json:"reason"`
	Outcome string     `json:"outcome"`
	Host    string     `json:"host,omitempty"` // is never stored
}

// The starts of the names under which limits act.
const (
	BudgetPrefix = "budget "
	RulePrefix   = "rule "
)

// Ref names the entry's target.
func (e LogEntry) Ref() Ref { return Ref{Origin: Origin{Host: e.Host}, ID: e.Target} }

// Fired reports whether the entry tells that a limit was reached.
func (e LogEntry) Fired() bool {
	return e.Reason != "" && (strings.HasPrefix(e.By, BudgetPrefix) || strings.HasPrefix(e.By, RulePrefix))
}
