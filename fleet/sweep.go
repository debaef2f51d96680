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
	ItemUnchanged ItemStatus = "unchanged" // its worker was to edit, and answered with no change
	ItemFailed    ItemStatus = "failed"
)

// Answered reports whether an item with this status has a result.
func (s ItemStatus) Answered() bool { return s == ItemSucceeded || s == ItemUnchanged }

// Ended reports whether an item with this status is no longer to run.
func (s ItemStatus) Ended() bool { return s.Answered() || s == ItemFailed }

// Verdict is what a reviewer made of an item.
type Verdict string

// The verdicts.
const (
	Unreviewed Verdict = ""
	Accepted   Verdict = "accepted"
	Rejected   Verdict = "rejected"
)

// Sweep is one prompt run over many items. It never changes once it is in a snapshot.
// Its text comes from items and workers and is raw: pass it through safetext before showing it.
type Sweep struct {
	Origin
	Revision  Revision // of the snapshot in which it last changed
	ID        string
	Name      string
	Status    SweepStatus
	Reason    string // why it halted or paused
	Dir       string
	Model     string
	Started   time.Time
	Ended     time.Time // zero while it has a runner
	Wave      int       // the current one, from 1
	Waves     int
	Rolling   bool
	Width     int // workers allowed at once: the wave's size, or fewer after a rate limit
	Running   int // items being worked on; a paused sweep lets them finish
	Succeeded int
	Unchanged int
	Failed    int
	Count     *int64 // the total of a counting sweep
	CostUSD   float64
	Unpriced  bool // some of the spend has no price, so CostUSD is a lower bound
	BudgetUSD *float64
	Report    string
	Items     []SweepItem
	Sessions  []string // ids of every worker's session, a planner's and a reducer's too

	ToGo      *SweepEstimate // nil until an item has ended, and once all have
	Abandoned bool           // its runner died, and may have left workers running
	Piloted   bool           // it is paused after its pilot; resuming goes on
	ResetsAt  time.Time      // when the spent quota that it halted at, or waits for, comes back; zero otherwise
	Edits     bool           // its items leave branches, which can be applied
	Summary   string         // the reduce step's answer
}

// SweepEstimate is what the rest of a sweep will take if it goes as the ended items did.
type SweepEstimate struct {
	Time time.Duration
	USD  float64
}

// SweepItem is one item of a sweep.
type SweepItem struct {
	Item      string
	Status    ItemStatus
	Wave      int // from 1
	Attempts  int
	SessionID string // its latest worker's
	CostUSD   float64
	Result    string // the start of a long one; the transcript and the report have it whole
	Error     string
	Took      time.Duration
	Branch    string // holds its change
	Diff      string // the size of that change, as in "2 files +10 -3"
	Commit    string // the branch as its worker left it
	Files     []string
	Notes     []string // what a reviewer should know
	Review    Verdict
}

// Done is the number of items that have ended.
func (s *Sweep) Done() int { return s.Succeeded + s.Unchanged + s.Failed }

// SweepVariable holds, in a worker's environment, the id of its sweep. It tells the gate that a runner can stop it.
const SweepVariable = "FLEETTOP_SWEEP"

// Live reports whether the sweep has a runner, and so may be spending.
func (s *Sweep) Live() bool { return s.Ended.IsZero() }

// Applied is what gathering a sweep's changes onto one branch did.
type Applied struct {
	Branch    string
	Items     []string // those on the branch
	Conflicts []Conflict
	Missing   []Missing
}

// Missing is an item that was left out because its branch is gone or cannot be used.
type Missing struct {
	Item   string
	Branch string
	Reason string
}

// Conflict is an item whose change clashes with an earlier item's, and was left out.
type Conflict struct {
	Item   string
	Branch string
	Files  []string
}
