package schedule

import (
	"flag"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still give another
	m.Run()
}

// Whatever the order in which jobs end, back off and are retried, each runs to its end, no more
// than a wave is open, and unless the queue is rolling all that are open are of one wave.
func TestWavesNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, rolling := rapid.IntRange(1, 6).Draw(t, "size"), rapid.Bool().Draw(t, "rolling")
		jobs := rapid.SliceOfDistinct(rapid.IntRange(0, 40), rapid.ID).Draw(t, "jobs")
		q, now := NewQueue(size, rolling), time.Unix(0, 0)
		q.Add(jobs...)
		var running, done []int
		open := map[int]bool{}
		for setbacks := 20; !q.Empty(); now = now.Add(time.Second) {
			ready := q.Ready(now)
			if later, _ := q.BackingOff(now); len(ready)+len(running)+later == 0 {
				t.Fatal("the queue is stuck")
			}
			for _, job := range ready[:rapid.IntRange(min(1, len(ready)), len(ready)).Draw(t, "slots")] {
				q.Take(job)
				running, open[job] = append(running, job), true
				for other := range open {
					if !rolling && other/size != job/size {
						t.Fatalf("job %d began while job %d was open", job, other)
					}
				}
			}
			if len(open) > size {
				t.Fatalf("%d jobs are open, in waves of %d", len(open), size)
			} else if len(running) == 0 {
				continue
			}
			at := rapid.IntRange(0, len(running)-1).Draw(t, "ends")
			job := running[at]
			running = slices.Delete(running, at, at+1)
			fate := rapid.IntRange(0, 3).Draw(t, "fate")
			if setbacks--; fate == 1 && setbacks > 0 {
				q.Again(job, now.Add(3*time.Second))
				continue
			}
			q.Done()
			delete(open, job)
			if fate == 2 && setbacks > 0 {
				q.Add(job)
			} else {
				done = append(done, job)
			}
		}
		if slices.Sort(done); !slices.Equal(done, slices.Sorted(slices.Values(jobs))) {
			t.Fatalf("%v ended, of %v", done, jobs)
		}
	})
}

func TestOnlyARollingQueueRefillsASlot(t *testing.T) {
	for rolling, want := range map[bool][]int{false: nil, true: {2}} {
		q := NewQueue(2, rolling)
		q.Add(0, 1, 2, 3)
		q.Take(0)
		q.Take(1)
		q.Done()
		if ready := q.Ready(time.Now()); !slices.Equal(ready, want) {
			t.Errorf("rolling %v: %v are ready, want %v", rolling, ready, want)
		}
	}
}

func TestAJobThatBacksOffHoldsItsWave(t *testing.T) {
	q, now := NewQueue(1, false), time.Now()
	q.Add(0, 1)
	q.Take(0)
	q.Again(0, now.Add(time.Minute))
	if jobs, wake := q.BackingOff(now); q.Ready(now) != nil || jobs != 1 || !slices.Equal(q.Ready(wake), []int{0}) {
		t.Errorf("%v are ready now, and %v at %v", q.Ready(now), q.Ready(wake), wake)
	}
	if !q.Drop(0) || !slices.Equal(q.Ready(now), []int{1}) {
		t.Errorf("%v are ready after the drop, want the next wave", q.Ready(now))
	}
}
