package testenv

import (
	"os"
	"sync"
	"syscall"
	"testing"

	"fleettop/internal/platform"
)

// UseUpDescriptors leaves the process no descriptor until release is called. No other test may run meanwhile.
func UseUpDescriptors(t testing.TB) (release func()) {
	var limit syscall.Rlimit
	Check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	Check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: limit.Max}))
	var taken []int
	for {
		fd, err := syscall.Open(os.DevNull, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err != nil {
			break
		}
		taken = append(taken, fd)
	}
	return sync.OnceFunc(func() {
		for _, fd := range taken {
			_ = syscall.Close(fd)
		}
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
	})
}

// allowManyDescriptors lifts an imitated Mac's limit from the tests, whose API serves all their agents at once.
func allowManyDescriptors() {
	var limit syscall.Rlimit
	if platform.Imitated && syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		limit.Cur = limit.Max
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
	}
}
