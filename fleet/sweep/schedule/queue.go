// Package schedule decides, without I/O, which jobs of a sweep may run (Queue), how many may
// run and on what money (Slots), and when to give up on all of them (Breaker).
package schedule

import (
	"slices"
	"time"
)

// Queue says which job may run next. A job is open from its first turn until it is Done, and may
// take many turns in between.
type Queue struct {
	size    int
	rolling bool
	waiting []int // never opened, in order
	again   []turn
	open    int
	wave    int // of the open jobs
}

type turn struct {
	job       int
	notBefore time.Time
}

// NewQueue returns a queue in which job n is in wave n/size. Unless it is rolling, a wave ends
// before the next begins.
func NewQueue(size int, rolling bool) *Queue { return &Queue{size: size, rolling: rolling} }

// Add queues jobs that are not open.
func (q *Queue) Add(jobs ...int) {
	q.waiting = append(q.waiting, jobs...)
	slices.Sort(q.waiting)
	q.waiting = slices.Compact(q.waiting)
}

// Ready returns the jobs that may run now, in the order in which they should.
func (q *Queue) Ready(now time.Time) []int {
	var ready []int
	for _, t := range q.again {
		if !t.notBefore.After(now) {
			ready = append(ready, t.job)
		}
	}
	if len(q.waiting) == 0 {
		return ready
	}
	wave := q.wave
	if q.open == 0 {
		wave = q.waiting[0] / q.size
	}
	from := 0
	if !q.rolling {
		from, _ = slices.BinarySearch(q.waiting, wave*q.size)
	}
	for _, job := range q.waiting[from:min(len(q.waiting), from+q.size-q.open)] {
		if q.rolling || job/q.size == wave {
			ready = append(ready, job)
		}
	}
	return ready
}

// Take starts a turn of a job that is ready.
func (q *Queue) Take(job int) {
	if at := slices.IndexFunc(q.again, func(t turn) bool { return t.job == job }); at >= 0 {
		q.again = slices.Delete(q.again, at, at+1)
		return
	}
	if at, _ := slices.BinarySearch(q.waiting, job); at == 0 {
		q.waiting = q.waiting[1:]
	} else {
		q.waiting = slices.Delete(q.waiting, at, at+1)
	}
	q.open++
	q.wave = job / q.size
}

// Again ends a turn of a job that needs another.
func (q *Queue) Again(job int, notBefore time.Time) { q.again = append(q.again, turn{job, notBefore}) }

// Done ends the last turn of a job.
func (q *Queue) Done() { q.open-- }

// Drop closes an open job that is between turns, and reports whether it was.
func (q *Queue) Drop(job int) bool {
	before := len(q.again)
	q.again = slices.DeleteFunc(q.again, func(t turn) bool { return t.job == job })
	q.open -= before - len(q.again)
	return len(q.again) < before
}

// Empty reports whether no job is open or waiting.
func (q *Queue) Empty() bool { return q.open == 0 && len(q.waiting) == 0 }

// BackingOff returns the number of jobs that wait for a time, and the first of those times.
func (q *Queue) BackingOff(now time.Time) (jobs int, wake time.Time) {
	for _, t := range q.again {
		if !t.notBefore.After(now) {
			continue
		}
		jobs++
		if jobs == 1 || t.notBefore.Before(wake) {
			wake = t.notBefore
		}
	}
	return jobs, wake
}
