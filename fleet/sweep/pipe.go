package sweep

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"fleettop/internal/atomicfile"
)

// PipePath is where the runner takes requests. It lies beside the folder, so that whoever watches
// the store sees each runner come and go.
func (f Folder) PipePath() string { return string(f) + pipeSuffix }

var errNoRunner = errors.New("it is not running")

// dial opens the runner's pipe. That fails unless a process is reading it, which makes it a
// test of life that needs no pid, holds across containers and cannot outlast a reboot.
func (f Folder) dial() (*os.File, error) {
	pipe, err := os.OpenFile(f.PipePath(), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.ENXIO) || errors.Is(err, fs.ErrNotExist) {
		return nil, errNoRunner
	}
	return pipe, err
}

func (f Folder) hasRunner() bool {
	pipe, err := f.dial()
	if err == nil {
		_ = pipe.Close()
	}
	return !errors.Is(err, errNoRunner)
}

// Lock takes the right to run the sweep. It waits for a holder that is not taking requests,
// which is one that is starting, ending or clearing up.
func (f Folder) Lock(ctx context.Context) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errRunning)
	defer cancel()
	lock := flock.New(f.File("lock"))
	for heard := 0; heard < 50; time.Sleep(10 * time.Millisecond) {
		if locked, err := lock.TryLock(); locked || err != nil || ctx.Err() != nil {
			return lock, errors.Join(err, context.Cause(ctx))
		}
		if f.hasRunner() { // for a moment, so does one that has written its last event
			heard++
		}
	}
	return nil, errRunning
}

// Listen opens the pipe, and passes on the requests that come through it.
func (f Folder) Listen() (requests <-chan Request, hangUp func(), err error) {
	path := f.PipePath()
	_ = os.Remove(path) // a runner that was killed leaves it
	if err := syscall.Mkfifo(path, uint32(atomicfile.Private)); err != nil {
		return nil, nil, fmt.Errorf("cannot make the pipe %s: %w", path, err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0) // with a writer of its own, it never reads an end
	if err != nil {
		return nil, nil, err
	}
	received := make(chan Request)
	done := make(chan struct{})
	go func() {
		for lines := bufio.NewReader(pipe); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var request Request
			if json.Unmarshal(line, &request) != nil { // one bad message must not deafen it to a stop
				continue
			}
			select {
			case received <- request:
			case <-done:
				return
			}
		}
	}()
	return received, func() {
		close(done)
		_ = os.Remove(path)
		_ = pipe.Close()
	}, nil
}
