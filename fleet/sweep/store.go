// Package sweep runs one prompt over many items: it plans a spec, and runs the plan under a
// detached runner that others reach through the sweep's folder.
package sweep

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"fleettop/fleet/sweep/journal"
)

const (
	idPrefix   = "sw"
	pipeSuffix = ".pipe"
)

// Store is the folder that holds every sweep's Folder.
type Store string

// NewStore returns the store in fleettop's state folder.
func NewStore(stateDir string) Store { return Store(filepath.Join(stateDir, "sweeps")) }

// Folder holds one sweep's journal, lock and worktrees.
type Folder string

// Folder returns the folder of the sweep with a full id.
func (s Store) Folder(id string) Folder { return Folder(filepath.Join(string(s), id)) }

// List returns the ids of the sweeps, and of those that have or lately had a runner.
func (s Store) List() (ids, active []string) {
	entries, _ := os.ReadDir(string(s)) // it is missing until the first sweep
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), pipeSuffix); ok {
			active = append(active, id)
		} else if entry.IsDir() && strings.HasPrefix(id, idPrefix) {
			ids = append(ids, id)
		}
	}
	return ids, active
}

// Read returns the one sweep whose id starts with prefix.
func (s Store) Read(prefix string) (View, error) {
	var matches []string
	ids, _ := s.List()
	for _, id := range ids {
		if prefix != "" && strings.HasPrefix(id, strings.ToLower(prefix)) {
			matches = append(matches, id)
		}
	}
	switch len(matches) {
	case 0:
		return View{}, fmt.Errorf("no sweep has an id that starts with %q; `fleettop sweep ls` lists them", prefix)
	case 1:
		view := s.Folder(matches[0]).View()
		_, err := view.Refresh()
		return view, err
	}
	return View{}, fmt.Errorf("%q is ambiguous; give more of the id: %s", prefix, strings.Join(matches, ", "))
}

// ID is the sweep's id.
func (f Folder) ID() string { return filepath.Base(string(f)) }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }
func (f Folder) journal() string         { return f.path("journal.jsonl") }
func (f Folder) worktrees() string       { return f.path("worktrees") }

// pipe is where the runner takes requests. It lies beside the folder, so that whoever watches
// the store sees each runner come and go.
func (f Folder) pipe() string { return string(f) + pipeSuffix }

var errNoRunner = errors.New("it is not running")

// dial opens the runner's pipe. That fails unless a process is reading it, which makes it a
// test of life that needs no pid, holds across containers and cannot outlast a reboot.
func (f Folder) dial() (*os.File, error) {
	pipe, err := os.OpenFile(f.pipe(), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.ENXIO) || errors.Is(err, fs.ErrNotExist) {
		return nil, errNoRunner
	}
	return pipe, err
}

func (f Folder) hasRunner() bool {
	pipe, err := f.dial()
	if err == nil {
		_ = pipe.Close()
	}
	return !errors.Is(err, errNoRunner)
}

// View is a sweep as seen from outside its runner.
type View struct {
	*journal.Reader
	Folder Folder
}

// View returns a view that has read nothing yet.
func (f Folder) View() View { return View{journal.NewReader(f.journal()), f} }

// Refresh catches up with the journal, notices a runner that has died, and reports whether
// anything changed.
func (v View) Refresh() (changed bool, err error) {
	for {
		grew, err := v.Update()
		changed = changed || grew
		if err != nil || v.Exited || v.Runs == 0 || v.Folder.hasRunner() {
			return changed, err
		}
		// It may have written its last words, or been replaced, since the read.
		if grew, err = v.Update(); err != nil {
			return changed, err
		} else if !grew {
			v.Abandon()
		}
		changed = true
	}
}

// ReadAll returns the sweeps that have run, newest first, and the faults of those that cannot be read.
func (s Store) ReadAll() (views []View, err error) {
	ids, _ := s.List()
	for _, id := range ids {
		view := s.Folder(id).View()
		if _, fault := view.Refresh(); fault == nil && view.Runs > 0 {
			views = append(views, view)
		} else if !errors.Is(fault, fs.ErrNotExist) { // it is being made
			err = errors.Join(err, fault)
		}
	}
	slices.SortFunc(views, func(a, b View) int { return b.Started.Compare(a.Started) })
	return views, err
}
