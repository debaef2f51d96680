package relay

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
	"fleettop/fleet/meter"
	"fleettop/fleet/price"
	"fleettop/internal/config"
	"fleettop/internal/record"
)

// metering is the relay's count of what its process spends.
type metering struct {
	recorder   *meter.Recorder
	config     record.Cached[config.Config]
	prices     map[string]config.Price
	diskFilled bool           // at some time, so transcripts may lack lines
	closed     []*fleet.Meter // by a change of prices or the session's end, and not yet stored
}

// currentRecorder begins a new recorder when the prices change, since a meter is compared with transcripts at today's.
func (r *relay) currentRecorder() *meter.Recorder {
	current, _ := r.config.Get(r.Store.Path(control.LastGoodFile), func(string) (config.Config, error) {
		return r.Store.LastGood(), nil
	})
	if r.recorder == nil || !reflect.DeepEqual(current.Prices, r.prices) {
		r.closeRecorder()
		r.recorder = meter.NewRecorder(price.NewList(current.Prices))
		r.prices = current.Prices
	}
	return r.recorder
}

func (r *relay) closeRecorder() {
	if r.recorder == nil {
		return
	}
	for _, ended := range r.recorder.Meters() {
		ended.Closed = true
		r.closed = append(r.closed, ended)
	}
	r.recorder = nil
}

func (r *relay) afterRequest(_ context.Context, e event) pluginAnswer {
	cost := limit.Cost{Request: r.request(limit.Send, e.Session, e.Agent)}
	cost.Request.Model = e.Model
	r.mu.Lock()
	recorder := r.currentRecorder()
	if asked := r.threads[e.thread()]; asked != nil {
		asked.flying = false
		asked.hasPass = e.More
		asked.untold = true
		defer func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			asked.untold = false
		}()
	}
	if used := e.Tokens; used != nil {
		cost.USD = recorder.Step(meter.Step{
			Session: e.Session, Thread: e.thread(), Asked: e.Model, Answered: cmp.Or(used.Model, e.Model),
			Began: e.began(),
			Tokens: fleet.Tokens{
				Input: used.Input, Output: used.Output, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite,
			},
			Written1h: used.Written1h,
		}, time.Now())
	} else { // so that the thread's transcript, which may hold it, is compared up to here
		recorder.Assume(e.Session, e.thread(), 0, time.Now())
	}
	side := r.takeUsage(e, recorder.Unlisted(e.Model))
	r.mu.Unlock()
	update := gate.Update{Costs: []limit.Cost{cost, side}}
	if e.More {
		return r.pass(cost.Request, update)
	}
	r.tellUpdate(update)
	return pluginAnswer{}
}

// afterWebTool counts the calls behind a search or a fetch toward the agent that made it.
func (r *relay) afterWebTool(_ context.Context, e event) pluginAnswer {
	request := r.request(limit.Send, e.Session, e.Agent)
	r.mu.Lock()
	side := r.takeUsage(e, false)
	side.Request = request
	side.USD = max(side.USD, r.currentRecorder().Claim(e.Session, e.thread(), e.began(), time.Now()))
	r.mu.Unlock()
	r.tell(side)
	return pluginAnswer{}
}

func (r *relay) atReport(ctx context.Context, e event) pluginAnswer {
	r.mu.Lock()
	first := !r.reported
	r.report.Caps = e.Caps
	r.reported = true
	side := r.takeUsage(e, false)
	atWork := len(r.threads) > 0
	r.mu.Unlock()
	if first {
		r.save() // from now on the hook leaves the gate to the plugin
	}
	if first || atWork {
		r.gate.Upkeep(ctx)
	}
	if side.USD > 0 {
		r.tell(side)
	}
	return pluginAnswer{}
}

func (r *relay) atSessionEnd(_ context.Context, e event) pluginAnswer {
	r.mu.Lock()
	side := r.takeUsage(e, false)
	if e.Reason == "clear" {
		r.leaving = e.Session
	}
	r.mu.Unlock()
	if side.USD > 0 {
		r.tell(side)
	}
	if e.Reason != "clear" && e.Reason != "resume" { // the relay may be killed before it hears of its own end
		r.Store.Fault("store a session's last figures", r.close())
	}
	return pluginAnswer{}
}

// takeUsage takes in Claude Code's own figures, and returns the side spend that they show. The caller holds the lock.
func (r *relay) takeUsage(e event, unlisted bool) limit.Cost {
	side := limit.Cost{Request: limit.Request{Session: e.Session, Sweep: r.Sweep}, Side: true}
	defer r.saveSoon()
	if e.Usage == nil {
		return side
	}
	r.report.Quota = e.Usage.RateLimits
	if e.Usage.Cost == nil {
		return side
	}
	r.report.CostUSD = &e.Usage.Cost.USD
	recorder := r.currentRecorder()
	flying := meter.InFlight{Unlisted: unlisted}
	for _, other := range r.threads {
		flying.Any = flying.Any || other.flying
		flying.Unlisted = flying.Unlisted || other.flying && recorder.Unlisted(other.request.Model)
	}
	total := meter.Total{Session: e.Session, Epoch: fmt.Sprint(e.Session, e.Usage.StartedAt), USD: e.Usage.Cost.USD}
	side.USD = recorder.Total(total, flying, time.Now())
	return side
}

func (r *relay) tell(cost limit.Cost) { r.tellUpdate(gate.Update{Costs: []limit.Cost{cost}}) }

// tellUpdate passes an update on to the guard, with the meters that include its costs.
func (r *relay) tellUpdate(update gate.Update) (pass bool) {
	r.tellMu.Lock()
	defer r.tellMu.Unlock()
	return r.gate.Tell(context.Background(), func() gate.Update {
		r.mu.Lock()
		defer r.mu.Unlock()
		update.Meters = r.described(r.currentRecorder().Changes())
		for id, other := range r.threads {
			if other.flying || other.untold || !other.since.IsZero() {
				update.Threads = append(update.Threads, id)
			}
		}
		return update
	})
}

// introduction is all that a guard which has just started must know.
func (r *relay) introduction() gate.Update {
	r.mu.Lock()
	defer r.mu.Unlock()
	update := gate.Update{Meters: r.described(r.currentRecorder().Meters())}
	for id, other := range r.threads {
		update.Threads = append(update.Threads, id)
		if other.flying {
			update.Flying = append(update.Flying, other.request)
		}
	}
	return update
}
