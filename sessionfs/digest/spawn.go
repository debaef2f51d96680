package digest

// Spawn is a call that asks for an agent or a workflow run, with its result if that has come.
type Spawn struct {
	CallID      uint64
	ResponseKey uint64
	At          int64
	PromptHash  uint64
	Description string
	Type        string

	ResultAt   int64
	Error      string
	AgentID    string
	Run        *RunIDs // set if it started a workflow run
	Limit      int32   // the number in the refusal
	Refusal    Refusal
	Outcome    Outcome
	Background bool
}

// RunIDs are the names of a workflow run: its own, and that of the task that Claude Code stops.
type RunIDs struct{ Run, Task string }

// Refusal names the cap by which Claude Code refused a spawn.
type Refusal uint8

// The refusals.
const (
	RefusedConcurrency Refusal = iota + 1
	RefusedPerSession
	RefusedDepth
)

// IsSpawnTool reports whether a call of the tool starts an agent or a workflow run.
func IsSpawnTool(name string) bool { return name == "Agent" || name == "Task" || name == "Workflow" }
