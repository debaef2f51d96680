package cli

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector suits the garbage collector, until stop is called, to reading a history, where most
// of the heap stays in use: it collects seldom while the heap is small, and lets a large one grow by only a fifth.
func paceCollector() (stop func()) {
	const roomyHeap, leastPercent, mostPercent = 56 << 20, 20, 1200
	usual, ticker, done := debug.SetGCPercent(mostPercent), time.NewTicker(5*time.Millisecond), make(chan struct{})
	go func() {
		live, seen := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			metrics.Read(live)
			if size := live[0].Value.Uint64(); size != seen {
				seen = size
				debug.SetGCPercent(min(max(int(100*roomyHeap/size)-100, leastPercent), mostPercent))
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
		debug.SetGCPercent(usual)
	}
}
