package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// paceCollector suits the garbage collector to reading a history, where most of the heap stays
// in use: it collects seldom while the heap is small, and lets a large one grow by only a quarter.
var paceCollector = sync.OnceFunc(func() {
	debug.SetGCPercent(500)
	moveMemoryLimit(0)
})

func moveMemoryLimit(int) {
	const least, overhead = 68 << 20, 10 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetMemoryLimit(max(least, live+live/4+overhead))
	runtime.AddCleanup(new([32]byte), moveMemoryLimit, 0) // runs after the next collection
}
