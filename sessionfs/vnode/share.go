package vnode

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	// busyFor is how long after a change a file keeps its descriptor from others, or is polled quickly.
	busyFor = 30 * time.Second
	// worthWatching is how long after its last change a file is still given a descriptor that is free.
	worthWatching = 24 * time.Hour
)

// follow gives an entry a descriptor, if need be that of a quiet file, or else has it polled.
func (w *Watcher) follow(e *entry) {
	if e.fd != noDescriptor {
		return
	}
	quiet := time.Since(e.changedAt)
	busy := e.isFolder() || quiet < busyFor
	if busy && len(w.open) >= w.share {
		w.makeRoom(e.isFolder())
	}
	if len(w.open) < w.share && (busy || quiet < worthWatching) {
		flags := unix.O_NOFOLLOW // a link may lead anywhere
		if e.isFolder() {
			flags = unix.O_DIRECTORY
		}
		if fd, err := w.queue.watch(e.path, flags); err == nil {
			e.fd = fd
			w.open[fd] = e
		}
	}
	if busy { // also with a descriptor, for what was written just before it
		w.due[e] = true
	}
}

// makeRoom takes the descriptor of the quietest file. Only a folder takes a busy one's.
func (w *Watcher) makeRoom(forFolder bool) {
	var quietest *entry
	for _, e := range w.open {
		if !e.isFolder() && (quietest == nil || e.changedAt.Before(quietest.changedAt)) {
			quietest = e
		}
	}
	if quietest != nil && (forFolder || time.Since(quietest.changedAt) >= busyFor) {
		w.release(quietest)
	}
}

func (w *Watcher) release(e *entry) {
	if e.fd != noDescriptor {
		delete(w.open, e.fd)
		w.queue.unwatch(e.fd)
		e.fd = noDescriptor
		w.due[e] = true
	}
}

// GiveBack is part of descriptors.Lender. It halves the share for good.
func (w *Watcher) GiveBack() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.share = len(w.open) / 2
	for _, folders := range []bool{false, true} {
		for _, e := range w.open {
			if len(w.open) > w.share && e.isFolder() == folders {
				w.release(e)
			}
		}
	}
}
