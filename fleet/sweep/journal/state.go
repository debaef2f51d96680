package journal

import (
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

// State is what a journal's events add up to. Results stay on disk.
type State struct {
	ID          string
	Plan        spec.Plan
	Limits      fleet.SweepLimits
	Status      fleet.SweepStatus
	Reason      string
	ResetsAt    time.Time
	Piloted     bool // it is paused after its pilot
	PilotPassed bool // its pilot is behind it
	Runs        int
	Started     time.Time
	Latest      time.Time // of any event
	Exited      bool      // the last runner is done
	Abandoned   bool      // it died, and nothing has cleared up after it
	Wave        int
	Width       int

	Jobs     []Job // the items, and then the reducers
	Round    Shard // the latest round of reducers; empty if there is none
	Sessions []string

	Report    string
	ReportSum string
}

// Job is an item, or a reducer.
type Job struct {
	Status        fleet.ItemStatus
	Step          int // the one that it is on, from 0
	Attempts      int
	Sessions      []spec.Cost
	Resumable     bool            // its step may go on in its latest session
	Process       fleet.ProcessID // its latest worker
	VerifyFailure string          // why verify failed, once it has
	EarlierUSD    float64         // spend from before it was retried, which its item budget ignores
	Result        Span            // the result of its last step to end
	Preview       string          // the start of that result, if the reader keeps previews
	Error         string
	Change
	Verified Span // what verify printed when it passed
	// LastAnswer is one that does not stand, because verify failed or the item was retried.
	LastAnswer Span
	RunNotes   []string
	Sums       Totals // its part of the totals
	Review     fleet.Verdict

	Tries    int // how often it has been retried, which outdates a verdict
	Override fleet.Override
	Note     string // from the user, for its session
	Afresh   bool   // its earlier work is still to be set aside

	Took        time.Duration
	Inputs      Shard  // a reducer's
	mainInput   Span   // the result that its main step was given
	mainSession string // that step's, once it is over
	since       time.Time
}

// Change is what an item's worktree held when it was closed.
type Change struct {
	Branch      string
	Commit      string
	Diff        string // its size
	Files       []string
	ChangeNotes []string
}

// Notes lists what a reviewer should know of the job.
func (j *Job) Notes() []string { return slices.Concat(j.ChangeNotes, j.RunNotes) }

// Span is the place of an event in the journal.
type Span struct {
	Offset int64
	Length int
}

// Items returns the jobs that are items.
func (s *State) Items() []Job { return s.Jobs[:len(s.Plan.Items)] }

// Reducers returns the latest round of reducers.
func (s *State) Reducers() []Job { return s.Jobs[s.Round.From:s.Round.To] }

// Summary returns the reducer that gave the final answer, or nil if none has.
func (s *State) Summary() *Job {
	if last := s.Reducers(); len(last) == 1 && last[0].Status == fleet.ItemSucceeded {
		return &last[0]
	}
	return nil
}

// Successful reports whether the sweep is complete, and nothing in it failed.
func (s *State) Successful() bool {
	return s.Status == fleet.SweepCompleted &&
		CountWith(s.Items(), fleet.ItemFailed)+CountWith(s.Reducers(), fleet.ItemFailed) == 0
}

// Cost adds up every session of the sweep.
func (s *State) Cost() spec.Cost {
	var sum spec.Cost
	if s.Plan.Proposal != nil {
		sum.Add(*s.Plan.Proposal)
	}
	for i := range s.Jobs {
		sum.Add(s.Jobs[i].Cost())
	}
	return sum
}

// CountWith counts the jobs that have a status.
func CountWith(jobs []Job, status fleet.ItemStatus) int {
	n := 0
	for i := range jobs {
		if jobs[i].Status == status {
			n++
		}
	}
	return n
}

// Ended reports whether the job has an answer or has failed.
func (j *Job) Ended() bool { return j.Status.Ended() }

// Session returns the job's latest session, which is zero before the first.
func (j *Job) Session() spec.Cost {
	if len(j.Sessions) == 0 {
		return spec.Cost{}
	}
	return j.Sessions[len(j.Sessions)-1]
}

// Owns reports whether a session is one of the job's.
func (j *Job) Owns(sessionID string) bool {
	return slices.ContainsFunc(j.Sessions, func(s spec.Cost) bool { return s.ID == sessionID })
}

// Cost adds up the job's sessions.
func (j *Job) Cost() spec.Cost {
	var sum spec.Cost
	for _, session := range j.Sessions {
		sum.Add(session)
	}
	return sum
}
