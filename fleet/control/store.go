// Package control reaches into running Claude Code sessions: the marks that say what must stop,
// the hook and the plugin that obey them, and the installer of those two.
package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"fleettop/internal/atomicfile"
)

// The entries of a store's folder.
const (
	marksDir   = "marks"
	toldDir    = "told" // an empty file for each kill of which the agent's parent has been told
	heldDir    = "held"
	askingDir  = "asking"
	pluginsDir = "plugins"
	budgetsDir = "budgets"
	spawnsDir  = "spawns"
	backupsDir = "backups"

	binaryFile   = "fleettop"
	setupFile    = "setup.json"
	ledgerFile   = "ledger.json"
	lastGoodFile = "last-good.toml"
	logFile      = "log.jsonl"
	armedFlag    = "armed"   // without it the hook's shell command does not start the binary
	guardedFlag  = "guarded" // the guard has work to do
)

const lockPatience = 10 * time.Second

// Store is fleettop's control state on disk. Any number of processes may share it.
type Store struct{ dir string }

// Open returns the store in fleettop's state folder. It touches nothing.
func Open(stateDir string) Store { return Store{filepath.Join(stateDir, "control")} }

func (s Store) stateDir() string { return filepath.Dir(s.dir) }

func (s Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

func (s Store) has(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

// locked runs change while no other process changes the store.
func (s Store) locked(change func() error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return s.unwritable(err)
	}
	// The lock is on the folder, so that a mark can be lifted even when the disk is full.
	lock := flock.New(s.dir, flock.SetFlag(os.O_RDONLY))
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s; if another fleettop is suspended, resume or end it: %w", s.dir, err)
	}
	defer lock.Unlock()
	return change()
}

func (s Store) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to fleettop's state folder: %w; free some space or correct its permissions. "+
		"`fleettop kill --process SESSION` ends a session without writing anything", err)
}

// updateFlags tells the hook whether it has anything to do. The caller holds the lock.
func (s Store) updateFlags() error {
	good := s.lastGood()
	guarded := len(good.Rules) > 0 || good.Notify.Command != "" || len(names(s.path(budgetsDir))) > 0 || s.limitHolds()
	return errors.Join(s.setFlag(guardedFlag, guarded), s.setFlag(armedFlag, guarded || len(names(s.path(marksDir))) > 0))
}

func (s Store) setFlag(name string, on bool) error {
	if !on {
		return remove(s.path(name))
	}
	if s.has(name) {
		return nil
	}
	return s.unwritable(os.WriteFile(s.path(name), nil, atomicfile.Private))
}

// remove deletes a file that need not exist.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// age is the time since a file changed, and very long if there is no such file.
func age(path string) time.Duration {
	var changed time.Time
	if info, err := os.Stat(path); err == nil {
		changed = info.ModTime()
	}
	return time.Since(changed).Abs()
}

func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}
