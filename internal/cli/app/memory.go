package app

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector suits the garbage collector, until stop is called, to reading a history, where most
// of the heap stays in use: it collects seldom while the heap is small, and keeps a large one from doubling.
func paceCollector() (stop func()) {
	usual := debug.SetGCPercent(growthPercent(0))
	ticker := time.NewTicker(5 * time.Millisecond)
	done := make(chan struct{})
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		seen := uint64(0)
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			metrics.Read(live)
			if size := live[0].Value.Uint64(); size != seen {
				seen = size
				debug.SetGCPercent(growthPercent(size))
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
		debug.SetGCPercent(usual)
	}
}

// growthPercent is how far the heap may grow past what is live. It is least where the usual
// history ends up, and more for a longer one, whose collections are dear.
func growthPercent(live uint64) int {
	const roomyHeap = 53 << 20
	if live > 3*roomyHeap/2 {
		return 50
	}
	return min(max(int(100*roomyHeap/max(live, 1))-100, 20), 1200)
}
