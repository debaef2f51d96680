package fleet

// WarningKind names a pattern that usually wastes money.
type WarningKind string

// The kinds of warning.
const (
	WarnDuplicates   WarningKind = "duplicates"
	WarnLoop         WarningKind = "loop"
	WarnStall        WarningKind = "stall"
	WarnSpawnBurst   WarningKind = "spawn_burst"
	WarnRefusals     WarningKind = "refusals"
	WarnOutlived     WarningKind = "outlived_parent"
	WarnCostlyFanOut WarningKind = "costly_fan_out"
)

// Warning is something seen in a session that its user should look at.
type Warning struct {
	Kind      WarningKind
	SessionID string
	AgentIDs  []string // the culprits, and for duplicates the one to keep first; empty for the main thread
	Seen      string
	Advice    string
	StakeUSD  float64 // the spend at stake; 0 where that has no meaning
}
