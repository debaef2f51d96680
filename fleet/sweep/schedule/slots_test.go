package schedule

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSpendStaysWithinOneRequestPerWorkerOfTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 8).Draw(t, "size")
		budget := rapid.Float64Range(0.01, 10).Draw(t, "budget")
		request := rapid.Float64Range(0.05, 1).Draw(t, "request")
		s, spent := NewSlots(size, 0), 0.0
		s.SetBudget(budget)
		var out []Lease
		for {
			for {
				lease, ok := s.Lease(rapid.IntRange(1, 20).Draw(t, "wanting"),
					rapid.Float64Range(0, 1).Draw(t, "need"), 0)
				if !ok {
					break
				}
				if out = append(out, lease); lease.USD <= 0 || len(out) > size {
					t.Fatalf("lease %d of %d is for $%v", len(out), size, lease.USD)
				}
			}
			if len(out) == 0 {
				break
			}
			// A worker stops at its answer, or at the first request that passes its share.
			at, cost := rapid.IntRange(0, len(out)-1).Draw(t, "ends"), 0.0
			left := rapid.IntRange(1, 30).Draw(t, "requests")
			for ; left > 0 && cost < out[at].USD; left-- {
				cost += request
			}
			s.Release(out[at], cost, left == 0)
			out, spent = slices.Delete(out, at, at+1), spent+cost
		}
		if !s.Spent() || spent > budget+float64(size)*request {
			t.Fatalf("stopped at $%v of $%v", spent, budget)
		}
	})
}

func TestLoansAreEvenSharesUpToAnItemsLimit(t *testing.T) {
	s := NewSlots(4, 2)
	s.SetBudget(10)
	first, _ := s.Lease(100, 0, 0)
	capped, _ := s.Lease(99, 0, 0.5)
	last, _ := s.Lease(1, 0, 0)
	if _, ok := s.Lease(1, 0, 0); first.USD != 2 || capped.USD != 0.5 || last.USD != 5.5 || ok {
		t.Errorf("shares of %v, %v and %v; a fourth: %v", first.USD, capped.USD, last.USD, ok)
	}
}

func TestARateLimitNarrowsOnceAndSuccessesWiden(t *testing.T) {
	s := NewSlots(8, 0)
	var wave []Lease
	for lease, ok := s.Lease(8, 0, 0); ok; lease, ok = s.Lease(8, 0, 0) {
		wave = append(wave, lease)
	}
	for _, lease := range wave {
		s.Narrow(lease)
		s.Release(lease, 0, true)
	}
	if len(wave) != 8 || s.Width() != 4 {
		t.Fatalf("a wave of %d narrowed to %d, want 8 to 4", len(wave), s.Width())
	}
	for want := 5; want < 12; want++ {
		lease, _ := s.Lease(1, 0, 0)
		if s.Release(lease, 0, true); s.Width() != min(want, 8) {
			t.Fatalf("width %d, want %d", s.Width(), min(want, 8))
		}
	}
}

func TestBreakerTripsOnlyWhenAWholeWaveFaultsInARow(t *testing.T) {
	b := NewBreaker(6)
	for _, job := range []int{0, 1, 2, 3, 4, 4, 4} {
		b.Fault(job)
	}
	early := b.Tripped()
	b.Fault(5)
	tripped := b.Tripped()
	if b.Success(); early || !tripped || b.Tripped() {
		t.Errorf("tripped at five jobs: %v; at six: %v; after a success: %v", early, tripped, b.Tripped())
	}
	if Backoff(1) >= Backoff(2) || Backoff(3) >= Backoff(4) || Backoff(100).Minutes() > 3 {
		t.Error("the back-off does not grow to a bound")
	}
}
