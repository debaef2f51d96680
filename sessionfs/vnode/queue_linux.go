package vnode

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// queue imitates macOS's kqueue, for tests of what is decided from it. No release calls it. It holds a descriptor
// for each watch, and tells of a folder only that its names have changed.
type queue struct {
	fd      int
	mu      sync.Mutex
	watches map[int]int // by descriptor
}

func newQueue() (*queue, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	return &queue{fd: fd, watches: map[int]int{}}, err
}

func (q *queue) watch(path string, flags int) (fd int, err error) {
	if fd, err = unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC|flags, 0); err != nil {
		return 0, err
	}
	var changes uint32 = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_MOVE_SELF
	if flags&unix.O_DIRECTORY != 0 {
		changes = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MOVE_SELF
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	watch, err := unix.InotifyAddWatch(q.fd, "/proc/self/fd/"+strconv.Itoa(fd), changes)
	if err != nil {
		return 0, errors.Join(err, unix.Close(fd))
	}
	q.watches[fd] = watch
	return fd, nil
}

func (q *queue) unwatch(fd int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	watch := q.watches[fd]
	delete(q.watches, fd)
	if !slices.Contains(slices.Collect(maps.Values(q.watches)), watch) { // a file that has moved can have two
		_, _ = unix.InotifyRmWatch(q.fd, uint32(watch))
	}
	_ = unix.Close(fd)
}

func (q *queue) wait(longest time.Duration) (changed []int) {
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(q.fd), Events: unix.POLLIN}}, int(longest.Milliseconds()))
	var buffer [16 << 10]byte
	size, _ := unix.Read(q.fd, buffer[:])
	fired := map[int]bool{}
	for events := buffer[:max(size, 0)]; len(events) > 0; {
		fired[int(int32(binary.NativeEndian.Uint32(events)))] = true
		events = events[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(events[12:]):]
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for fd, watch := range q.watches {
		if fired[watch] {
			changed = append(changed, fd)
		}
	}
	return changed
}

func (q *queue) close() { _ = unix.Close(q.fd) }
