// Package history keeps what sessions have spent, so that usage outlives their transcripts.
package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"fleettop/internal/atomicfile"
	"fleettop/internal/rawfile"
)

// Store is the folder of the history. It holds two copies, each of which mends the other.
type Store string

// NewStore returns the store in fleettop's state folder.
func NewStore(stateDir string) Store { return Store(filepath.Join(stateDir, "history")) }

func (s Store) path(name string) string { return filepath.Join(string(s), name) }
func (s Store) mainCopy() string        { return s.path("usage.db") }
func (s Store) spareCopy() string       { return s.path("usage-spare.db") }

// longestWait is for the lock, which another fleettop holds for well under a second unless it was suspended.
const longestWait = 10 * time.Second

func (s Store) lock(ctx context.Context, toWrite bool) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	lock := flock.New(string(s), flock.SetFlag(os.O_RDONLY)) // a folder needs no room on the disk
	try := lock.TryRLockContext
	if toWrite {
		try = lock.TryLockContext
	}
	if _, err = try(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("another fleettop does not let go of it")
	}
	return func() { lock.Unlock() }, err
}

// copies is both, as they were read.
type copies struct{ main, spare contents }

func (s Store) readCopies(wanted wants) copies {
	both := copies{readFile(s.mainCopy(), wanted), readFile(s.spareCopy(), nothing)}
	if !both.mainIsRight() {
		both.spare = readFile(s.spareCopy(), wanted)
	}
	return both
}

// mainIsRight looks at the revisions too, since bbolt answers a damaged meta page with the one before.
func (c *copies) mainIsRight() bool {
	return c.main.fault == nil && c.main.Revision >= c.spare.Revision
}

func (c *copies) isNew() bool { return c.main.isMissing() && c.spare.isMissing() }

// fault says why no copy can be relied on.
func (c *copies) fault() error {
	switch {
	case errors.Is(c.main.fault, errNewer), errors.Is(c.spare.fault, errNewer):
		return errNewer
	case c.mainIsRight(), c.spare.fault == nil, c.isNew():
		return nil
	case c.main.isMissing():
		return c.spare.fault
	case errors.Is(c.main.fault, errDamaged), c.main.fault == nil:
		return errDamaged
	}
	return c.main.fault
}

// entries are all that are whole, each from the later copy that has it.
func (c *copies) entries() entries {
	switch {
	case errors.Is(c.fault(), errNewer):
		return entries{}
	case c.mainIsRight():
		return c.main.entries
	}
	all := entries{}
	maps.Copy(all, c.spare.entries)
	for key, value := range c.main.entries {
		if all[key] == nil || c.main.Revision == 0 || c.main.Revision >= c.spare.Revision {
			all[key] = value
		}
	}
	// A project's stamp promises that all of its sessions are here.
	maps.DeleteFunc(all, func(key string, _ []byte) bool { return key[0] == projectKind })
	return all
}

// read returns the wanted entries or, with an error, those that could be saved.
func (s Store) read(ctx context.Context, wanted wants) (entries, error) {
	unlock, err := s.lock(ctx, false)
	if rawfile.IsGone(err) {
		return entries{}, nil
	} else if err != nil {
		return entries{}, s.explain("read", err)
	}
	defer unlock()
	both := s.readCopies(wanted)
	return both.entries(), s.explain("read in full", both.fault())
}

func (s Store) explain(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the history in %s cannot be %s: %w", string(s), verb, err)
}

// edit is a change that depends on some of the entries.
type edit struct {
	wanted wants
	change func(old entries) entries
	afresh bool // no trace of what it deletes may stay in the files
}

// update makes an edit to both copies, and mends them first if need be.
func (s Store) update(ctx context.Context, e edit) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	unlock, err := s.lock(ctx, true)
	if err != nil {
		return err
	}
	defer unlock()
	both := s.readCopies(e.wanted)
	if !both.mainIsRight() || e.afresh {
		return s.rewrite(e)
	} else if err := both.fault(); err != nil {
		return err
	}
	// Each copy is changed only while the other is whole.
	if both.spare.fault != nil || both.spare.about != both.main.about {
		if err := s.copyMain(); err != nil {
			return err
		}
	}
	if change := e.change(both.entries()); len(change) > 0 {
		if changeFile(s.mainCopy(), both.main.about, change) != nil {
			return s.rewrite(e) // which fails too if the fault is the disk's
		}
		if changeFile(s.spareCopy(), both.main.about, change) != nil {
			return s.copyMain()
		}
	}
	return nil
}

// rewrite makes both copies anew, from all that is whole in either.
func (s Store) rewrite(e edit) error {
	both := s.readCopies(everything)
	fault := both.fault()
	if fault != nil && !errors.Is(fault, errDamaged) {
		return fault
	}
	all := both.entries()
	maps.Copy(all, e.change(all))
	s.dropLeftovers()
	err := atomicfile.Fill(s.mainCopy(), atomicfile.Private, func(file *os.File) error {
		before := about{Revision: max(both.main.Revision, both.spare.Revision)}
		if err := changeFile(file.Name(), before, all); err != nil || fault == nil {
			return err
		}
		return s.setAside()
	})
	if err != nil {
		return err
	}
	return s.copyMain()
}

const damagedSuffix = ".damaged-"

// setAside keeps the bytes of a store that neither copy holds whole.
func (s Store) setAside() error {
	suffix := damagedSuffix + time.Now().UTC().Format("20060102T150405.000")
	for _, path := range []string{s.spareCopy(), s.mainCopy()} {
		if err := os.Rename(path, path+suffix); err != nil && !rawfile.IsGone(err) {
			return err
		}
	}
	return nil
}

// dropLeftovers deletes the files that a crash left half written.
func (s Store) dropLeftovers() {
	names, _ := rawfile.List(string(s)) // they cost only room
	for _, name := range names {
		if strings.HasPrefix(name, ".") {
			os.Remove(s.path(name))
		}
	}
}

func (s Store) copyMain() error {
	main, err := os.Open(s.mainCopy())
	if err != nil {
		return err
	}
	defer main.Close()
	s.dropLeftovers()
	return atomicfile.Fill(s.spareCopy(), atomicfile.Private, func(spare *os.File) error {
		_, err := io.Copy(spare, main)
		return errors.Join(err, spare.Sync())
	})
}
