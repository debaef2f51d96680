// Package sessionfs follows an agent CLI's files: it finds, watches, tails and caches them.
package sessionfs

import (
	"slices"
	"strings"

	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// Store is what has been read under some Claude folders, and keeps it up to date. One goroutine owns it.
type Store struct {
	Loader
	registry claudefs.RegistryReader
	projects map[string]*storedProject // by folder
	known    map[string]bool           // the roots of those
	unloaded []Unloaded
	hints    map[string]bool
	watcher  *Watcher
	followed map[Place]bool
	round    []Place // the history that the current round of polling has yet to visit
	credit   int     // how many files that round may still visit in this poll
	polls    int
}

type storedProject struct {
	*project
	state  loadState
	listed rawfile.Stamp // of its folder, when it was last listed
	fault  *digest.File
}

type loadState uint8

const (
	outOfScope loadState = iota // at most its live sessions are read, until something else in it changes
	loading
	loaded
)

// Unloaded is a project that has appeared, or come to life, since loading began.
type Unloaded struct{ root, dir string }

// Place is where in a project the files of a session, or of a loose agent, are.
type Place struct{ dir, group string }

// PlaceOf tells where the file is.
func PlaceOf(f *digest.File) Place {
	below := f.Path[len(claudefs.ProjectsDir(f.Root))+1:]
	name, relative, _ := strings.Cut(below, "/")
	return Place{dir: f.Path[:len(f.Path)-len(below)+len(name)], group: groupOf(relative)}
}

// Folder is what the paths of the place's agents begin with.
func (p Place) Folder() string { return p.dir + "/" + p.group + "/" }

// NewStore returns a store that has read nothing. With an empty cacheDir it uses no cache.
func NewStore(roots []string, cacheDir string) *Store {
	return &Store{
		Loader:   NewLoader(roots, cacheDir),
		projects: map[string]*storedProject{},
		known:    map[string]bool{},
		hints:    map[string]bool{},
		followed: map[Place]bool{},
	}
}

// Registry reads which processes are running now.
func (s *Store) Registry() claudefs.Registry { return s.registry.Read(s.roots) }

// Loading reports whether the project at a place is still being read.
func (s *Store) Loading(place Place) bool {
	p := s.projects[place.dir]
	return p != nil && p.state == loading
}

func (s *Store) projectAt(root, dir string) *storedProject {
	if s.projects[dir] == nil {
		p := &storedProject{project: newProject(root, dir)}
		p.beforeListing = func(session, folder string) {
			if s.followed[Place{dir, session}] {
				s.watcher.Add(folder)
			}
		}
		s.projects[dir] = p
		s.known[root] = true
	}
	return s.projects[dir]
}

// Adopt takes in a batch from the Loader. It returns the new files and, if the batch finishes a
// project, the files of that project that were already known.
func (s *Store) Adopt(batch Batch) (changes []digest.Change, settled []*digest.File) {
	for _, p := range batch.starting {
		s.projectAt(p.root, p.dir).state = loading
	}
	if batch.project == nil {
		return nil, nil
	}
	p := s.projectAt(batch.project.root, batch.project.dir)
	if batch.enough {
		p.state = outOfScope
	} else if batch.last {
		p.state, settled = loaded, p.all()
		changes = p.noteFault(batch.fault)
	}
	changes = slices.Grow(changes, len(batch.files))
	if batch.last && len(p.files) == 0 { // the loader has done with its index
		p.files = batch.project.files
		for _, file := range batch.files {
			changes = append(changes, digest.Change{New: file})
		}
		return changes, nil
	}
	for _, file := range batch.files {
		// What the store already has, it has been keeping up to date.
		if p.get(p.relative(file)) == nil {
			p.put(file)
			changes = append(changes, digest.Change{New: file})
		}
	}
	return changes, settled
}

// noteFault records whether the project's own folder could be listed.
func (p *storedProject) noteFault(err error) []digest.Change {
	change := digest.Change{Old: p.fault}
	if (err == nil) == (p.fault == nil) {
		return nil
	} else if err != nil {
		change.New = p.closedFolder(p.dir, err)
	}
	p.fault = change.New
	return []digest.Change{change}
}

// TakeUnloaded returns the projects that should now be given to Loader.LoadProjects.
func (s *Store) TakeUnloaded() []Unloaded {
	unloaded := s.unloaded
	s.unloaded = nil
	return unloaded
}

// WakeAll has every project read, whatever was wanted at first.
func (s *Store) WakeAll() {
	for _, root := range s.allRoots() {
		for _, p := range listProjects(root) {
			s.wake(s.projectAt(root, p.dir))
		}
	}
}

// LoadingAny reports whether any project is still being read.
func (s *Store) LoadingAny() bool {
	for _, p := range s.projects {
		if p.state == loading {
			return true
		}
	}
	return false
}

func (s *Store) wake(p *storedProject) {
	if p.state == outOfScope {
		p.state = loading
		if watchEveryProject {
			s.watcher.Add(p.dir)
		}
		s.unloaded = append(s.unloaded, Unloaded{p.root, p.dir})
	}
}
