package fleet

import "time"

// SweepStatus is the state of a sweep.
type SweepStatus string

// The statuses of a sweep.
const (
	SweepRunning     SweepStatus = "running"
	SweepPaused      SweepStatus = "paused"
	SweepCompleted   SweepStatus = "completed"
	SweepStopped     SweepStatus = "stopped"
	SweepOverBudget  SweepStatus = "over_budget"
	SweepInterrupted SweepStatus = "interrupted"
)

// ItemStatus is the state of one item of a sweep.
type ItemStatus string

// The statuses of an item.
const (
	ItemPending   ItemStatus = "pending"
	ItemRunning   ItemStatus = "running"
	ItemSucceeded ItemStatus = "succeeded"
	ItemFailed    ItemStatus = "failed"
)

// Sweep is one prompt run over many items. It never changes once it is in a snapshot.
type Sweep struct {
	ID        string
	Name      string
	Status    SweepStatus
	Reason    string // why it halted or paused
	Dir       string
	Model     string
	Started   time.Time
	Ended     time.Time
	Wave      int // the current one, from 1
	Waves     int
	Succeeded int
	Failed    int
	Count     *int64 // the total of a counting sweep
	CostUSD   float64
	BudgetUSD *float64
	Report    string
	Items     []SweepItem
	Sessions  []string // ids of every worker's session, a planner's and a reducer's too
}

// SweepItem is one item of a sweep.
type SweepItem struct {
	Item      string
	Status    ItemStatus
	Wave      int // from 1
	Attempts  int
	SessionID string
	CostUSD   float64
	Result    string
	Error     string
}
