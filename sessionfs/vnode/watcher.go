// Package vnode watches folders under macOS's rules, where each watched file costs a descriptor and a folder tells
// only that its names have changed. It keeps to a share of the descriptors, and looks at the other files in turn.
// fsnotify would open every entry, and list a folder again for each new file.
package vnode

import (
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"fleettop/internal/descriptors"
	"fleettop/internal/rawfile"
)

// mostDescriptors is more than the files that are ever being written at once.
const mostDescriptors = 1024

// Watcher reports changes to some folders and to the entries in them. It is safe for several goroutines.
type Watcher struct {
	report  func(path string, gone bool)
	queue   *queue
	endLoan func()

	mu      sync.Mutex
	closed  bool
	share   int // of the descriptors
	folders map[string]*entry
	open    map[int]*entry
	polling
	listings int
}

// entry is a watched folder, or a name in one.
type entry struct {
	path      string
	fd        int // noDescriptor unless it has one
	stamp     rawfile.Stamp
	changedAt time.Time
	forgotten bool

	entries map[string]*entry // of a watched folder, by name
	listAt  time.Time         // before which it is not listed again
}

const noDescriptor = -1

func (e *entry) isFolder() bool { return e.entries != nil }

// New starts a watcher. It calls report with each path that may have changed, and report must not call it.
func New(report func(path string, gone bool)) (*Watcher, error) {
	queue, err := newQueue()
	if err != nil {
		return nil, err
	}
	w := &Watcher{
		report: report, queue: queue, share: min(descriptors.Limit()/4, mostDescriptors),
		folders: map[string]*entry{}, open: map[int]*entry{}, polling: polling{due: map[*entry]bool{}},
	}
	w.endLoan = descriptors.Lend(w)
	go w.run()
	return w, nil
}

// Add watches a folder. With no descriptor to spare it is polled, so only its absence is an error.
func (w *Watcher) Add(dir string) error {
	stamp, err := rawfile.StatAt(rawfile.Anywhere, dir)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || w.folders[dir] != nil {
		return nil
	}
	folder := &entry{path: dir, fd: noDescriptor, stamp: stamp, entries: map[string]*entry{}}
	w.folders[dir] = folder
	w.follow(folder)
	w.list(folder, func(string, bool) {})
	return nil
}

// Remove stops watching a folder.
func (w *Watcher) Remove(dir string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if folder := w.folders[dir]; folder != nil {
		w.forget(folder)
	}
	return nil
}

// Close ends the watching.
func (w *Watcher) Close() error {
	w.endLoan()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	for _, folder := range w.folders {
		w.forget(folder)
	}
	return nil
}

func (w *Watcher) run() {
	defer w.queue.close()
	for longest := slowPoll; ; {
		changed := w.queue.wait(longest)
		w.mu.Lock()
		if w.closed {
			w.mu.Unlock()
			return
		}
		for _, fd := range changed {
			if fired := w.open[fd]; fired != nil {
				w.look(fired, true)
			}
		}
		longest = w.poll(time.Now())
		w.mu.Unlock()
	}
}

// look sees whether an entry has changed. told is set if the system says that it has.
func (w *Watcher) look(e *entry, told bool) {
	stamp, err := rawfile.StatAt(rawfile.Anywhere, e.path)
	replaced := err != nil || stamp.Inode != e.stamp.Inode
	// Within a step of the clock, a folder can change and keep its stamp.
	changed := told || !stamp.Same(e.stamp) || e.isFolder() && !e.stamp.Settled
	switch {
	case e.isFolder() && replaced:
		w.forget(e)
		w.report(e.path, true)
	case !changed:
	case e.isFolder() && time.Now().Before(e.listAt):
		e.stamp.Settled = false
		w.due[e] = true
	case e.isFolder():
		e.stamp = stamp
		w.list(e, w.report)
	default:
		if replaced {
			w.release(e)
		}
		e.stamp = stamp
		e.changedAt = time.Now()
		w.follow(e)
		w.report(e.path, false)
	}
}

const (
	// listRest is how long a folder rests after a listing, for each name. So the listings of a growing folder
	// take a steady share of the time, and all other work is done once for each new name.
	listRest = 50 * time.Microsecond
	// fewNames is the size up to which a listing also looks for names that were replaced.
	fewNames = 64
)

// list finds the names that a folder has gained and lost.
func (w *Watcher) list(folder *entry, report func(path string, gone bool)) {
	names, err := namesIn(folder.path)
	if err != nil {
		if descriptors.Exhausted(err) {
			folder.stamp.Settled = false
			w.due[folder] = true
		}
		return
	}
	w.listings++
	folder.listAt = time.Now().Add(time.Duration(len(names)) * listRest)
	lost := maps.Clone(folder.entries)
	for _, name := range names {
		delete(lost, name)
		known := folder.entries[name]
		switch {
		case name[0] == '.': // a write in progress, or a login
		case known == nil:
			folder.entries[name] = w.meet(filepath.Join(folder.path, name))
			report(folder.entries[name].path, false)
		case len(names) <= fewNames && !known.forgotten:
			w.look(known, false)
		}
	}
	for name, gone := range lost {
		delete(folder.entries, name)
		w.forget(gone)
		report(gone.path, false)
	}
}

// namesIn does not wait for a descriptor, since it may be this watcher that has to give one back.
func namesIn(dir string) ([]string, error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

// meet begins to follow a new name. A folder is followed only by Add, and a pipe or a socket not at all.
func (w *Watcher) meet(path string) *entry {
	e := &entry{path: path, fd: noDescriptor}
	info, err := os.Stat(path)
	if e.forgotten = err == nil && !info.Mode().IsRegular(); !e.forgotten {
		e.stamp, _ = rawfile.StatAt(rawfile.Anywhere, path) // one that is gone again is lost at the next listing
		e.changedAt = time.Unix(0, e.stamp.Modified)
		w.follow(e)
	}
	return e
}

func (w *Watcher) forget(e *entry) {
	if e.isFolder() {
		delete(w.folders, e.path)
	}
	for _, inside := range e.entries {
		w.forget(inside)
	}
	e.forgotten = true
	w.release(e)
	delete(w.due, e)
}
