package runner

import (
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/humanize"
)

// advance moves on from a queue that has emptied: to the pilot's pause, a round of reducers or the end.
func (l *loop) advance() {
	var next journal.Event
	l.journal.View(func(j *journal.Reader) {
		next = journal.Event{Type: journal.Halted, Status: fleet.SweepCompleted}
		left := slices.ContainsFunc(j.Items(), func(job journal.Job) bool { return !job.Ended() })
		if l.only == nil && l.piloting(j) || l.atPilot && left {
			next = pilotEnd(&j.State)
		} else if left {
			next.Status = fleet.SweepStopped
			next.Text = "its retry is done, and other items are not finished"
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
	return !j.PilotPassed && l.plan.Spec.Pilot > 0 && l.plan.Spec.Pilot < len(l.plan.Items)
}

// enqueue queues every job that is still to be done.
func (l *loop) enqueue() {
	var jobs []int
	l.journal.View(func(j *journal.Reader) {
		items := journal.Shard{To: len(l.plan.Items)}
		if l.piloting(j) {
			items.To = l.plan.Spec.Pilot
		}
		if l.only != nil {
			jobs = slices.DeleteFunc(slices.Clone(l.only), func(index int) bool {
				return j.Jobs[index].Ended() || l.open[index] != nil
			})
			items = journal.Shard{}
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

// pilotEnd pauses the sweep or, if most of its pilot failed, stops it, so that no earlier yes sets it going.
func pilotEnd(s *journal.State) journal.Event {
	event := journal.Event{Type: journal.Halted, Status: fleet.SweepPaused, Piloted: true, Text: projection(s)}
	size := s.Plan.Spec.Pilot
	if failed := journal.CountWith(s.Items()[:size], fleet.ItemFailed); 2*failed > size {
		event.Status = fleet.SweepStopped
		event.Text = fmt.Sprintf("%d of the %s of its pilot failed", failed, humanize.Plural(size, "item"))
	}
	return event
}

func projection(s *journal.State) string {
	pilot := humanize.Plural(s.Plan.Spec.Pilot, "item")
	cost := s.Cost()
	toGo := s.ToGo()
	if toGo == nil {
		return "its pilot of " + pilot + " failed, so there is no cost to project"
	}
	outcomes := fmt.Sprint(journal.CountWith(s.Items(), fleet.ItemFailed), " failed")
	if unchanged := journal.CountWith(s.Items(), fleet.ItemUnchanged); unchanged > 0 {
		outcomes += fmt.Sprint(", ", unchanged, " unchanged")
	}
	total := cost.SafeUSD + toGo.USD
	text := fmt.Sprintf("its pilot of %s (%s) cost %s; all %d should cost about %s and take %s more",
		pilot, outcomes, cost.Dollars(), len(s.Plan.Items), humanize.USD(total), humanize.Duration(toGo.Time))
	if s.Limits.Budget > 0 && total > s.Limits.Budget {
		text += ", which is over its budget of " + humanize.USD(s.Limits.Budget)
	}
	return text
}
