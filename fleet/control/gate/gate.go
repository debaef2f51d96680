// Package gate stands before each model request, tool call and spawn of a session. It gathers the
// marks, and has the guard add the limits, for limit.Decide to answer.
package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/limit"
)

const (
	// startPatience is how long a request waits for a guard to start.
	startPatience = 3 * time.Second
	startPoll     = 5 * time.Millisecond
	// failedPatience is all that a request waits for a guard that has just failed.
	failedPatience = Poll + Poll/4
)

// Gate decides for the threads of one process. It is safe for several goroutines.
type Gate struct {
	store  control.Store
	pid    int
	asker  limit.Asker
	client Client
	// introduce returns all that a new guard must know of the asker. It is nil for one that remembers nothing.
	introduce func() Update
	// Starter is the session whose command started this one, if it is a print run.
	Starter Starter

	mu    sync.Mutex
	guard string
}

// New returns the gate of the agent CLI's process with a pid.
func New(store control.Store, pid int, asker limit.Asker, introduce func() Update) *Gate {
	return &Gate{store: store, pid: pid, asker: asker, client: NewClient(store), introduce: introduce}
}

// ByMarks answers a request from the marks alone.
func (g *Gate) ByMarks(request limit.Request) limit.Decision {
	return limit.Decide(request, limit.Situation{Orders: g.orders(request)})
}

// Starter is a session and its process.
type Starter struct {
	Session string
	PID     int
}

func (g *Gate) orders(request limit.Request) []limit.Order {
	orders := g.store.List(request.Session, g.pid).Orders(request.Lineage)
	if g.Starter.Session == "" || !request.First {
		return orders
	}
	// A print run is an agent by other means, and a loop of them would outlive every stop.
	for _, order := range g.store.List(g.Starter.Session, g.Starter.PID).Orders(nil) {
		if order.Kind == fleet.MarkFreeze {
			reason := "The session whose command started this run is frozen, so it may start no agents."
			orders = append(orders, limit.Order{Kind: fleet.MarkHalt, Reason: reason})
		}
	}
	return orders
}

// Ask answers a request that was first made at since. It can take a Poll to say that one is held.
// If the guard cannot be reached the marks alone decide: a fault of fleettop's never harms a session.
func (g *Gate) Ask(ctx context.Context, request limit.Request, since time.Time) limit.Decision {
	orders := g.orders(request)
	decision := limit.Decide(request, limit.Situation{Orders: orders})
	limitsMatter := decision.ByLimit || decision.Answer == limit.Go && request.Act == limit.Send
	if !limitsMatter || !g.store.Guarded() {
		return decision
	}
	reply, err := g.call(ctx, func(sender Sender, patience time.Duration) (Reply, error) {
		return post(ctx, g.client, patience, AdmitPath, Admission{sender, request, orders, since})
	})
	if err != nil {
		g.failed(ctx, err)
		return decision
	}
	if request.Act == limit.Send && reply.Decision.Answer == limit.Go && time.Since(since) > startPoll {
		// It may have been marked while it waited.
		marked := slices.DeleteFunc(g.orders(request), func(order limit.Order) bool {
			return order.ByLimit && order.Kind != fleet.MarkKill
		})
		return limit.Decide(request, limit.Situation{Orders: marked})
	}
	return reply.Decision
}

// Tell passes on what the plugin has seen, if there is a limit that it bears on. The update is made
// only then, and so must hold all that has happened since the last one was. It reports whether the
// limits give a pass to the update's Next.
func (g *Gate) Tell(ctx context.Context, update func() Update) (pass bool) {
	if !g.store.Guarded() {
		return true
	}
	message := update()
	reply, err := g.call(ctx, func(sender Sender, patience time.Duration) (Reply, error) {
		message.Sender = sender
		return post(ctx, g.client, patience, UpdatePath, message)
	})
	if err != nil {
		g.meet("") // so that it is told everything again
		g.failed(ctx, err)
	}
	return reply.Pass
}

// Upkeep takes in a changed config and sees that a guard runs, for the times when no fleettop is open.
func (g *Gate) Upkeep(ctx context.Context) {
	g.store.FollowConfig()
	if g.store.Guarded() && !g.store.GuardRunning() {
		g.store.Fault("start the guard", g.store.ReviveGuard(ctx))
	}
}

// call sends a message to the guard, starting one if need be and introducing the asker to a new one.
func (g *Gate) call(ctx context.Context, send func(Sender, time.Duration) (Reply, error)) (Reply, error) {
	failing := g.store.GuardJustFailed()
	patience := answerPatience
	if failing {
		patience = failedPatience
	}
	var giveUp time.Time
	for {
		reply, err := send(g.sender(), patience)
		if err == nil && reply.UnknownSender {
			introduction := g.introduce()
			introduction.Sender = Sender{g.asker, reply.Guard}
			if _, err = post(ctx, g.client, patience, UpdatePath, introduction); err == nil {
				g.meet(reply.Guard)
				continue
			}
		}
		if err == nil && failing {
			g.store.NoteGuardAnswered()
		}
		if err == nil || ctx.Err() != nil {
			return reply, err
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(startPatience)
		}
		if fault := g.store.ReviveGuard(ctx); fault != nil {
			return Reply{}, fault
		}
		if failing || time.Now().After(giveUp) {
			return Reply{}, err
		}
		time.Sleep(startPoll)
	}
}

func (g *Gate) sender() Sender {
	g.mu.Lock()
	defer g.mu.Unlock()
	return Sender{g.asker, g.guard}
}

func (g *Gate) meet(guard string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.guard = guard
}

// FailureBy names the gate in the log, where it says that it could not reach the guard.
const FailureBy = "gate"

// failed tells the user, once, that limits do not hold.
func (g *Gate) failed(ctx context.Context, err error) {
	if ctx.Err() != nil || g.store.GuardJustFailed() {
		return
	}
	g.store.Fault("reach the guard", err)
	if !g.store.NoteGuardFailed() {
		return
	}
	const reason = "The guard cannot be reached, so no budget or rule holds."
	g.store.Record(fleet.LogEntry{
		By: FailureBy, Action: "fault", Reason: reason, Outcome: "requests go through: " + err.Error(),
	})
	g.store.Notify("limit", "", reason+" See `fleettop doctor`.")
}
