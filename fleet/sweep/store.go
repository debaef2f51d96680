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
	"time"

	"fleettop/fleet"
)

const (
	idPrefix   = "sw"
	pipeSuffix = ".pipe"
	// WorktreesName is the folder, in a sweep's own, that holds its worktrees.
	WorktreesName = "worktrees"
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

// Read returns the one sweep whose id starts with prefix or, failing that, the one that it names.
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
		return s.readByName(prefix)
	case 1:
		view := s.Folder(matches[0]).View()
		_, err := view.Refresh()
		return view, err
	}
	return View{}, fleet.Ambiguous.With(fmt.Sprintf("%q is ambiguous; give more of the id: %s",
		prefix, strings.Join(matches, ", ")))
}

func (s Store) readByName(name string) (View, error) {
	views, _ := s.ReadAll() // `sweep ls` names those that cannot be read
	if name == fleet.LastSweep && len(views) > 0 {
		return views[0], nil
	} else if name == fleet.LastSweep {
		return View{}, fleet.NotFound.With("there is no sweep yet")
	}
	views = slices.DeleteFunc(views, func(view View) bool { return !strings.EqualFold(view.Plan.Name, name) })
	switch len(views) {
	case 0:
		return View{}, fleet.NotFound.With(
			fmt.Sprintf("no sweep has an id that starts with %q, or that name; `fleettop sweep ls` lists them", name))
	case 1:
		return views[0], nil
	}
	return View{}, fleet.Ambiguous.With(fmt.Sprintf("%d sweeps are named %q; give an id from `fleettop sweep ls`",
		len(views), name))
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

// ID is the sweep's id.
func (f Folder) ID() string { return filepath.Base(string(f)) }

// Store is the store that holds the folder.
func (f Folder) Store() Store { return Store(filepath.Dir(string(f))) }

// Written returns when the journal last grew, or zero if there is none.
func (f Folder) Written() time.Time {
	if info, err := os.Stat(f.JournalPath()); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// File is the path of a file in the folder.
func (f Folder) File(name string) string { return filepath.Join(string(f), name) }

// JournalPath is the path of the journal.
func (f Folder) JournalPath() string { return f.File("journal.jsonl") }

// WorktreesPath is where the worktrees are.
func (f Folder) WorktreesPath() string { return f.File(WorktreesName) }
