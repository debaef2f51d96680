package runner

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// workClock stands still while a limit holds the workers, so that no item times out for that.
type workClock struct {
	mu        sync.Mutex
	heldSince time.Time // zero while it runs
	heldFor   time.Duration
}

func (c *workClock) hold(held bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch wasHeld := !c.heldSince.IsZero(); {
	case held && !wasHeld:
		c.heldSince = time.Now()
	case !held && wasHeld:
		c.heldFor += time.Since(c.heldSince)
		c.heldSince = time.Time{}
	}
}

func (c *workClock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.heldSince.IsZero() {
		return time.Now().Add(-c.heldFor)
	}
	return c.heldSince.Add(-c.heldFor)
}

// withTimeout ends a context when a limit, of which some is used, runs out. A limit of 0 is none.
func (c *workClock) withTimeout(
	parent context.Context, limit, used time.Duration,
) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	deadline := c.now().Add(limit - used)
	go func() {
		for limit > 0 && ctx.Err() == nil {
			left := deadline.Sub(c.now())
			if left <= 0 {
				cancel(fmt.Errorf("%w after %s", errTimedOut, limit))
			}
			select {
			case <-ctx.Done():
			case <-time.After(max(left, 10*time.Millisecond)):
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
