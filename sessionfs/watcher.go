package sessionfs

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"

	"fleettop/internal/descriptors"
	"fleettop/internal/paths"
	"fleettop/internal/platform"
	"fleettop/internal/rawfile"
	"fleettop/sessionfs/vnode"
)

// Watcher gathers hints of change from the operating system. It is not recursive, can lose
// events and can run out of watches, so polling stands behind it. A nil Watcher watches nothing.
type Watcher struct {
	// Ready receives once there is something to Take.
	Ready chan struct{}

	notify notifier

	mu         sync.Mutex
	dirs       map[string]bool
	changed    map[string]bool
	overflowed bool
	fault      error
}

// notifier is the system's side of a Watcher.
type notifier interface {
	Add(dir string) error
	Remove(dir string) error
	Close() error
}

// NewWatcher starts a watcher. If the system has none to give, it is one that only reports that Fault.
func NewWatcher() *Watcher {
	w := &Watcher{Ready: make(chan struct{}, 1), dirs: map[string]bool{}, changed: map[string]bool{}}
	if platform.Mac {
		if notify, err := vnode.New(w.hear); err == nil {
			w.notify = notify
		} else {
			w.fault = err
		}
	} else if notify, err := fsnotify.NewWatcher(); err == nil {
		w.notify = notify
		go w.gather(notify)
	} else {
		w.fault = err
	}
	return w
}

func (w *Watcher) gather(notify *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-notify.Events:
			if !open {
				return
			}
			w.hear(event.Name, event.Has(fsnotify.Remove|fsnotify.Rename))
		case _, open := <-notify.Errors:
			if !open {
				return
			}
			w.overflow()
		}
	}
}

// hear keeps only the set of changed paths, so that a burst of writes costs one read.
func (w *Watcher) hear(path string, gone bool) {
	w.mu.Lock()
	moved := gone && w.dirs[path]
	w.mu.Unlock()
	w.report(path)
	if moved { // not on this goroutine, for which the notifier may be waiting
		go func() { w.RemoveTree(path); w.report(path) }()
	}
}

func (w *Watcher) overflow() {
	w.mu.Lock()
	w.overflowed = true
	clear(w.dirs) // the news of a folder that was replaced may be among what was lost, so each is watched anew
	w.mu.Unlock()
	w.signal()
}

func (w *Watcher) report(path string) {
	w.mu.Lock()
	w.changed[path] = true
	w.mu.Unlock()
	w.signal()
}

func (w *Watcher) signal() {
	select {
	case w.Ready <- struct{}{}:
	default:
	}
}

// Take returns the paths that changed since the last call, and whether some went unreported.
func (w *Watcher) Take() (changed map[string]bool, overflowed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed = w.changed
	overflowed = w.overflowed
	w.changed = map[string]bool{}
	w.overflowed = false
	return changed, overflowed
}

// Add watches a folder, and reports whether the folder exists.
func (w *Watcher) Add(dir string) bool {
	if w == nil || w.notify == nil {
		return true
	}
	w.mu.Lock()
	watched := w.dirs[dir]
	w.mu.Unlock()
	if watched {
		return true
	}
	err := w.notify.Add(dir)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.dirs[dir] = true
	} else if isExhausted(err) {
		w.fault = err
	}
	return !rawfile.IsGone(err)
}

// AddNearest watches a folder or, until it exists, the nearest one above it that does, up to top. Anything
// further up is the user's, and is never watched. It reports whether it found one.
func (w *Watcher) AddNearest(dir, top string) bool {
	for ; paths.Within(dir, top); dir = filepath.Dir(dir) {
		if found := w.Add(dir); found || dir == top {
			return found
		}
	}
	return false
}

// Remove stops watching a folder.
func (w *Watcher) Remove(dir string) { w.removeIf(func(watched string) bool { return watched == dir }) }

// RemoveTree stops watching a folder and all below it.
func (w *Watcher) RemoveTree(dir string) {
	w.removeIf(func(watched string) bool { return watched == dir || strings.HasPrefix(watched, dir+"/") })
}

func (w *Watcher) removeIf(matches func(dir string) bool) {
	if w == nil {
		return
	}
	var dirs []string
	w.mu.Lock()
	for dir := range w.dirs {
		if matches(dir) {
			dirs = append(dirs, dir)
		}
	}
	w.mu.Unlock()
	for _, dir := range dirs {
		_ = w.notify.Remove(dir) // it fails if the system has dropped the watch already
		w.mu.Lock()
		delete(w.dirs, dir)
		w.mu.Unlock()
	}
}

// Fault is why some folders are not watched, or nil.
func (w *Watcher) Fault() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fault
}

// Close ends the watching.
func (w *Watcher) Close() {
	if w.notify != nil {
		_ = w.notify.Close()
	}
}

func isExhausted(err error) bool {
	return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.ENOMEM) || descriptors.Exhausted(err)
}
