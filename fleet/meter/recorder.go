package meter

import (
	"fmt"
	"os"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/price"
	"fleettop/internal/proc"
)

const (
	// Readings are this far apart while they bear on the rate of spending.
	fineStep, fineFor = 10 * time.Second, 5 * time.Minute
	// Older ones are kept at each quarter of an hour, where every time zone has its midnight.
	coarseStep = 15 * time.Minute
	// doubtFor is how long side spend can still turn out to be a request's own.
	doubtFor = 10 * time.Second
)

// Step is a model request that has ended.
type Step struct {
	Session, Thread string
	Asked, Answered string // the models
	Tokens          fleet.Tokens
	Written1h       int64
	Began           time.Time
}

// Total is Claude Code's own running total.
type Total struct {
	Session string
	Epoch   string // changes when the total is reset or replaced, as by /clear and /resume
	USD     float64
}

// Recorder makes the meters of one process from what its gate sees. Requests are priced as everywhere
// else; what Claude Code's own total grows by beyond them is side spend.
type Recorder struct {
	prices, listed *price.List // in force, and as Claude Code has them
	writer         fleet.ProcessID
	meters         []*fleet.Meter
	places         map[string]place // by thread
	changed        map[string]bool  // threads, since Changes was last called

	total   Total
	balance float64 // the total's growth, less the requests and the side spend that explain it
	recent  []sideSpend
}

type place struct {
	meter *fleet.Meter
	index int
}

func (p place) thread() *fleet.MeteredThread { return &p.meter.Threads[p.index] }

type sideSpend struct {
	thread string
	usd    float64
	at     time.Time
}

// NewRecorder returns an empty recorder for this process.
func NewRecorder(prices *price.List) *Recorder {
	self, _ := proc.Of(os.Getpid()) // without it a meter counts as open until it is closed
	return &Recorder{
		prices: prices, listed: price.NewList(nil), writer: self,
		places: map[string]place{}, changed: map[string]bool{},
	}
}

// place returns a thread's entry. It stays with the session in which the thread was first seen.
func (r *Recorder) place(session, thread string, began time.Time) place {
	if known, ok := r.places[thread]; ok {
		return known
	}
	at := slices.IndexFunc(r.meters, func(meter *fleet.Meter) bool { return meter.SessionID == session })
	if at < 0 {
		id := fmt.Sprintf("%d-%d", r.writer.PID, time.Now().UnixMicro())
		at = len(r.meters)
		r.meters = append(r.meters, &fleet.Meter{ID: id, SessionID: session, Writer: r.writer})
	}
	meter := r.meters[at]
	meter.Threads = append(meter.Threads, fleet.MeteredThread{ID: thread, From: began.UnixMilli()})
	r.places[thread] = place{meter, len(meter.Threads) - 1}
	return r.places[thread]
}

func (r *Recorder) add(thread string, usd, side float64, now time.Time) {
	at := r.places[thread]
	entry := at.thread()
	reading := entry.Latest()
	reading.AtMilli = max(reading.AtMilli, now.UnixMilli())
	reading.USD += usd
	reading.SideUSD += side
	entry.Readings = thinned(append(entry.Readings, reading), now)
	at.meter.Revision++
	r.changed[thread] = true
}

// thinned keeps the last reading of each stretch of time, and of each local day.
func thinned(readings []fleet.Reading, now time.Time) []fleet.Reading {
	kept := make([]fleet.Reading, 0, len(readings))
	for i, reading := range readings[:len(readings)-1] {
		at := time.UnixMilli(reading.AtMilli)
		next := time.UnixMilli(readings[i+1].AtMilli)
		step := fineStep
		if now.Sub(next) > fineFor {
			step = coarseStep
		}
		if !at.Truncate(step).Equal(next.Truncate(step)) || at.Day() != next.Day() {
			kept = append(kept, reading)
		}
	}
	return append(kept, readings[len(readings)-1])
}

// Unlisted reports whether Claude Code's price for a model is unknown, so that its requests cannot be
// told from side spend. A compaction names no model, and all of it counts as side spend.
func (r *Recorder) Unlisted(model string) bool {
	_, listed := r.listed.USD(model, fleet.Tokens{})
	return model != "" && !listed
}

// Step counts a request, and returns its cost.
func (r *Recorder) Step(step Step, now time.Time) float64 {
	usd, priced := r.prices.SafeUSD(step.Answered, step.Tokens, step.Written1h)
	entry := r.place(step.Session, step.Thread, step.Began).thread()
	entry.Model = step.Answered
	entry.Unpriced = entry.Unpriced || !priced && usd > 0
	r.add(step.Thread, usd, 0, now)
	if listed, known := r.listed.SafeUSD(step.Asked, step.Tokens, step.Written1h); known {
		r.balance -= listed
	}
	return usd
}

// Assume counts a request of which only the likely cost is known.
func (r *Recorder) Assume(session, thread string, usd float64, now time.Time) {
	r.place(session, thread, now)
	r.add(thread, usd, 0, now)
}

// InFlight says what can make the total hard to read.
type InFlight struct {
	Any      bool // a request has not been counted yet, though the total may include it
	Unlisted bool // one is, or has just been counted, at a price that is not known
}

// Total takes in Claude Code's total, and returns the side spend that it shows. That goes to the main thread.
func (r *Recorder) Total(total Total, flying InFlight, now time.Time) float64 {
	if main := r.place(total.Session, total.Session, now); r.total.Epoch == "" {
		main.meter.Joined = now.UnixMilli()
	}
	if total.Epoch != r.total.Epoch {
		r.total = total
	}
	if total.USD > r.total.USD && !flying.Unlisted {
		r.balance += total.USD - r.total.USD
	}
	r.total.USD = max(r.total.USD, total.USD) // readings can arrive out of order
	r.recent = slices.DeleteFunc(r.recent, func(side sideSpend) bool { return now.Sub(side.at) > doubtFor })

	for r.balance < -fleet.RoundingUSD && len(r.recent) > 0 { // it was a request that the total showed first
		last := &r.recent[len(r.recent)-1]
		back := min(last.usd, -r.balance)
		r.add(last.thread, -back, -back, now)
		r.balance += back
		if last.usd -= back; last.usd < fleet.RoundingUSD {
			r.recent = r.recent[:len(r.recent)-1]
		}
	}
	if r.balance <= fleet.RoundingUSD {
		if !flying.Any { // Claude Code's prices are lower, or it counted a request before its total was first read
			r.balance = 0
		}
		return 0
	}
	side := r.balance
	r.balance = 0
	r.add(total.Session, side, side, now)
	r.recent = append(r.recent, sideSpend{total.Session, side, now})
	return side
}

// Claim gives an agent the side spend that the main thread got while the agent's web tool ran, and returns it.
func (r *Recorder) Claim(session, agent string, began, now time.Time) float64 {
	var claimed float64
	for i := range r.recent {
		if side := &r.recent[i]; side.thread == session && agent != session && !side.at.Before(began) {
			r.place(session, agent, began)
			r.add(session, -side.usd, -side.usd, now)
			r.add(agent, side.usd, side.usd, now)
			side.thread = agent
			claimed += side.usd
		}
	}
	return claimed
}

// Meters returns each meter that has a reading.
func (r *Recorder) Meters() []*fleet.Meter { return r.copies(func(string) bool { return true }) }

// Changes is Meters with only the threads that have changed since its last call.
func (r *Recorder) Changes() []*fleet.Meter {
	defer clear(r.changed)
	return r.copies(func(thread string) bool { return r.changed[thread] })
}

func (r *Recorder) copies(wanted func(thread string) bool) []*fleet.Meter {
	var meters []*fleet.Meter
	for _, meter := range r.meters {
		part := *meter
		part.Threads = nil
		for _, thread := range meter.Threads {
			if len(thread.Readings) > 0 && wanted(thread.ID) {
				thread.Readings = slices.Clip(thread.Readings)
				part.Threads = append(part.Threads, thread)
			}
		}
		if len(part.Threads) > 0 {
			meters = append(meters, &part)
		}
	}
	return meters
}
