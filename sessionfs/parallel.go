package sessionfs

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls work for each index below count, on as many goroutines as there are cores.
func inParallel(count int, work func(index int)) {
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1) - 1; i < int64(count); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	var helpers sync.WaitGroup
	const maxHelpers = 7 // the kernel's locks leave little to gain from more
	for range min(count/4, runtime.GOMAXPROCS(0)-1, maxHelpers) {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
}
