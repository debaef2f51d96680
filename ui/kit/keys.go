package kit

// The keys that act on the selection, in every view.
var (
	KeyKill = Key{
		Name: "kill", Default: "x", Acts: true,
		Help: "Kill the agent, workflow run or sweep, with all under it; on a session, all its agents",
	}
	KeyKillSession = Key{
		Name: "kill-session", Default: "X", Acts: true,
		Help: "Kill every agent of the session, and freeze it",
	}
	KeyKillAll = Key{
		Name: "kill-all", Default: "!", Acts: true,
		Help: "Stop everything: kill, freeze and halt every live session, and stop every sweep",
	}
	KeyRelease = Key{Name: "release", Default: "U", Acts: true, Help: "Undo every freeze and halt"}
	KeyHalt    = Key{
		Name: "halt", Default: "H", Acts: true,
		Help: "Halt the session's main thread, until you type a prompt there",
	}
	KeyUnkill = Key{Name: "unkill", Default: "u", Acts: true, Help: "Lift a kill, so that the agent can be continued"}
	KeyPause  = Key{Name: "pause", Default: "p", Acts: true, Help: "Pause, or resume what is paused or halted"}
	KeyFreeze = Key{Name: "freeze", Default: "f", Acts: true, Help: "Freeze or unfreeze the session's spawning"}
	KeyBudget = Key{
		Name: "budget", Default: "b", Acts: true,
		Help: "Set a budget on the selection, its session or the day",
	}
	KeySweep  = Key{Name: "sweep", Default: "s", Acts: true, Help: "Start a new sweep"}
	KeyEnd    = Key{Name: "end-session", Default: "E", Acts: true, Help: "End the session's process"}
	KeyShells = Key{Name: "shells", Default: "S", Acts: true, Help: "List the shells that agents started, and end some"}
	KeySay    = Key{Name: "say", Default: "m", Acts: true, Help: "Send the session or the agent a message"}
	KeyWrapUp = Key{
		Name: "wrap-up", Default: "e", Acts: true,
		Help: "Wrap up: each agent under the selection reports what it has, and ends",
	}
	keyYes = Key{Default: "y Y", Acts: true}
)

// ActionKeys lists them.
func ActionKeys() KeyGroup {
	return KeyGroup{Title: "Actions", Use: InEveryView, Keys: []Key{
		KeyKill, KeyKillSession, KeyKillAll, KeyWrapUp, KeySay, KeyRelease, KeyHalt, KeyUnkill, KeyPause,
		KeyFreeze, KeyBudget, KeySweep, KeyEnd, KeyShells,
		{Default: "y", Acts: true, Help: "Answer yes to a confirmation"},
	}}
}

// The other keys that work in every view.
var (
	KeyNextView     = Key{Name: "next-view", Default: "tab", Help: "Next view"}
	KeyPreviousView = Key{Name: "previous-view", Default: "shift+tab", Help: "Previous view"}
	KeyShowFleet    = Key{Name: "show-fleet", Default: "1", Help: "Show Fleet"}
	KeyShowSweeps   = Key{Name: "show-sweeps", Default: "2", Help: "Show Sweeps"}
	KeyShowTimeline = Key{Name: "show-timeline", Default: "3", Help: "Show Timeline"}
	KeyShowUsage    = Key{Name: "show-usage", Default: "4", Help: "Show Usage"}
	KeyShowInbox    = Key{Name: "show-inbox", Default: "5", Help: "Show Inbox"}
	KeyNextNeed     = Key{Name: "next-need", Default: "I", Help: "Go to the next thing that waits for you"}
	KeySearch       = Key{Name: "search-all", Default: "F ctrl+f", Help: "Search the transcripts of all sessions"}
	KeySalvage      = Key{Name: "salvage", Default: "C", Help: "Collect what the selection and all under it have found"}
	KeyCopy         = Key{
		Name: "copy", Default: "c", Help: "Copy the id, or a command that resumes or forks the session",
	}
	KeyJump     = Key{Name: "jump", Default: "t", Help: "Jump to the session's tmux pane"}
	KeyWarnings = Key{Name: "show-warnings", Default: "w", Help: "List the warnings"}
	KeyStatus   = Key{Name: "status", Default: "i", Help: "Show caps and their sources, budgets, rules and faults"}
	KeyLog      = Key{Name: "log", Default: "L", Help: "Show the log of actions"}
	KeyHosts    = Key{Name: "hosts", Default: "@", Help: "List the hosts, to reconnect one or upload fleettop to it"}
	KeySuspend  = Key{Default: "ctrl+z", Help: "Suspend"}
	KeyQuit     = Key{Name: "quit", Default: "q ctrl+c", Help: "Quit; kills, budgets and sweeps stay in force"}
	KeyHelp     = Key{Name: "help", Default: "?", Help: "Show the keys"}
)

// GlobalKeys lists them.
func GlobalKeys() KeyGroup {
	return KeyGroup{Title: "Everywhere", Use: InEveryView, Keys: []Key{
		KeyNextView, KeyPreviousView, KeyShowFleet, KeyShowSweeps, KeyShowTimeline, KeyShowUsage, KeyShowInbox,
		KeyNextNeed, KeySearch, KeySalvage, KeyCopy, KeyJump, KeyWarnings, KeyStatus, KeyLog, KeyHosts,
		KeySuspend, KeyQuit, KeyHelp,
	}}
}

// The keys that move.
var (
	keyUp       = Key{Name: "up", Default: "up k", Wheel: -1, Help: "Move up"}
	keyDown     = Key{Name: "down", Default: "down j", Wheel: 1, Help: "Move down"}
	keyPageUp   = Key{Name: "page-up", Default: "pgup ctrl+u", Help: "Page up"}
	keyPageDown = Key{Name: "page-down", Default: "pgdown ctrl+d", Help: "Page down"}
	keyTop      = Key{Name: "top", Default: "g home", Help: "Go to the top"}
	KeyBottom   = Key{Name: "bottom", Default: "G end", Help: "Go to the bottom"}
)

// MoveKeys lists them.
func MoveKeys() KeyGroup {
	keys := []Key{keyUp, keyDown, keyPageUp, keyPageDown, keyTop, KeyBottom}
	return KeyGroup{Title: "Moving", Use: InEveryView, Keys: keys}
}

// Mover is anything that those keys move.
type Mover interface {
	Move(by int)
	Page() int
}

// ToTheEnd is further than any list is long.
const ToTheEnd = 1 << 30

// Moves binds the keys that move.
func Moves(target Mover) []Binding {
	return []Binding{
		keyUp.Does(func() { target.Move(-1) }),
		keyDown.Does(func() { target.Move(1) }),
		keyPageUp.Does(func() { target.Move(-target.Page()) }),
		keyPageDown.Does(func() { target.Move(target.Page()) }),
		keyTop.Does(func() { target.Move(-ToTheEnd) }),
		KeyBottom.Does(func() { target.Move(ToTheEnd) }),
	}
}
