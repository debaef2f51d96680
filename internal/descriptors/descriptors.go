// Package descriptors shares out a process's file descriptors, of which a Mac may allow as few as 256, so that
// running out of them costs no read and no write.
package descriptors

import (
	"errors"
	"math"
	"os"
	"sync"
	"syscall"
	"time"
)

// Limit is how many descriptors the process may have open.
func Limit() int {
	limit := syscall.Rlimit{Cur: 256}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // or the least that is usual stands
	return int(min(limit.Cur, math.MaxInt32))
}

// Exhausted reports whether an error is that the process, or the system, has no descriptor left.
func Exhausted(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// Lender holds descriptors that it can do without.
type Lender interface{ GiveBack() }

var lenders sync.Map

// Lend has a lender give its descriptors back whenever the process runs out, until end is called.
func Lend(lender Lender) (end func()) {
	lenders.Store(lender, nil)
	return func() { lenders.Delete(lender) }
}

// patience is how long a call waits for others to close what they have open.
const patience = 2 * time.Second

// Retry calls open until it no longer fails for want of a descriptor, or patience runs out.
func Retry[T any](open func() (T, error)) (T, error) {
	opened, err := open()
	for pause := time.Millisecond; Exhausted(err) && pause < patience/2; pause *= 2 {
		for lender := range lenders.Range {
			lender.(Lender).GiveBack()
		}
		time.Sleep(pause)
		opened, err = open()
	}
	return opened, err
}

// ReadFile is os.ReadFile with Retry.
func ReadFile(path string) ([]byte, error) {
	return Retry(func() ([]byte, error) { return os.ReadFile(path) })
}

// OpenFile is os.OpenFile with Retry.
func OpenFile(path string, flags int, mode os.FileMode) (*os.File, error) {
	return Retry(func() (*os.File, error) { return os.OpenFile(path, flags, mode) })
}
