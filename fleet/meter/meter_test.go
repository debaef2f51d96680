package meter

import (
	"math"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/price"
	"fleettop/internal/config"
)

// recorderRig feeds a recorder requests of $1 on a model with a listed price.
type recorderRig struct {
	*Recorder
	t   *testing.T
	now time.Time
}

func newRecorderRig(t *testing.T, prices map[string]config.Price) *recorderRig {
	r := &recorderRig{NewRecorder(price.NewList(prices)), t, time.Date(2027, 1, 2, 23, 0, 0, 0, time.Local)}
	r.total("s", 40, InFlight{}) // a resumed session's total holds its past
	return r
}

func (r *recorderRig) step(thread, model string) {
	r.now = r.now.Add(time.Second)
	r.Step(Step{
		Session: "s", Thread: thread, Asked: model, Answered: model, Tokens: fleet.Tokens{Output: 100_000},
		Began: r.now,
	}, r.now)
}

func (r *recorderRig) total(epoch string, usd float64, flying InFlight) {
	r.now = r.now.Add(time.Millisecond)
	r.Total(Total{Session: "s", Epoch: epoch, USD: usd}, flying, r.now)
}

func (r *recorderRig) expect(want map[string]float64) {
	r.t.Helper()
	got := map[string]float64{}
	for _, meter := range r.Meters() {
		for _, thread := range meter.Threads {
			got[thread.ID] = thread.Latest().USD
		}
	}
	for _, thread := range []string{"s", "a", "b"} {
		if math.Abs(got[thread]-want[thread]) > 1e-9 {
			r.t.Errorf("the meters have %v, want %v", got, want)
			return
		}
	}
}

const sonnet = "claude-sonnet-5-6"

func TestOnlyGrowthBeyondTheRequestsIsSideSpend(t *testing.T) {
	r := newRecorderRig(t, nil)
	r.step("a", sonnet)
	r.total("s", 41.25, InFlight{})
	r.expect(map[string]float64{"a": 1, "s": 0.25})
	r.total("resumed another", 900, InFlight{})
	r.total("resumed another", 899, InFlight{}) // out of order
	r.total("resumed another", 900.5, InFlight{})
	r.expect(map[string]float64{"a": 1, "s": 0.75})
}

func TestARequestThatTheTotalShowsFirstCountsOnce(t *testing.T) {
	r := newRecorderRig(t, nil)
	r.step("a", sonnet)
	r.total("s", 42, InFlight{Any: true})
	r.step("b", sonnet)
	r.total("s", 42, InFlight{})
	r.expect(map[string]float64{"a": 1, "b": 1})
}

func TestASearchCountsTowardItsAgent(t *testing.T) {
	r := newRecorderRig(t, nil)
	r.total("s", 40.01, InFlight{}) // a title
	began := r.now.Add(time.Millisecond)
	r.total("s", 42.01, InFlight{})
	r.Claim("s", "a", began, r.now)
	r.Claim("s", "b", began, r.now)
	r.expect(map[string]float64{"a": 2, "s": 0.01})
}

func TestClaudeCodesPricesNeverPassForSideSpend(t *testing.T) {
	r := newRecorderRig(t, map[string]config.Price{sonnet: {Output: new(1.0)}, "local": {Input: new(0.0)}})
	r.step("a", sonnet)
	r.total("s", 41, InFlight{})
	r.step("b", "local")
	r.total("s", 43, InFlight{Unlisted: true})
	r.expect(map[string]float64{"a": 0.1})
}

func TestReadingsStayFewAndKeepMidnight(t *testing.T) {
	r := newRecorderRig(t, nil)
	for range 2 * 3600 {
		r.step("a", sonnet)
	}
	readings, before := r.Meters()[0].Threads[0].Readings, 0.0
	for _, reading := range readings {
		if reading.AtMilli < fleet.Midnight(r.now).UnixMilli() {
			before = reading.USD
		}
	}
	if len(readings) > 50 || before != 3599 {
		t.Errorf("%d readings, with $%v before midnight", len(readings), before)
	}
}

func TestAReaderPutsPartsAndFilesTogether(t *testing.T) {
	r, store := newRecorderRig(t, nil), NewStore(t.TempDir())
	book := NewReader(store)
	r.step("a", sonnet)
	if err := store.Save(r.Changes()[0]); err != nil {
		t.Fatal(err)
	}
	if meters, _ := book.Changes(Wanted{Session: func(id string) bool { return id == "other" }}); len(meters) > 0 {
		t.Errorf("it read %+v unasked", meters)
	}
	book.Changes(Wanted{All: true})
	r.step("b", sonnet)
	due := book.Merge(r.Changes())
	if meters, read := book.Changes(Wanted{All: true}); len(meters) != 1 || len(meters[0].Threads) != 2 || read != due {
		t.Errorf("after update %d of %d it has %+v", read, due, meters)
	}

	ended := r.Meters()[0]
	ended.Closed, ended.Saved = true, true
	if err := store.Save(ended); err != nil || len(store.OfSession("s")) > 0 {
		t.Errorf("a meter that adds nothing was kept: %v", err)
	}
}

func TestACompactionIsSideSpend(t *testing.T) {
	r := newRecorderRig(t, nil)
	r.total("s", 43, InFlight{Unlisted: r.Unlisted("")})
	r.expect(map[string]float64{"s": 3})
	if !r.Unlisted("local") || r.Unlisted(sonnet) {
		t.Error("it does not tell which models Claude Code has a price for")
	}
}
