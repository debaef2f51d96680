package fleet

import "time"

// ActionKind names something that a person or a rule can do. The log records it.
type ActionKind string

// The actions on sessions, agents and workflow runs. Kill, pause, resume and budget apply to sweeps too.
const (
	ActKill       ActionKind = "kill" // on a session, all its agents
	ActKillAll    ActionKind = "kill-all"
	ActHalt       ActionKind = "halt"    // a session's main thread
	ActRelease    ActionKind = "release" // every freeze and halt that a person set
	ActUnkill     ActionKind = "unkill"
	ActPause      ActionKind = "pause"
	ActResume     ActionKind = "resume"
	ActFreeze     ActionKind = "freeze"
	ActUnfreeze   ActionKind = "unfreeze"
	ActBudget     ActionKind = "budget"
	ActEndProcess ActionKind = "end-process"
	ActEndShells  ActionKind = "end-shells"
	ActWrapUp     ActionKind = "wrap-up"
	ActSay        ActionKind = "say"
	ActJump       ActionKind = "jump" // to the session's tmux pane
)

// The actions on an item of the inbox.
const (
	ActApprove ActionKind = "approve"
	ActDeny    ActionKind = "deny"
	ActAnswer  ActionKind = "answer"
	ActDismiss ActionKind = "dismiss"
)

// SpeaksForTheUser reports whether an agent would take the action for the user's own word.
func (k ActionKind) SpeaksForTheUser() bool {
	return k == ActApprove || k == ActDeny || k == ActAnswer || k == ActSay
}

// The actions on a sweep alone.
const (
	ActRetryFailed ActionKind = "retry-failed"
	ActRetry       ActionKind = "retry"
	ActJudge       ActionKind = "judge"
	ActApply       ActionKind = "apply"
	ActRemove      ActionKind = "remove"
)

// The actions that have no target.
const (
	ActInstallHooks   ActionKind = "install-hooks"
	ActUninstallHooks ActionKind = "uninstall-hooks"
	ActSetCap         ActionKind = "set-cap"
	ActForget         ActionKind = "forget"        // the history before a time
	ActPrepareSweep   ActionKind = "prepare-sweep" // run a program or a planner for its plan, or save its file
	ActStartSweep     ActionKind = "sweep"
)

// The actions on the link to a host.
const (
	ActUpload    ActionKind = "upload" // this binary
	ActReconnect ActionKind = "reconnect"
)

// Who asks for an action, as the log has it.
const (
	ByUI   = "ui"
	ByCLI  = "cli"
	ByUser = "user" // by a sweep command, or by typing a prompt
)

// Action is a request to change something. Beside its Kind, it has only the fields for that kind.
type Action struct {
	Kind    ActionKind
	Targets []Ref
	Hosts   []string // where an action with no target is taken; empty for this machine or, with All, for everywhere
	By      string

	All     bool    // resume, unfreeze, unkill, dismiss: everywhere, in place of Targets
	Freeze  bool    // kill: also freeze the sessions
	Process bool    // kill-all: end each session's process instead
	Force   bool    // end-process: SIGKILL, the last step
	Shells  []Shell // end-shells

	Need   string        // approve, deny, answer, dismiss: the item of the inbox, in place of Targets
	Words  []string      // say: the message; deny: the reason; answer: one for each question
	Within time.Duration // wrap-up; zero for WrapUpTime

	Amount Amount       // budget
	Then   BudgetAction // budget; empty for the default

	Limits       *SweepLimits // resume, retry-failed, retry: the sweep's new limits
	Retry        Retry        // retry
	Items        []int        // judge, by index
	Verdict      Verdict      // judge
	OnlyAccepted bool         // apply

	Cap    CapSetting // set-cap
	Before time.Time  // forget
}

// Everywhere reports whether the action is on all that every machine has.
func (a Action) Everywhere() bool { return a.All || a.Kind == ActKillAll || a.Kind == ActRelease }

// For returns an action on an item of the inbox.
func (k ActionKind) For(need string, words ...string) Action {
	return Action{Kind: k, Need: need, Words: words}
}

// On returns an action on some targets.
func (k ActionKind) On(targets ...Ref) Action { return Action{Kind: k, Targets: targets} }

// Plan is an action that has been worked out, with what to ask before it.
type Plan struct {
	Action   Action     // with its targets in full and its amount fixed
	Ask      bool       // false when it can go ahead unasked
	Question string     // names the target and how many agents it covers
	Notes    []string   // consequences, such as what the route cannot do
	Shown    string     // the whole command or edit that is to be approved
	Consent  []string   // what will be installed first; empty if nothing
	Details  []string   // of that, for those who ask
	Terms    []string   // what else the answer rests on, such as the work that would be lost
	Parts    []PlanPart // where there are several machines
}

// PlanPart is one machine's part of a Plan.
type PlanPart struct {
	Host   string
	Action Action
	Plan   *Plan // nil if the host has not answered yet, or with a Fault
	Fault  *Error
}

// Outcome is what an action did. A stop is requested here and seen later, in a snapshot.
type Outcome struct {
	Message  string
	Stopping []Ref    // the agents, runs, main threads and sweeps whose stop is still to be seen
	Hint     string   // how the user can hasten those stops
	Applied  *Applied // by apply
}

// CapSetting is a value for one of Claude Code's caps, in the local settings of the working folder.
type CapSetting struct{ Name, Value string }

// Shell is a command that a session started and that still runs.
type Shell struct {
	Host      string
	PID       int
	Start     string // with PID, its identity
	SessionID string
	AgentID   string // a guess from its text and time; empty if there is none
	Command   string
	Started   time.Time
	LeftOver  bool // the agent that seems to have started it has ended
}
