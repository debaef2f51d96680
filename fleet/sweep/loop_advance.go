package sweep

import (
	"fmt"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/humanize"
)

// advance moves on from a queue that has emptied: to the pilot's pause, a round of reducers or the end.
func (l *loop) advance() {
	var next journal.Event
	l.journal.View(func(j *journal.Reader) {
		next = journal.Event{Type: journal.Halted, Status: fleet.SweepCompleted}
		if l.piloting(j) {
			next.Status, next.Piloted, next.Text = fleet.SweepPaused, true, projection(&j.State)
		} else if shards := nextRound(&j.State); shards != nil {
			next = journal.Event{Type: journal.Sharded, Shards: shards}
		}
		for _, reducer := range j.Reducers() {
			if reducer.Status == fleet.ItemFailed {
				next.Text = "the reduce step failed: " + reducer.Error
			}
		}
	})
	if next.Type == journal.Halted {
		l.halt(next)
		return
	}
	l.append(next)
	l.enqueue()
}

func (l *loop) piloting(j *journal.Reader) bool {
	return !j.Proven && l.plan.Spec.Pilot > 0 && l.plan.Spec.Pilot < len(l.plan.Items)
}

// enqueue queues every job that is still to be done.
func (l *loop) enqueue() {
	var jobs []int
	l.journal.View(func(j *journal.Reader) {
		items := journal.Shard{To: len(l.plan.Items)}
		if l.piloting(j) {
			items.To = l.plan.Spec.Pilot
		}
		for _, part := range []journal.Shard{items, j.Round} {
			for index := part.From; index < part.To; index++ {
				if !j.Jobs[index].Ended() && l.open[index] == nil {
					jobs = append(jobs, index)
				}
			}
		}
	})
	l.queue.Add(jobs...)
}

func projection(s *journal.State) string {
	pilot := humanize.Plural(s.Plan.Spec.Pilot, "item")
	cost, toGo := s.Cost(), s.ToGo()
	if toGo == nil {
		return "its pilot of " + pilot + " failed, so there is no cost to project"
	}
	total := cost.SafeUSD + toGo.USD
	text := fmt.Sprintf("its pilot of %s (%d failed) cost %s; all %d should cost about %s and take %s more",
		pilot, journal.Tally(s.Items(), fleet.ItemFailed), cost.Dollars(), len(s.Plan.Items), humanize.USD(total), humanize.Duration(toGo.Time))
	if s.Limits.Budget > 0 && total > s.Limits.Budget {
		text += ", which is over its budget of " + humanize.USD(s.Limits.Budget)
	}
	return text
}
