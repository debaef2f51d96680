package fleet

import "time"

// ActionKind names something that a person or a rule can do.
type ActionKind string

// The actions.
const (
	ActKill           ActionKind = "kill" // agents, workflow runs, sweeps, a sweep's worker, or all of a session's agents
	ActKillAll        ActionKind = "kill-all"
	ActHalt           ActionKind = "halt"    // a session's main thread
	ActRelease        ActionKind = "release" // every freeze and halt that a person set
	ActUnkill         ActionKind = "unkill"
	ActPause          ActionKind = "pause"  // sweeps too
	ActResume         ActionKind = "resume" // sweeps too: paused, stopped, interrupted or over budget
	ActFreeze         ActionKind = "freeze"
	ActUnfreeze       ActionKind = "unfreeze"
	ActBudget         ActionKind = "budget"
	ActEndProcess     ActionKind = "end-process"
	ActEndShells      ActionKind = "end-shells"
	ActInstallHooks   ActionKind = "install-hooks"
	ActUninstallHooks ActionKind = "uninstall-hooks"
	ActRetryFailed    ActionKind = "retry-failed" // a sweep's failed items
)

// BudgetDay is the id that names the local day in a budget.
const BudgetDay = "day"

// Action is a request to change something.
type Action struct {
	Kind    ActionKind
	IDs     []string     // full ids or unique prefixes
	All     bool         // with ActResume, ActUnfreeze or ActUnkill: everywhere, in place of IDs
	Freeze  bool         // with ActKill: also freeze the sessions
	Process bool         // with ActKillAll: end each session's process instead
	Force   bool         // with ActEndProcess: SIGKILL, the last step
	USD     *float64     // with ActBudget: the limit, or nil to remove it; with ActResume of a sweep: a new budget
	More    bool         // with ActBudget: USD is on top of what is spent
	Then    BudgetAction // with ActBudget; empty for the default
	Shells  []Shell      // with ActEndShells
	By      string       // for the log: "ui", "cli" or a rule's name
}

// Confirmation is what to ask before an action.
type Confirmation struct {
	Needed   bool     // false when the action can go ahead unasked
	Question string   // names the target and how many agents it covers
	Notes    []string // consequences, such as what the route cannot do
	Consent  []string // what will be installed first; empty if nothing
}

// Outcome is what an action did. A stop is requested here and seen later, in a snapshot.
type Outcome struct {
	Message  string
	Stopping []string // ids of the agents, runs, main threads and sweeps whose stop is still to be seen
	Hint     string   // how the user can hasten those stops
}

// Shell is a command that a session started and that still runs.
type Shell struct {
	PID       int       `json:"pid"`
	Start     string    `json:"-"` // with PID, its identity
	SessionID string    `json:"session_id"`
	AgentID   string    `json:"agent_id"` // a guess from its text and time; empty if there is none
	Command   string    `json:"command"`
	Started   time.Time `json:"started"`
	LeftOver  bool      `json:"left_over"` // the agent that seems to have started it has ended
}

// ByUI is the By of an action that a key asked for.
const ByUI = "ui"
