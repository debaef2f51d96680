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

// Book follows the meters in a store, and takes in readings ahead of their files. It is safe for several goroutines.
type Book struct {
	store Store

	mu      sync.Mutex
	pages   map[string]*page // by file name
	updates uint64
}

type page struct {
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

// NewBook returns a book that has read nothing.
func NewBook(store Store) *Book { return &Book{store: store, pages: map[string]*page{}} }

// Store is where the book reads.
func (b *Book) Store() Store { return b.store }

func (b *Book) page(name string) *page {
	if b.pages[name] == nil {
		b.pages[name] = &page{}
	}
	return b.pages[name]
}

// Merge takes in meters that may hold only their changed threads. It returns the count of updates
// that Changes will report once it has returned them.
func (b *Book) Merge(parts []*fleet.Meter) uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, part := range parts {
		p := b.page(fileName(part))
		if p.meter != nil && p.meter.Revision >= part.Revision {
			continue
		}
		merged := *part
		if p.meter != nil {
			merged.Threads = slices.DeleteFunc(slices.Clone(p.meter.Threads), func(old fleet.MeteredThread) bool {
				return slices.ContainsFunc(part.Threads, func(thread fleet.MeteredThread) bool { return thread.ID == old.ID })
			})
			merged.Threads = append(merged.Threads, part.Threads...)
		}
		p.meter, p.changed = &merged, true
	}
	b.updates++
	return b.updates
}

// Merged returns the meters that have changed since they were last returned, without looking at
// the store, and the count of updates so far.
func (b *Book) Merged() ([]*fleet.Meter, uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var meters []*fleet.Meter
	for _, p := range b.pages {
		if p.changed {
			meters, p.changed = append(meters, p.meter), false
		}
	}
	return meters, b.updates
}

// Changes is Merged after reading what is new in the store.
func (b *Book) Changes(wanted Wanted) ([]*fleet.Meter, uint64) {
	names := record.Names(string(b.store))
	b.mu.Lock()
	for _, name := range names {
		if p := b.page(name); p.meter == nil && b.wants(wanted, name, p) || p.meter != nil && !p.meter.Closed {
			p.read(b.store.path(name))
		}
	}
	for name, p := range b.pages {
		if p.meter != nil && !p.meter.Closed && proc.Check(p.meter.Writer, time.Time{}) == proc.Gone {
			p.read(b.store.path(name)) // its last words may have come since
			closed := *p.meter
			closed.Closed = true
			p.meter, p.changed = &closed, true
		}
	}
	b.mu.Unlock()
	return b.Merged()
}

func (b *Book) wants(wanted Wanted, name string, p *page) bool {
	if wanted.All || wanted.Session(sessionOf(name)) {
		return true
	}
	if wanted.WrittenSince.IsZero() {
		return false
	}
	if p.written.IsZero() {
		if info, err := os.Stat(b.store.path(name)); err == nil {
			p.written = info.ModTime()
		}
	}
	return !p.written.Before(wanted.WrittenSince)
}

func (p *page) read(path string) {
	before := p.stored
	meter, err := p.file.Get(path, record.Read[*fleet.Meter])
	if err != nil || meter == nil { // a damaged one is no reason to lose the rest
		return
	}
	p.stored = meter.Revision
	news := p.meter == nil || meter.Revision != before || meter.Closed != p.meter.Closed || meter.Saved != p.meter.Saved
	if news && (p.meter == nil || meter.Revision >= p.meter.Revision) {
		p.meter, p.changed = meter, true
	}
}

// SaveOrphans tries to store the meters whose writers could not, as on a full disk.
func (b *Book) SaveOrphans() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.pages {
		if p.meter == nil || p.meter.Saved || p.stored >= p.meter.Revision {
			continue
		}
		unattended := p.meter.Closed || p.meter.Writer.PID == os.Getpid()
		if unattended && b.store.Save(p.meter) == nil { // or it is tried again
			p.stored = p.meter.Revision
		}
	}
}
