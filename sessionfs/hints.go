package sessionfs

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// Hint notes that something at path may have changed, for the next Flush. It reports whether the
// path is one under projects/.
func (s *Store) Hint(path string) bool {
	roots := s.roots
	if root, inDesktop := claudefs.DesktopRootOf(path); inDesktop && s.known[root] {
		roots = []string{root}
	}
	for _, root := range roots {
		if below, ok := strings.CutPrefix(path, claudefs.ProjectsDir(root)+"/"); ok {
			name, _, _ := strings.Cut(below, "/")
			s.projectAt(root, filepath.Join(claudefs.ProjectsDir(root), name))
			s.hints[path] = true
			return true
		}
	}
	return false
}

// HintSession looks for a session that has begun, which may be in a project that is not watched.
func (s *Store) HintSession(root, id string) {
	for dir, p := range s.projects {
		path := filepath.Join(dir, id+".jsonl")
		if p.root == root && !strings.Contains(id, "/") && rawfile.Exists(path) {
			s.hints[path] = true
		}
	}
}

// HasHints reports whether Flush has anything to read now.
func (s *Store) HasHints() bool {
	for path := range s.hints {
		if !s.mustWait(s.locate(path)) {
			return true
		}
	}
	return false
}

// mustWait is true of a path that the loader may be reading: it is looked at again when that is done.
func (s *Store) mustWait(p *storedProject, relative string) bool {
	return p.state == loading && !s.followed[Place{p.dir, groupOf(relative)}]
}

// Flush reads what the hints point at.
func (s *Store) Flush() []digest.Change {
	paths := map[*storedProject][]string{}
	for path := range s.hints {
		p, relative := s.locate(path)
		if !s.followed[Place{p.dir, groupOf(relative)}] {
			s.wake(p)
		}
		if s.mustWait(p, relative) {
			continue
		}
		delete(s.hints, path)
		if relative == "" {
			paths[p] = append(paths[p], "")
		} else if top, _, nested := strings.Cut(relative, "/"); nested {
			paths[p] = append(paths[p], relative)
		} else if group := groupOf(top); p.get(group+".jsonl") == nil || !rawfile.Exists(path) {
			// A session arrives and leaves, as by a move to a worktree, with its folder.
			paths[p] = append(paths[p], sessionPaths(group)...)
		} else {
			paths[p] = append(paths[p], relative)
		}
	}
	var changes []digest.Change
	for p, some := range paths {
		if slices.Contains(some, "") {
			var err error
			some, err = p.topPaths()
			changes = append(changes, p.noteFault(err)...)
		}
		changes = append(changes, p.sync(outermost(some), claudefs.Tailing)...)
	}
	return changes
}

// locate returns the project that a hinted path lies in, and the path below it.
func (s *Store) locate(path string) (*storedProject, string) {
	dir := path
	for s.projects[dir] == nil {
		dir = filepath.Dir(dir)
	}
	return s.projects[dir], strings.TrimPrefix(path[len(dir):], "/")
}

// outermost drops repeated paths, and those that lie below another.
func outermost(paths []string) []string {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(set)), func(path string) bool {
		for parent := filepath.Dir(path); parent != "."; parent = filepath.Dir(parent) {
			if set[parent] {
				return true
			}
		}
		return false
	})
}
