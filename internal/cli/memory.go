package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// paceCollector suits the garbage collector to reading a history, where most of the heap stays
// in use: it collects seldom while the heap is small, and lets a large one grow by only a third.
var paceCollector = sync.OnceFunc(func() { retune(0) })

func retune(int) {
	const roomyHeap, leastPercent, mostPercent = 56 << 20, 33, 500
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100*roomyHeap/int(max(live[0].Value.Uint64(), 1)) - 100
	debug.SetGCPercent(min(max(percent, leastPercent), mostPercent))
	runtime.AddCleanup(new([32]byte), retune, 0) // runs after the next collection
}
