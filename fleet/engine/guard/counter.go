package guard

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
	"fleettop/fleet/meter"
	"fleettop/fleet/price"
	"fleettop/internal/proc"
)

const (
	// loadPatience is how long a request waits for figures that are being read.
	loadPatience = 30 * time.Second
	// sessionPatience is how long a request waits for its session to be found, when that may have spent before.
	sessionPatience = time.Second
)

// meterSink takes readings ahead of their files, and says from when on a snapshot includes them.
type meterSink interface {
	MergeMeters(parts []*fleet.Meter) (metersRead uint64)
}

// counter answers the gates of all sessions from the desk.
type counter struct {
	id       string
	meters   meterSink
	applyNow chan chan<- struct{} // each is closed once the limits have been applied again

	mu      sync.Mutex
	desk    *limit.Desk
	view    deskView
	changed chan struct{} // is closed when a held request may have another answer
	assumed *meter.Tally
}

// deskView is what the counter must know beside the limits.
type deskView struct {
	measured   bool
	onSessions bool // some limit counts a session's spend
	diskFull   bool // so transcripts are not being written
}

func newCounter(id string, meters meterSink) *counter {
	return &counter{id: id, meters: meters, applyNow: make(chan chan<- struct{}), desk: limit.NewDesk(), changed: make(chan struct{})}
}

func (c *counter) routes() *http.ServeMux {
	mux := http.NewServeMux()
	gate.Handle(mux, gate.AdmitPath, c.admit)
	gate.Handle(mux, gate.UpdatePath, c.update)
	gate.Handle(mux, gate.PingPath, func(context.Context, gate.Sender) gate.Reply { return c.reply() })
	gate.Handle(mux, gate.ApplyPath, func(ctx context.Context, _ gate.Sender) gate.Reply {
		applied := make(chan struct{})
		select {
		case c.applyNow <- applied:
			select {
			case <-applied:
			case <-ctx.Done():
			}
		case <-ctx.Done():
		}
		return c.reply()
	})
	return mux
}

func (c *counter) reply() gate.Reply { return gate.Reply{Revision: control.Revision, Guard: c.id} }

// greet returns the start of the reply to a sender, which may have to introduce itself.
func (c *counter) greet(sender gate.Sender) gate.Reply {
	reply := c.reply()
	reply.Stranger = sender.Asker.Reports && sender.Guard != c.id
	return reply
}

func (c *counter) admit(ctx context.Context, admission gate.Admission) gate.Reply {
	reply := c.greet(admission.Sender)
	if reply.Stranger {
		return reply
	}
	ctx, cancel := context.WithTimeout(ctx, gate.Poll)
	defer cancel()
	for {
		var changed <-chan struct{}
		if reply.Verdict, changed = c.decide(admission, time.Now()); !reply.Verdict.Brief {
			return reply
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return reply
		}
	}
}

func (c *counter) decide(admission gate.Admission, now time.Time) (limit.Verdict, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	request, waited := admission.Request, now.Sub(admission.Since)
	unseen := c.view.onSessions && request.First && request.Sweep == "" && !c.desk.Knows(request)
	if !c.view.measured && waited < loadPatience || unseen && waited < sessionPatience {
		return limit.Verdict{Answer: limit.Hold, Brief: true, Reason: "The session's spend is being read."}, c.changed
	}
	verdict := c.desk.Admit(admission.Asker, request, admission.Orders, now)
	if c.view.diskFull && !admission.Asker.Reports && request.Act == limit.Send && verdict.Answer == limit.Go {
		c.assume(admission.Asker, request, now)
	}
	return verdict, c.changed
}

// assume counts a request at its likely cost, since neither a transcript nor the plugin will tell the real one.
func (c *counter) assume(asker limit.Asker, request limit.Request, now time.Time) {
	if c.assumed == nil {
		c.assumed = meter.NewTally(price.NewList(nil))
	}
	cost := limit.Cost{Request: request, USD: c.desk.Likely(request, now)}
	c.assumed.Assume(request.Session, request.Thread(), cost.USD, now)
	c.desk.Settle(asker, cost, c.meters.MergeMeters(c.assumed.Changes()), now)
}

func (c *counter) update(_ context.Context, update gate.Update) gate.Reply {
	reply := c.greet(update.Sender)
	if reply.Stranger {
		return reply
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	now, metersRead := time.Now(), uint64(0)
	if len(update.Meters) > 0 {
		metersRead = c.meters.MergeMeters(slices.DeleteFunc(update.Meters, func(each *fleet.Meter) bool { return each == nil }))
	}
	for _, request := range update.Flying {
		c.desk.Restore(update.Asker, request, now)
	}
	for _, cost := range update.Costs {
		c.desk.Settle(update.Asker, cost, metersRead, now)
	}
	c.desk.Keep(update.Asker, update.Threads, now)
	reply.Pass = update.Next != nil && c.view.measured && c.desk.Pass(update.Asker, *update.Next, now)
	c.announceChange()
	return reply
}

func (c *counter) announceChange() {
	close(c.changed)
	c.changed = make(chan struct{})
}

// review gives the desk the limits as they now stand.
func (c *counter) review(snapshot *fleet.Snapshot, limits []limit.Limit, prices *price.List, view deskView) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.view = view
	c.desk.Review(snapshot, limits, prices, time.Now())
	c.desk.Abandon(func(process fleet.ProcessID) bool { return proc.Check(process, time.Time{}) == proc.Gone })
	c.announceChange()
}

func (c *counter) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.desk.Busy()
}
