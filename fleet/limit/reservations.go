package limit

import (
	"cmp"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/price"
)

const (
	// endLag is how long a thread can still look at rest after it has been let through.
	endLag = 3 * time.Second
	// longestUnseen is how long a reservation waits for a transcript to show what became of its request.
	longestUnseen = 5 * time.Minute
	// PassLasts is how long a thread can take to use a pass.
	PassLasts = 10 * time.Second
)

// Asker is who speaks for a request.
type Asker struct {
	Process fleet.ProcessID `json:"process"` // its reservations end with it
	// Reports is set for the plugin, which says when a request ends. The hook's are seen to end in transcripts.
	Reports bool `json:"reports,omitempty"`
}

// inFlight is a request that was let through, and whose cost the limits do not include yet.
type inFlight struct {
	Request
	asker Asker
	began time.Time
	pass  bool // it is yet to be sent

	ended      bool
	usd        float64 // what it cost
	metersRead uint64  // from which on a snapshot includes that
}

// Reservations lets requests through against the limits, and sets aside what each is likely to cost until
// a snapshot counts it. One goroutine at a time may use it.
type Reservations struct {
	snapshot *fleet.Snapshot
	limits   []Limit
	prices   *price.List
	inFlight []inFlight
	costs    costs
}

// NewReservations returns reservations that have no limits until their first Review.
func NewReservations() *Reservations {
	return &Reservations{snapshot: &fleet.Snapshot{}, prices: price.NewList(nil), costs: costs{}}
}

// Review takes in a snapshot with the limits as measured on it, and lets go of what it now counts.
func (r *Reservations) Review(snapshot *fleet.Snapshot, limits []Limit, prices *price.List, now time.Time) {
	r.snapshot = snapshot
	r.limits = limits
	r.prices = prices
	r.inFlight = slices.DeleteFunc(r.inFlight, func(f inFlight) bool {
		if f.ended {
			return f.metersRead <= snapshot.MetersRead
		}
		if f.pass {
			return now.Sub(f.began) > PassLasts+endLag
		}
		return !f.asker.Reports && r.seenToEnd(f, now)
	})
	r.costs.forget(now)
}

func (r *Reservations) seenToEnd(f inFlight, now time.Time) bool {
	session, agent, thread := r.find(f.Request)
	if thread != nil {
		if spend := thread.OwnSpendSince(f.began); spend.Responses > 0 {
			r.costs.note(f.Request, spend.SafeUSD/float64(spend.Responses), now)
			return true
		}
	}
	atRest := agent != nil && (agent.Status.Ended() || agent.Parked) ||
		f.OnMain() && session != nil && !session.MainAtWork
	return atRest && now.Sub(f.began) > endLag || now.Sub(f.began) > longestUnseen
}

// find returns as much of a request's session and thread as the snapshot has. A /clear or a /resume
// can have ended that session since the request was made, and moved its agents to another.
func (r *Reservations) find(request Request) (*fleet.Session, *fleet.Agent, *fleet.Thread) {
	var named *fleet.Session
	for _, session := range r.snapshot.Sessions {
		if session.ID == request.Session {
			named = session
		} else if !session.Live() {
			continue
		}
		if agent := agentIn(session, request.Thread()); agent != nil {
			return session, agent, &agent.Thread
		}
	}
	if named != nil && request.OnMain() {
		return named, nil, &named.Thread
	}
	return named, nil, nil
}

func agentIn(session *fleet.Session, id string) *fleet.Agent {
	if at := slices.IndexFunc(session.Agents, func(agent *fleet.Agent) bool { return agent.ID == id }); at >= 0 {
		return session.Agents[at]
	}
	return nil
}

// Knows reports whether the snapshot has a request's session as live.
func (r *Reservations) Knows(request Request) bool {
	session, _, _ := r.find(request)
	return session != nil && session.Live()
}

// locate fills in what the snapshot knows of a request.
func (r *Reservations) locate(request Request, now time.Time) Request {
	request.Accounts = []string{r.snapshot.Clears.Account(request.Session)}
	if account := r.accountOfSubtree(request); account != "" && account != request.Accounts[0] {
		request.Accounts = append(request.Accounts, account)
	}
	if session, _, thread := r.find(request); session != nil {
		if thread != nil {
			request.Model = cmp.Or(request.Model, thread.Model)
		}
		request.Model = cmp.Or(request.Model, session.Model)
		r.costs.recall(request, session, thread, now)
	}
	return request
}

// accountOfSubtree looks in all sessions, since an agent that has not written since a /resume is still in the one
// before.
func (r *Reservations) accountOfSubtree(request Request) string {
	if request.OnMain() {
		return ""
	}
	for _, session := range r.snapshot.Sessions {
		for _, agent := range session.Agents {
			if slices.Contains(request.Lineage, agent.ID) ||
				agent.RunID != "" && slices.Contains(request.Lineage, agent.RunID) {
				return agent.Account
			}
		}
	}
	return ""
}

// Admit decides on a request and, if it may be sent, reserves for it.
func (r *Reservations) Admit(asker Asker, request Request, orders []Order, now time.Time) Decision {
	request = r.locate(request, now)
	if request.Act == Send && asker.Reports { // a thread has one request at a time
		r.drop(asker, request.Thread())
	}
	decision := Decide(request,
		Situation{Orders: orders, Measured: true, Limits: r.limits, Reserved: r.reserved(request)})
	if decision.Answer == Go && request.Act == Send {
		r.inFlight = append(r.inFlight, inFlight{Request: request, asker: asker, began: now})
	}
	return decision
}

// Pass admits a thread's next request ahead of time, as while its tools run, so that it need not wait for an
// answer. Passes take at most half of what is left, so they seldom hold up a request that is ready.
func (r *Reservations) Pass(asker Asker, request Request, now time.Time) bool {
	r.inFlight = slices.DeleteFunc(r.inFlight, func(f inFlight) bool {
		return f.pass && f.asker == asker && f.Thread() == request.Thread()
	})
	likely := r.Likely(request, now)
	request = r.locate(request, now)
	reserved := append(r.reserved(request), Reservation{request, likely})
	situation := Situation{Measured: true, Limits: r.limits, Reserved: slices.Concat(reserved, reserved)}
	if Decide(request, situation).Answer != Go {
		return false
	}
	r.inFlight = append(r.inFlight, inFlight{Request: request, asker: asker, began: now, pass: true})
	return true
}

// Likely is what a request is expected to cost.
func (r *Reservations) Likely(request Request, now time.Time) float64 {
	return r.costs.likely(r.locate(request, now), r.prices, map[costKey]int{})
}

func (r *Reservations) reserved(asking Request) []Reservation {
	reserved := make([]Reservation, 0, len(r.inFlight))
	judged := map[costKey]int{}
	for _, f := range r.inFlight {
		switch {
		case f.ended:
			reserved = append(reserved, Reservation{f.Request, f.usd})
		case asking.Joins && f.Thread() == asking.Thread(): // it would wait for itself
		default: // judged anew each time, since its siblings may have ended meanwhile
			reserved = append(reserved, Reservation{f.Request, r.costs.likely(f.Request, r.prices, judged)})
		}
	}
	return reserved
}

// drop ends a thread's reservation, and any that the hook made for it before the plugin took over.
func (r *Reservations) drop(asker Asker, thread string) {
	r.inFlight = slices.DeleteFunc(r.inFlight, func(f inFlight) bool {
		return !f.ended && (f.asker == asker || !f.asker.Reports) && f.Thread() == thread
	})
}

// Cost is spend that the plugin has seen.
type Cost struct {
	Request Request `json:"request"`
	USD     float64 `json:"usd"`
	Side    bool    `json:"side,omitempty"` // it is not the request's own, which may still be in flight
}

// Settle ends a request's reservation. What it cost stays set aside until a snapshot has read the meters that far.
func (r *Reservations) Settle(asker Asker, cost Cost, metersRead uint64, now time.Time) {
	request := r.locate(cost.Request, now)
	if !cost.Side {
		r.drop(asker, request.Thread())
		r.costs.note(request, cost.USD, now)
	}
	if cost.USD > 0 && metersRead > r.snapshot.MetersRead {
		r.inFlight = append(r.inFlight,
			inFlight{Request: request, asker: asker, ended: true, usd: cost.USD, metersRead: metersRead})
	}
}

// Restore reserves for a request that is under way: one sent on a pass, or before this guard began.
func (r *Reservations) Restore(asker Asker, request Request, now time.Time) {
	r.drop(asker, request.Thread())
	r.inFlight = append(r.inFlight, inFlight{Request: r.locate(request, now), asker: asker, began: now})
}

// Keep drops the reservations of an asker other than those of the threads that it still has at work.
func (r *Reservations) Keep(asker Asker, threads []string, now time.Time) {
	r.inFlight = slices.DeleteFunc(r.inFlight, func(f inFlight) bool {
		return !f.ended && !f.pass && f.asker == asker && now.Sub(f.began) > endLag &&
			!slices.Contains(threads, f.Thread())
	})
}

// Abandon drops the reservations of the processes that have gone.
func (r *Reservations) Abandon(gone func(fleet.ProcessID) bool) {
	answers := map[fleet.ProcessID]bool{}
	r.inFlight = slices.DeleteFunc(r.inFlight, func(f inFlight) bool {
		if _, asked := answers[f.asker.Process]; !asked {
			answers[f.asker.Process] = gone(f.asker.Process)
		}
		return !f.ended && answers[f.asker.Process]
	})
}

// Busy reports whether anything is set aside.
func (r *Reservations) Busy() bool { return len(r.inFlight) > 0 }
