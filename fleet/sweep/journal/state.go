package journal

import (
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/proc"
)

// State is what a journal's events add up to. Results stay on disk.
type State struct {
	ID        string
	Plan      spec.Plan
	Limits    spec.Limits
	Status    fleet.SweepStatus
	Reason    string
	ResetsAt  time.Time
	Piloted   bool // it is paused after its pilot
	Proven    bool // its pilot is behind it
	Runs      int
	Started   time.Time
	Latest    time.Time // of any event
	Exited    bool      // the last runner is done
	Abandoned bool      // it died, and nothing has cleared up after it
	Wave      int
	Width     int

	Jobs     []Job // the items, and then the reducers
	Round    Shard // the latest round of reducers; empty if there is none
	Sessions []string
	Totals   Totals

	Report    string
	ReportSum string
}

// Job is an item, or a reducer.
type Job struct {
	Status    fleet.ItemStatus
	Step      int // the one that it is on, from 0
	Attempts  int
	Sessions  []spec.Session
	Resumable bool          // its step may go on in its latest session
	Process   proc.Identity // its latest worker
	Rejection string        // why verify failed, once it has
	Forgiven  float64       // spend from before it was retried, which its item budget ignores
	Result    Span          // the result of its last step to end
	Preview   string        // the start of that result, if the reader keeps previews
	Error     string
	Branch    string
	Diff      string
	Took      time.Duration
	Inputs    Shard // a reducer's
	since     time.Time
}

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
	return s.Status == fleet.SweepCompleted && Tally(s.Items(), fleet.ItemFailed)+Tally(s.Reducers(), fleet.ItemFailed) == 0
}

// Cost adds up every session of the sweep.
func (s *State) Cost() spec.Session {
	var sum spec.Session
	if s.Plan.Proposal != nil {
		sum.Add(*s.Plan.Proposal)
	}
	for i := range s.Jobs {
		sum.Add(s.Jobs[i].Cost())
	}
	return sum
}

// Tally counts the jobs that have a status.
func Tally(jobs []Job, status fleet.ItemStatus) int {
	n := 0
	for i := range jobs {
		if jobs[i].Status == status {
			n++
		}
	}
	return n
}

// Ended reports whether the job has succeeded or failed.
func (j *Job) Ended() bool { return j.Status == fleet.ItemSucceeded || j.Status == fleet.ItemFailed }

// Session returns the job's latest session, which is zero before the first.
func (j *Job) Session() spec.Session {
	if len(j.Sessions) == 0 {
		return spec.Session{}
	}
	return j.Sessions[len(j.Sessions)-1]
}

// Owns reports whether a session is one of the job's.
func (j *Job) Owns(sessionID string) bool {
	return slices.ContainsFunc(j.Sessions, func(s spec.Session) bool { return s.ID == sessionID })
}

// Cost adds up the job's sessions.
func (j *Job) Cost() spec.Session {
	var sum spec.Session
	for _, session := range j.Sessions {
		sum.Add(session)
	}
	return sum
}

// RunnerDied is the reason of a sweep whose runner was killed.
const RunnerDied = "its runner died"

// Abandon makes the state that of a sweep whose runner died without a word.
func (s *State) Abandon() {
	if s.Status == fleet.SweepRunning {
		s.Status, s.Reason = fleet.SweepInterrupted, RunnerDied
	}
	s.Exited, s.Abandoned = true, true
	s.release()
}

// release makes the running jobs pending.
func (s *State) release() {
	for i := range s.Jobs {
		if job := &s.Jobs[i]; job.Status == fleet.ItemRunning {
			job.leave(fleet.ItemPending, s.Latest)
		}
	}
}

func (j *Job) leave(status fleet.ItemStatus, at time.Time) {
	if j.Status == fleet.ItemRunning {
		j.Took += at.Sub(j.since)
	}
	j.Status = status
}

func (s *State) begin(e *Event) error {
	switch {
	case e.Version > Version:
		return fmt.Errorf("it has format %d, from a newer fleettop; upgrade to open it", e.Version)
	case e.Type != Planned || e.Plan == nil || e.Plan.Spec.Wave < 1 || len(e.Plan.Workers) == 0:
		return errNoPlan
	}
	*s = State{ID: e.ID, Plan: *e.Plan, Limits: e.Plan.Spec.Limits, Status: fleet.SweepRunning, Started: e.At, Latest: e.At, Wave: 1}
	s.Jobs = slices.Repeat([]Job{{Status: fleet.ItemPending}}, len(s.Plan.Items))
	if s.Plan.Proposal != nil {
		s.Sessions = []string{s.Plan.Proposal.ID}
	}
	return nil
}

func (s *State) apply(e *Event, at Span) {
	s.Abandoned = false
	if e.Limits != nil {
		s.Limits = *e.Limits
	}
	switch e.Type {
	case Ran:
		if e.Width > 0 { // a new runner, so the last one's workers are gone
			s.release()
			s.Width = e.Width
		}
		s.Runs++
		s.Status, s.Reason, s.ResetsAt, s.Piloted, s.Exited = fleet.SweepRunning, "", time.Time{}, false, false
	case Narrowed:
		s.Width = e.Width
	case Halted:
		s.Status, s.Reason, s.ResetsAt, s.Piloted = e.Status, e.Text, e.ResetsAt, e.Piloted
		s.Proven = s.Proven || e.Piloted
	case Retried:
		s.retry()
	case Sharded:
		s.Round = Shard{len(s.Jobs), len(s.Jobs) + len(e.Shards)}
		for _, shard := range e.Shards {
			s.Jobs = append(s.Jobs, Job{Status: fleet.ItemPending, Inputs: shard})
		}
	case Reported:
		s.Report, s.ReportSum = e.Text, e.Sum
	case Exited:
		s.Exited = true
		s.release()
	default:
		if e.Job >= 0 && e.Job < len(s.Jobs) {
			s.applyToJob(&s.Jobs[e.Job], e, at)
		}
	}
	s.Latest = e.At
}

func (s *State) retry() {
	if Tally(s.Items(), fleet.ItemFailed) > 0 {
		s.Round = Shard{} // the results will change, and must be reduced anew
	}
	for _, jobs := range [][]Job{s.Items(), s.Reducers()} {
		for i := range jobs {
			if job := &jobs[i]; job.Status == fleet.ItemFailed {
				job.Status, job.Error, job.Forgiven = fleet.ItemPending, "", job.Cost().SafeUSD
			}
		}
	}
}

func (s *State) applyToJob(job *Job, e *Event, at Span) {
	isItem := e.Job < len(s.Plan.Items)
	switch e.Type {
	case Started:
		if job.Status != fleet.ItemRunning {
			job.Status, job.since = fleet.ItemRunning, e.At
		}
		if e.Session.ID != "" && e.Session.ID != job.Session().ID {
			job.Resumable = true
			job.Sessions = append(job.Sessions, e.Session)
			s.Sessions = append(s.Sessions, e.Session.ID)
		}
		job.Process, job.Attempts = e.Process, e.Attempt
		if isItem {
			s.Wave = s.Plan.WaveOf(e.Job)
		}
	case Spent:
		if e.Session.ID == job.Session().ID && len(job.Sessions) > 0 {
			// A new slice, as copies of the job may be in use.
			job.Sessions = append(slices.Clone(job.Sessions[:len(job.Sessions)-1]), e.Session)
		}
	case Rejected:
		job.Rejection = e.Text
	case Stepped:
		job.Step++
		job.Result, job.Resumable, job.Rejection = at, false, ""
	case Changed:
		job.Branch, job.Diff = e.Branch, e.Text
	case Succeeded:
		if isItem && job.Status != fleet.ItemSucceeded {
			s.Totals.add(e.Result)
		}
		job.leave(fleet.ItemSucceeded, e.At)
		job.Result, job.Rejection = at, ""
	case Failed:
		job.leave(fleet.ItemFailed, e.At)
		job.Error, job.Resumable = e.Text, job.Resumable && e.Resumable
	}
}
