package vnode

import (
	"time"

	"golang.org/x/sys/unix"
)

// queue is a kqueue. It tells which open files have changed, and for a folder only that its names have.
type queue struct{ fd int }

func newQueue() (*queue, error) {
	fd, err := unix.Kqueue()
	if err == nil {
		unix.CloseOnExec(fd)
	}
	return &queue{fd}, err
}

func (q *queue) watch(path string, flags int) (fd int, err error) {
	if fd, err = unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC|flags, 0); err != nil {
		return 0, err
	}
	changes := make([]unix.Kevent_t, 1)
	unix.SetKevent(&changes[0], fd, unix.EVFILT_VNODE, unix.EV_ADD|unix.EV_CLEAR)
	changes[0].Fflags = unix.NOTE_WRITE | unix.NOTE_EXTEND | unix.NOTE_DELETE | unix.NOTE_RENAME | unix.NOTE_REVOKE
	if _, err = unix.Kevent(q.fd, changes, nil, nil); err != nil {
		q.unwatch(fd)
	}
	return fd, err
}

func (q *queue) unwatch(fd int) { _ = unix.Close(fd) }

func (q *queue) wait(longest time.Duration) (changed []int) {
	var events [256]unix.Kevent_t
	timeout := unix.NsecToTimespec(int64(longest))
	count, _ := unix.Kevent(q.fd, nil, events[:], &timeout) // a signal only ends the wait early
	for i := range max(count, 0) {
		changed = append(changed, int(events[i].Ident))
	}
	return changed
}

func (q *queue) close() { _ = unix.Close(q.fd) }
