package demo

import (
	"context"
	"iter"
	"slices"
	"sort"
	"time"
)

// clock runs a session's tasks one at a time, in order of their due time. What is due in the
// past happens at once, so the same scripts write last week's history and then go on live.
type clock struct {
	now      time.Time
	due      []wakeUp // soonest first
	returned chan *task
	blocked  int // tasks that wait on real work
}

type wakeUp struct {
	at   time.Time
	task *task
}

// task is one thread of a script.
type task struct {
	clock  *clock
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
}

func newClock(start time.Time) *clock { return &clock{now: start, returned: make(chan *task)} }

func (c *clock) start(script func(*task)) {
	t := &task{clock: c}
	t.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		script(t)
	})
	c.schedule(t, c.now)
}

func (c *clock) schedule(t *task, at time.Time) {
	i := sort.Search(len(c.due), func(i int) bool { return c.due[i].at.After(at) })
	c.due = slices.Insert(c.due, i, wakeUp{at, t})
}

// catchUp runs all that is due by the given time.
func (c *clock) catchUp(until time.Time) {
	for len(c.due) > 0 && !c.due[0].at.After(until) {
		next := c.due[0]
		c.due = slices.Delete(c.due, 0, 1)
		c.now = next.at
		next.task.resume()
	}
}

// run goes on in real time until no task is left or ctx ends.
func (c *clock) run(ctx context.Context) {
	for len(c.due) > 0 || c.blocked > 0 {
		var timer <-chan time.Time
		if len(c.due) > 0 {
			timer = time.After(time.Until(c.due[0].at))
		}
		var next *task
		select {
		case <-ctx.Done():
			return
		case next = <-c.returned:
			c.blocked--
		case <-timer:
			next = c.due[0].task
			c.due = slices.Delete(c.due, 0, 1)
		}
		c.now = time.Now()
		next.resume()
	}
}

func (t *task) sleep(d time.Duration) {
	t.clock.schedule(t, t.clock.now.Add(d))
	t.yield(struct{}{})
}

// await does real work while the other tasks go on.
func (t *task) await(work func()) {
	t.clock.blocked++
	go func() {
		work()
		t.clock.returned <- t
	}()
	t.yield(struct{}{})
}

// until sleeps until a condition holds.
func (t *task) until(condition func() bool) {
	for !condition() {
		t.sleep(400 * time.Millisecond)
	}
}
