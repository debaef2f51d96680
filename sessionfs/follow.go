package sessionfs

import (
	"path/filepath"
	"slices"
	"strings"

	"fleettop/internal/platform"
	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
)

// watchEveryProject is false where a watch costs a descriptor for each file in its folder.
const watchEveryProject = !platform.Mac

// Watch has the store use a watcher from now on.
func (s *Store) Watch(watcher *Watcher) { s.watcher = watcher }

// Follow watches the given places, which are those of the live sessions, and no others.
func (s *Store) Follow(places map[Place]bool) {
	for place := range s.followed {
		if !places[place] {
			delete(s.followed, place)
			s.watcher.RemoveTree(filepath.Join(place.dir, place.group))
			s.hintPlace(place)
			if !watchEveryProject && !s.followsProject(place.dir) {
				s.watcher.Remove(place.dir)
			}
		}
	}
	for place := range places {
		if !s.followed[place] {
			s.followed[place] = true
			s.watcher.Add(place.dir)
			s.hintPlace(place) // its folders are watched as they are listed
		}
	}
}

func (s *Store) followsProject(dir string) bool {
	for place := range s.followed {
		if place.dir == dir {
			return true
		}
	}
	return false
}

func (s *Store) hintPlace(place Place) {
	for _, path := range sessionPaths(place.group) {
		s.hints[filepath.Join(place.dir, path)] = true
	}
}

// HintEverything is for when the watcher has lost events.
func (s *Store) HintEverything() {
	for dir, p := range s.projects {
		if p.state != outOfScope || len(p.files) > 0 {
			s.hints[dir] = true
		}
	}
}

// IsRegistryPath reports whether a change at path may be one of a process's registration.
func (s *Store) IsRegistryPath(path string) bool {
	for _, root := range s.roots {
		if strings.HasPrefix(path, claudefs.RegistryDir(root)) {
			return true
		}
	}
	return false
}

// IsRootPath reports whether a change at path may have made or removed a root or its main folders.
func (s *Store) IsRootPath(path string) bool {
	return slices.ContainsFunc(s.roots, func(root string) bool {
		return path == claudefs.ProjectsDir(root) || path == claudefs.RegistryDir(root) || path == root
	})
}

// PollRoots watches the roots that exist, and hints at the projects that have
// gained or lost a file. Of projects that it sees for the first time, it loads none if quietly is set.
func (s *Store) PollRoots(quietly bool) {
	for _, root := range s.roots {
		s.watcher.Add(root)
		s.watcher.Add(claudefs.RegistryDir(root))
		s.watcher.Add(claudefs.ProjectsDir(root))
	}
	for _, root := range slices.Concat(s.roots, s.newDesktopRoots()) {
		names, _ := rawfile.List(claudefs.ProjectsDir(root))
		for _, name := range names {
			if dir := filepath.Join(claudefs.ProjectsDir(root), name); s.projects[dir] == nil {
				s.projectAt(root, dir)
				if !quietly {
					s.hints[dir] = true
				}
			}
		}
	}
	for dir, p := range s.projects {
		stamp, err := rawfile.StatAt(rawfile.Anywhere, dir)
		if err == nil && watchEveryProject {
			s.watcher.Add(dir)
		}
		if p.listed.Settled && stamp.Same(p.listed) {
			continue
		}
		changed := !stamp.Same(p.listed)
		p.listed = stamp
		switch {
		case p.state == loaded:
			s.hintNewNames(p)
		case changed && !quietly:
			s.hints[dir] = true
		}
	}
}

// newDesktopRoots returns the folders of Claude Desktop's sessions of which no project is known. Each has only one.
func (s *Store) newDesktopRoots() []string {
	return slices.DeleteFunc(claudefs.DesktopRoots(s.roots), func(root string) bool { return s.known[root] })
}

// hintNewNames hints at the sessions that a project has gained or lost.
func (s *Store) hintNewNames(p *storedProject) {
	names, err := rawfile.List(p.dir)
	if err != nil || p.fault != nil {
		s.hints[p.dir] = true
		return
	}
	present := make(map[string]bool, len(names))
	for _, name := range names {
		group := groupOf(name)
		present[group] = true
		if p.files[group] == nil && claudefs.Classify(name).Kind != 0 {
			s.hints[filepath.Join(p.dir, name)] = true
		}
	}
	for group := range p.files {
		if !present[group] {
			s.hintPlace(Place{p.dir, group})
		}
	}
}

// These bound what a poll looks at, so that its cost does not grow with the fleet or the history.
const (
	busyFilesPerPoll    = 512
	historyFilesPerPoll = 48
)

// PollPlaces hints at places in case the watcher is silent, as it is on a network mount. A place
// with many files is looked at in fewer of the calls.
func (s *Store) PollPlaces(places []Place) {
	s.polls++
	for _, place := range places {
		if s.polls%(1+len(s.projects[place.dir].files[place.group])/busyFilesPerPoll) == 0 {
			s.hintPlace(place)
		}
	}
}

// PollHistory hints at the next few sessions in turn, since those that have ended are not watched.
func (s *Store) PollHistory() {
	if len(s.round) == 0 {
		for dir, p := range s.projects {
			for group := range p.files {
				if p.state == loaded || s.followed[Place{dir, group}] {
					s.round = append(s.round, Place{dir, group})
				}
			}
		}
	}
	// A large session is paid for by the calls that follow it.
	s.credit = min(s.credit, 0) + historyFilesPerPoll
	for ; s.credit > 0 && len(s.round) > 0; s.round = s.round[1:] {
		s.hintPlace(s.round[0])
		s.credit -= 1 + len(s.projects[s.round[0].dir].files[s.round[0].group])
	}
}
