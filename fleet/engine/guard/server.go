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

// server answers the gates of all sessions from the reservations.
type server struct {
	id       string
	meters   meterSink
	applyNow chan chan<- struct{} // each is closed once the limits have been applied again

	mu           sync.Mutex
	reservations *limit.Reservations
	view         serverView
	changed      chan struct{} // is closed when a held request may have another answer
	assumed      *meter.Recorder
	metersRead   uint64 // of the latest merge, since a cost's meter can come with an update before its own
}

// serverView is what the counter must know beside the limits.
type serverView struct {
	measured   bool
	onSessions bool // some limit counts a session's spend
	diskFull   bool // so transcripts are not being written
}

func newServer(id string, meters meterSink) *server {
	return &server{
		id: id, meters: meters, applyNow: make(chan chan<- struct{}), reservations: limit.NewReservations(),
		changed: make(chan struct{}),
	}
}

func (s *server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	gate.Handle(mux, gate.AdmitPath, s.admit)
	gate.Handle(mux, gate.UpdatePath, s.update)
	gate.Handle(mux, gate.PingPath, func(context.Context, gate.Sender) gate.Reply { return s.reply() })
	gate.Handle(mux, gate.ApplyPath, func(ctx context.Context, _ gate.Sender) gate.Reply {
		applied := make(chan struct{})
		select {
		case s.applyNow <- applied:
			select {
			case <-applied:
			case <-ctx.Done():
			}
		case <-ctx.Done():
		}
		return s.reply()
	})
	return mux
}

func (s *server) reply() gate.Reply { return gate.Reply{Revision: control.Revision, Guard: s.id} }

// greet returns the start of the reply to a sender, which may have to introduce itself.
func (s *server) greet(sender gate.Sender) gate.Reply {
	reply := s.reply()
	reply.UnknownSender = sender.Asker.Reports && sender.Guard != s.id
	return reply
}

func (s *server) admit(ctx context.Context, admission gate.Admission) gate.Reply {
	reply := s.greet(admission.Sender)
	if reply.UnknownSender {
		return reply
	}
	ctx, cancel := context.WithTimeout(ctx, gate.Poll)
	defer cancel()
	for {
		var changed <-chan struct{}
		if reply.Decision, changed = s.decide(admission, time.Now()); !reply.Decision.Brief {
			return reply
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return reply
		}
	}
}

func (s *server) decide(admission gate.Admission, now time.Time) (limit.Decision, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := admission.Request
	waited := now.Sub(admission.Since)
	unseen := s.view.onSessions && request.First && request.Sweep == "" && !s.reservations.Knows(request)
	if !s.view.measured && waited < loadPatience || unseen && waited < sessionPatience {
		return limit.Decision{Answer: limit.Hold, Brief: true, Reason: "The session's spend is being read."}, s.changed
	}
	decision := s.reservations.Admit(admission.Asker, request, admission.Orders, now)
	if s.view.diskFull && !admission.Asker.Reports && request.Act == limit.Send && decision.Answer == limit.Go {
		s.assume(admission.Asker, request, now)
	}
	return decision, s.changed
}

// assume counts a request at its likely cost, since neither a transcript nor the plugin will tell the real one.
func (s *server) assume(asker limit.Asker, request limit.Request, now time.Time) {
	if s.assumed == nil {
		s.assumed = meter.NewRecorder(price.NewList(nil))
	}
	cost := limit.Cost{Request: request, USD: s.reservations.Likely(request, now)}
	s.assumed.Assume(request.Session, request.Thread(), cost.USD, now)
	s.reservations.Settle(asker, cost, s.meters.MergeMeters(s.assumed.Changes()), now)
}

func (s *server) update(_ context.Context, update gate.Update) gate.Reply {
	reply := s.greet(update.Sender)
	if reply.UnknownSender {
		return reply
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if len(update.Meters) > 0 {
		s.metersRead = s.meters.MergeMeters(slices.DeleteFunc(update.Meters, func(each *fleet.Meter) bool {
			return each == nil
		}))
	}
	for _, request := range update.Flying {
		s.reservations.Restore(update.Asker, request, now)
	}
	for _, cost := range update.Costs {
		s.reservations.Settle(update.Asker, cost, s.metersRead, now)
	}
	s.reservations.Keep(update.Asker, update.Threads, now)
	reply.Pass = update.Next != nil && s.view.measured && s.reservations.Pass(update.Asker, *update.Next, now)
	s.announceChange()
	return reply
}

func (s *server) announceChange() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// review gives the reservations the limits as they now stand.
func (s *server) review(snapshot *fleet.Snapshot, limits []limit.Limit, prices *price.List, view serverView) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view = view
	s.reservations.Review(snapshot, limits, prices, time.Now())
	s.reservations.Abandon(func(process fleet.ProcessID) bool { return proc.Check(process, time.Time{}) == proc.Gone })
	s.announceChange()
}

func (s *server) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reservations.Busy()
}
