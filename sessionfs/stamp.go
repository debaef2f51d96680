package sessionfs

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

// Project is a folder under projects/, for a reader that takes them one by one and keeps none.
type Project struct {
	Dir    string
	root   string
	loader Loader
}

// Stamp stands for the state of all of a project's files, as this build reads them.
type Stamp struct {
	Sum      uint64
	Unsure   bool     // a file could change without changing Sum
	Sessions []string // those that have a file in it
}

// Projects lists those of all Claude folders, and drops the caches of those that are gone.
func (l Loader) Projects() (projects []Project) {
	listed := l.listAll()
	l.cache.prune(listed)
	for _, p := range listed {
		projects = append(projects, Project{p.dir, p.root, l})
	}
	return projects
}

// Stamp opens no file.
func (p Project) Stamp() Stamp {
	stamper := newStamper()
	listed := newProject(p.root, p.Dir).eachFile(func(dir rawfile.Descriptor, name, relative string, _ digest.Kind) {
		stamp, err := rawfile.StatAt(dir, name)
		stamper.add(relative, stamp)
		stamper.Unsure = stamper.Unsure || err != nil
	})
	stamper.Unsure = stamper.Unsure || !listed
	return stamper.finish()
}

// Read returns the project's files, and the stamp of what was read. Unless it is to be cached, it
// makes no new cache.
func (p Project) Read(toBeCached bool) ([]*digest.File, Stamp) {
	read := newProject(p.root, p.Dir)
	changed, err := p.loader.readWhole(read)
	files := read.all()
	if changed && (toBeCached || rawfile.Exists(p.loader.cache.path(read, wholeProject))) {
		p.loader.cache.save(read, wholeProject, files)
	}
	stamper := newStamper()
	for _, file := range files {
		stamper.add(read.relative(file), file.Stamp)
	}
	if err != nil {
		files = append(files, read.closedFolder(p.Dir, err))
		stamper.Unsure = true
	}
	return files, stamper.finish()
}

type stamper struct {
	Stamp
	sessions map[string]bool
	buffer   []byte
}

func newStamper() *stamper {
	return &stamper{Stamp: Stamp{Sum: xxhash.Sum64String(buildID())}, sessions: map[string]bool{}}
}

// add takes files in any order.
func (s *stamper) add(relative string, stamp rawfile.Stamp) {
	s.buffer = append(s.buffer[:0], relative...)
	for _, part := range [...]int64{int64(stamp.Inode), stamp.Size, stamp.Modified, stamp.Changed} {
		s.buffer = binary.LittleEndian.AppendUint64(s.buffer, uint64(part))
	}
	s.Sum += xxhash.Sum64(s.buffer)
	s.Unsure = s.Unsure || !stamp.Settled
	s.sessions[groupOf(relative)] = true
}

func (s *stamper) finish() Stamp {
	s.Sessions = slices.Collect(maps.Keys(s.sessions))
	return s.Stamp
}
