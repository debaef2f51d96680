package meter

import (
	"os"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

// Reader follows the meters in a store, and takes in readings ahead of their files. It is safe for several goroutines.
type Reader struct {
	store Store

	mu      sync.Mutex
	entries map[string]*entry // by file name
	updates uint64
}

type entry struct {
	meter   *fleet.Meter // nil until it is read
	file    record.Cached[*fleet.Meter]
	stored  uint64 // the revision of its file
	written time.Time
	changed bool
}

// Wanted says which meters to read, so that a command does not pay for the whole history.
type Wanted struct {
	All          bool
	WrittenSince time.Time // unless it is zero
	Session      func(id string) bool
}

// NewReader returns a book that has read nothing.
func NewReader(store Store) *Reader { return &Reader{store: store, entries: map[string]*entry{}} }

// Store is where the book reads.
func (r *Reader) Store() Store { return r.store }

func (r *Reader) entryOf(name string) *entry {
	if r.entries[name] == nil {
		r.entries[name] = &entry{}
	}
	return r.entries[name]
}

// Merge takes in meters that may hold only their changed threads. It returns the count of updates
// that Changes will report once it has returned them.
func (r *Reader) Merge(parts []*fleet.Meter) uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, part := range parts {
		e := r.entryOf(fileName(part))
		if e.meter != nil && e.meter.Revision >= part.Revision {
			continue
		}
		merged := *part
		if e.meter != nil {
			merged.Threads = slices.DeleteFunc(slices.Clone(e.meter.Threads), func(old fleet.MeteredThread) bool {
				return slices.ContainsFunc(part.Threads, func(thread fleet.MeteredThread) bool {
					return thread.ID == old.ID
				})
			})
			merged.Threads = append(merged.Threads, part.Threads...)
		}
		e.meter = &merged
		e.changed = true
	}
	r.updates++
	return r.updates
}

// Merged returns the meters that have changed since they were last returned, without looking at
// the store, and the count of updates so far.
func (r *Reader) Merged() ([]*fleet.Meter, uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var meters []*fleet.Meter
	for _, e := range r.entries {
		if e.changed {
			meters = append(meters, e.meter)
			e.changed = false
		}
	}
	return meters, r.updates
}

// Changes is Merged after reading what is new in the store.
func (r *Reader) Changes(wanted Wanted) ([]*fleet.Meter, uint64) {
	names := record.Names(string(r.store))
	r.mu.Lock()
	for _, name := range names {
		if e := r.entryOf(name); e.meter == nil && r.wants(wanted, name, e) || e.meter != nil && !e.meter.Closed {
			e.read(r.store.path(name))
		}
	}
	for name, e := range r.entries {
		if e.meter != nil && !e.meter.Closed && proc.Check(e.meter.Writer, time.Time{}) == proc.Gone {
			e.read(r.store.path(name)) // its last words may have come since
			closed := *e.meter
			closed.Closed = true
			e.meter = &closed
			e.changed = true
		}
	}
	r.mu.Unlock()
	return r.Merged()
}

func (r *Reader) wants(wanted Wanted, name string, e *entry) bool {
	if wanted.All || wanted.Session(sessionOf(name)) {
		return true
	}
	if wanted.WrittenSince.IsZero() {
		return false
	}
	if e.written.IsZero() {
		if info, err := os.Stat(r.store.path(name)); err == nil {
			e.written = info.ModTime()
		}
	}
	return !e.written.Before(wanted.WrittenSince)
}

func (e *entry) read(path string) {
	before := e.stored
	meter, err := e.file.Get(path, record.Read[*fleet.Meter])
	if err != nil || meter == nil { // a damaged one is no reason to lose the rest
		return
	}
	e.stored = meter.Revision
	news := e.meter == nil || meter.Revision != before || meter.Closed != e.meter.Closed || meter.Saved != e.meter.Saved
	if news && (e.meter == nil || meter.Revision >= e.meter.Revision) {
		e.meter = meter
		e.changed = true
	}
}

// SaveOrphans tries to store the meters whose writers could not, as on a full disk.
func (r *Reader) SaveOrphans() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		if e.meter == nil || e.meter.Saved || e.stored >= e.meter.Revision {
			continue
		}
		unattended := e.meter.Closed || e.meter.Writer.PID == os.Getpid()
		if unattended && r.store.Save(e.meter) == nil { // or it is tried again
			e.stored = e.meter.Revision
		}
	}
}
