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
	roundingUSD = 1e-9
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

// Tally makes the meters of one process from what its gate sees. Requests are priced as everywhere
// else; what Claude Code's own total grows by beyond them is side spend.
type Tally struct {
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

// NewTally returns a tally of nothing, made by this process.
func NewTally(prices *price.List) *Tally {
	self, _ := proc.Of(os.Getpid()) // without it a meter counts as open until it is closed
	return &Tally{
		prices: prices, listed: price.NewList(nil), writer: self,
		places: map[string]place{}, changed: map[string]bool{},
	}
}

// place returns a thread's entry. It stays with the session in which the thread was first seen.
func (t *Tally) place(session, thread string, began time.Time) place {
	if known, ok := t.places[thread]; ok {
		return known
	}
	at := slices.IndexFunc(t.meters, func(meter *fleet.Meter) bool { return meter.SessionID == session })
	if at < 0 {
		id := fmt.Sprintf("%d-%d", t.writer.PID, time.Now().UnixMicro())
		at, t.meters = len(t.meters), append(t.meters, &fleet.Meter{ID: id, SessionID: session, Writer: t.writer})
	}
	meter := t.meters[at]
	meter.Threads = append(meter.Threads, fleet.MeteredThread{ID: thread, From: began.UnixMilli()})
	t.places[thread] = place{meter, len(meter.Threads) - 1}
	return t.places[thread]
}

func (t *Tally) add(thread string, usd, side float64, now time.Time) {
	at := t.places[thread]
	entry := at.thread()
	reading := entry.Latest()
	reading.AtMilli = max(reading.AtMilli, now.UnixMilli())
	reading.USD += usd
	reading.SideUSD += side
	entry.Readings = thinned(append(entry.Readings, reading), now)
	at.meter.Revision++
	t.changed[thread] = true
}

// thinned keeps the last reading of each stretch of time, and of each local day.
func thinned(readings []fleet.Reading, now time.Time) []fleet.Reading {
	kept := make([]fleet.Reading, 0, len(readings))
	for i, reading := range readings[:len(readings)-1] {
		at, next := time.UnixMilli(reading.AtMilli), time.UnixMilli(readings[i+1].AtMilli)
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
func (t *Tally) Unlisted(model string) bool {
	_, listed := t.listed.USD(model, fleet.Tokens{})
	return model != "" && !listed
}

// Step counts a request, and returns its cost.
func (t *Tally) Step(step Step, now time.Time) float64 {
	usd, priced := t.prices.SafeUSD(step.Answered, step.Tokens, step.Written1h)
	entry := t.place(step.Session, step.Thread, step.Began).thread()
	entry.Model, entry.Unpriced = step.Answered, entry.Unpriced || !priced && usd > 0
	t.add(step.Thread, usd, 0, now)
	if listed, known := t.listed.SafeUSD(step.Asked, step.Tokens, step.Written1h); known {
		t.balance -= listed
	}
	return usd
}

// Assume counts a request of which only the likely cost is known.
func (t *Tally) Assume(session, thread string, usd float64, now time.Time) {
	t.place(session, thread, now)
	t.add(thread, usd, 0, now)
}

// Flying says what can make the total hard to read.
type Flying struct {
	Any      bool // a request has not been counted yet, though the total may include it
	Unlisted bool // one is, or has just been counted, at a price that is not known
}

// Total takes in Claude Code's total, and returns the side spend that it shows. That goes to the main thread.
func (t *Tally) Total(total Total, flying Flying, now time.Time) float64 {
	if main := t.place(total.Session, total.Session, now); t.total.Epoch == "" {
		main.meter.Joined = now.UnixMilli()
	}
	if total.Epoch != t.total.Epoch {
		t.total = total
	}
	if total.USD > t.total.USD && !flying.Unlisted {
		t.balance += total.USD - t.total.USD
	}
	t.total.USD = max(t.total.USD, total.USD) // readings can arrive out of order
	t.recent = slices.DeleteFunc(t.recent, func(side sideSpend) bool { return now.Sub(side.at) > doubtFor })

	for t.balance < -roundingUSD && len(t.recent) > 0 { // it was a request that the total showed first
		last := &t.recent[len(t.recent)-1]
		back := min(last.usd, -t.balance)
		t.add(last.thread, -back, -back, now)
		t.balance += back
		if last.usd -= back; last.usd < roundingUSD {
			t.recent = t.recent[:len(t.recent)-1]
		}
	}
	if t.balance <= roundingUSD {
		if !flying.Any { // Claude Code's prices are lower, or it counted a request before its total was first read
			t.balance = 0
		}
		return 0
	}
	side := t.balance
	t.balance = 0
	t.add(total.Session, side, side, now)
	t.recent = append(t.recent, sideSpend{total.Session, side, now})
	return side
}

// Claim gives an agent the side spend that the main thread got while the agent's web tool ran, and returns it.
func (t *Tally) Claim(session, agent string, began, now time.Time) float64 {
	var claimed float64
	for i := range t.recent {
		if side := &t.recent[i]; side.thread == session && agent != session && !side.at.Before(began) {
			t.place(session, agent, began)
			t.add(session, -side.usd, -side.usd, now)
			t.add(agent, side.usd, side.usd, now)
			side.thread = agent
			claimed += side.usd
		}
	}
	return claimed
}

// Meters returns each meter that has a reading.
func (t *Tally) Meters() []*fleet.Meter { return t.copies(func(string) bool { return true }) }

// Changes is Meters with only the threads that have changed since its last call.
func (t *Tally) Changes() []*fleet.Meter {
	defer clear(t.changed)
	return t.copies(func(thread string) bool { return t.changed[thread] })
}

func (t *Tally) copies(wanted func(thread string) bool) []*fleet.Meter {
	var meters []*fleet.Meter
	for _, meter := range t.meters {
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
