package schedule

import (
	"math/rand/v2"
	"time"
)

// Backoff is the wait before a job's nth retry, from 1: about 2 s, 8 s, 32 s and then 2 min.
// It varies, so that a wave that failed together does not come back together.
func Backoff(retry int) time.Duration {
	wait := 2 * time.Second << (2 * min(retry-1, 3))
	return wait*3/4 + rand.N(wait/2)
}

// Breaker notices a fault that every item hits though nothing in its text says so, such as an outage.
type Breaker struct {
	limit   int
	faulted map[int]struct{}
}

// NewBreaker returns a breaker that trips when a whole wave of jobs, and at least five, have
// met a fault with no success in between.
func NewBreaker(waveSize int) *Breaker {
	return &Breaker{limit: max(5, waveSize), faulted: map[int]struct{}{}}
}

// Fault notes that a job met a fault.
func (b *Breaker) Fault(job int) { b.faulted[job] = struct{}{} }

// Success notes that a worker got through.
func (b *Breaker) Success() { clear(b.faulted) }

// Shared reports whether more than one job has met a fault since the last success.
func (b *Breaker) Shared() bool { return len(b.faulted) > 1 }

// Tripped reports whether going on would only fail the rest.
func (b *Breaker) Tripped() bool { return len(b.faulted) >= b.limit }
