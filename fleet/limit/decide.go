// Package limit decides, without I/O, what may go on. Measure sets budgets and rules against a
// snapshot, and Decide answers each request from those, the marks and the requests in flight.
package limit

import (
	"fleettop/fleet"
)

// Act is what a thread is about to do.
type Act string

// The acts.
const (
	Send  Act = "send"  // make a model request
	Tool  Act = "tool"  // run a tool
	Work  Act = "work"  // anything else that a stop must prevent, such as waking or handing in a result
	Spawn Act = "spawn" // start or revive an agent
)

// Request is a thread asking leave for an act.
type Request struct {
	Act     Act    `json:"act"`
	Session string `json:"session"`
	// the agent, its ancestors and its workflow run; empty for the main thread
	Lineage []string `json:"lineage,omitempty"`
	Model   string   `json:"model,omitempty"`
	Sweep   string   `json:"sweep,omitempty"` // set in a sweep's worker
	First   bool     `json:"first,omitempty"` // its session has sent nothing yet
	Joins   bool     `json:"joins,omitempty"` // it may go out as part of a request that was already let through

	Accounts []string `json:"-"` // those of its session and of its subtree, once Admit has found them
}

// Thread is the id of the agent or, for the main thread, the session.
func (r Request) Thread() string {
	if r.OnMain() {
		return r.Session
	}
	return r.Lineage[0]
}

// OnMain reports whether a session's main thread asks.
func (r Request) OnMain() bool { return len(r.Lineage) == 0 }

// Order is one party's reason for a mark that covers the asking thread.
type Order struct {
	Kind     fleet.MarkKind `json:"kind"`
	KillsAll bool           `json:"kills_all,omitempty"`
	ByLimit  bool           `json:"by_limit,omitempty"`
	Reason   string         `json:"reason"`
}

// Reservation is what a request is likely to cost, or has cost and is not yet counted.
type Reservation struct {
	Request
	USD float64
}

// Situation is all that bears on a request.
type Situation struct {
	Orders   []Order
	Measured bool // Limits are known, so the marks that limits have left say nothing new
	Limits   []Limit
	Reserved []Reservation
}

// Answer is what a thread is to do.
type Answer string

// The answers.
const (
	Go     Answer = ""
	Hold   Answer = "hold"   // wait, and ask again
	Refuse Answer = "refuse" // end its turn
	Deny   Answer = "deny"   // leave out this one spawn or tool call
)

// Decision is the answer to a request. The zero value lets it go.
type Decision struct {
	Answer  Answer `json:"answer,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Brief   bool   `json:"brief,omitempty"`    // a hold that ends by itself, when other requests end or figures are in
	WrapUp  bool   `json:"wrap_up,omitempty"`  // a denial that asks for a report
	ByLimit bool   `json:"by_limit,omitempty"` // raising a limit would change it
}

// Decide answers a request. It is the one place where that is done, for the plugin, the hook and sweeps' workers.
func Decide(request Request, situation Situation) Decision {
	orders := ordersOn(request, situation)
	for _, order := range orders {
		if !order.stops(request) {
			continue
		}
		if order.ByLimit && request.Sweep != "" && order.Kind != fleet.MarkKill {
			return order.decision(Hold) // its runner ends it, so that the item can go on later
		}
		return order.decision(Refuse)
	}
	for _, order := range orders {
		if order.Kind == fleet.MarkWrapUp && (request.Act == Spawn || request.Act == Tool) {
			return Decision{Answer: Deny, Reason: order.Reason, WrapUp: true}
		}
	}
	for _, order := range orders {
		if order.Kind == fleet.MarkFreeze && request.Act == Spawn {
			return order.decision(Deny)
		}
	}
	for _, order := range orders {
		if order.Kind == fleet.MarkPause {
			return order.decision(Hold)
		}
	}
	if request.Act != Send {
		return Decision{}
	}
	for i := range situation.Limits {
		if l := &situation.Limits[i]; l.Covers(request) && l.mustWait(situation.Reserved) {
			return Decision{
				Answer: Hold, Brief: true, ByLimit: true, Reason: "What is left under " + l.By + " is spoken for.",
			}
		}
	}
	return Decision{}
}

// ordersOn returns the orders that cover a request: those of the marks, and those that reached limits stand for.
func ordersOn(request Request, situation Situation) []Order {
	var orders []Order
	for _, order := range situation.Orders {
		// a kill stays after its limit
		superseded := situation.Measured && order.ByLimit && order.Kind != fleet.MarkKill
		if !superseded {
			orders = append(orders, order)
		}
	}
	for i := range situation.Limits {
		if l := &situation.Limits[i]; l.Acts() && l.Covers(request) {
			orders = append(orders, l.orders(request)...)
		}
	}
	return orders
}

func (o Order) stops(request Request) bool {
	if request.OnMain() {
		return o.Kind == fleet.MarkHalt
	}
	return o.Kind == fleet.MarkKill || o.KillsAll
}

func (o Order) decision(answer Answer) Decision {
	return Decision{Answer: answer, Reason: o.Reason, ByLimit: o.ByLimit && o.Kind != fleet.MarkKill}
}
