// Package control is the store of what must stop: marks, budgets and the log, and what the gate
// and the guard tell each other through files.
package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"fleettop/internal/atomicfile"
	"fleettop/internal/config"
	"fleettop/internal/descriptors"
	"fleettop/internal/record"
)

// The entries of a store's folder. The hook's shell command looks at those that are exported.
const (
	MarksDir    = "marks"
	GatesDir    = "gates" // a Report for each process that has the plugin, named by its pid
	endedDir    = "ended" // an empty file for each print run that a gate has told to end
	toldDir     = "told"  // an empty file for each kill of which the agent's parent has been told
	heldDir     = "held"
	askingDir   = "asking"
	openDir     = "open" // the prompts for which a hook awaits an answer
	mailDir     = "mail"
	seenDir     = "seen"
	attendedDir = "attended"
	budgetsDir  = "budgets"
	spawnsDir   = "spawns"
	clearsDir   = "clears"
	leavingDir  = "leaving"
	missedDir   = "missed"

	BinaryFile      = "bin/fleettop"
	LastGoodFile    = "last-good.toml"
	ArmedFlag       = "armed"   // without it the hook's shell command does not start the binary on tool calls
	guardedFlag     = "guarded" // the guard has work to do
	setupFile       = "installation.json"
	guardMemoryFile = "ledger.json"
	visitFile       = "visits/last.json" // in a folder that nobody watches
	logFile         = "log.jsonl"
)

// lockPatience is far longer than any change takes, unless its process is suspended.
const lockPatience = 3 * time.Second

// Store is fleettop's control state on disk. Any number of processes may share it.
type Store struct{ dir string }

// Open returns the store in fleettop's state folder. It touches nothing.
func Open(stateDir string) Store { return Store{filepath.Join(stateDir, "control")} }

// StateDir is the state folder that holds the store.
func (s Store) StateDir() string { return filepath.Dir(s.dir) }

// Path is where an entry of the store is.
func (s Store) Path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

// Has reports whether an entry exists.
func (s Store) Has(name string) bool {
	_, err := os.Stat(s.Path(name))
	return err == nil
}

// Locked runs change while no other process changes the store. A process that is suspended with
// the lock must not keep anything from being stopped, so after a while change runs all the same.
func (s Store) Locked(change func() error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return Unwritable(err)
	}
	// The lock is on the folder, so that it can be taken even when the disk is full.
	lock := flock.New(s.dir, flock.SetFlag(os.O_RDONLY))
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	_, err := descriptors.Retry(func() (bool, error) { return lock.TryLockContext(ctx, 2*time.Millisecond) })
	s.Fault("take the store's lock", err)
	defer lock.Unlock()
	return change()
}

// Unwritable explains a failure to write to the store, if there was one.
func Unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to fleettop's state folder: %w; free some space or correct its permissions. "+
		"`fleettop kill --process SESSION` ends a session without writing anything", err)
}

// updateFlags tells the hook whether it has anything to do. The caller holds the lock.
func (s Store) updateFlags() error {
	good, _, err := config.Read(s.Path(LastGoodFile))
	if descriptors.Exhausted(err) { // what cannot be read would seem not to be there
		return err
	}
	hasBudget := len(record.Names(s.Path(budgetsDir))) > 0
	guarded := len(good.Rules) > 0 || good.Notify.Command != "" || hasBudget || s.limitHolds()
	armed := guarded || len(record.Names(s.Path(MarksDir))) > 0 || len(record.Names(s.Path(mailDir))) > 0
	return errors.Join(s.setFlag(guardedFlag, guarded), s.setFlag(ArmedFlag, armed))
}

func (s Store) setFlag(name string, on bool) error {
	if !on {
		return record.Remove(s.Path(name))
	}
	if s.Has(name) {
		return nil
	}
	return s.createEmpty(name)
}

// createEmpty makes a file whose name says it all.
func (s Store) createEmpty(parts ...string) error {
	path := s.Path(parts...)
	return s.writeFreeingSpace(func() error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		file, err := descriptors.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, atomicfile.Private)
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// age is the time since a file changed, and very long if there is no such file.
func age(path string) time.Duration { return time.Since(editTime(path)).Abs() }

func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}
