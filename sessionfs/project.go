package sessionfs

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// Change is a file as it was and as it is. Old is nil for a new file, and New for one that is gone.
type Change struct{ Old, New *File }

// project is what has been read of one folder under projects/.
type project struct {
	root, dir string
	// files are keyed by their path below dir, within the session or loose agent that it starts with.
	files map[string]map[string]*File
	// beforeListing, if set, is called with each folder of a session before it is listed.
	beforeListing func(session, dir string)
}

func newProject(root, dir string) *project {
	return &project{root: root, dir: dir, files: map[string]map[string]*File{}}
}

// groupOf returns the session, or the loose agent, to which a path below a project belongs.
func groupOf(relative string) string {
	first, _, _ := strings.Cut(relative, "/")
	return strings.TrimSuffix(first, ".jsonl")
}

func (p *project) relative(file *File) string { return file.Path[len(p.dir)+1:] }

// blank returns what its path tells of a file. Its ids are parts of that one string.
func (p *project) blank(relative string) File {
	path := p.dir + "/" + relative
	file := classify(path[len(p.dir)+1:])
	file.Path, file.root = path, p.root
	return file
}

func (p *project) closedFolder(path string, err error) *File {
	return &File{Kind: ClosedFolder, Path: path, root: p.root, Fault: "cannot be listed: " + err.Error()}
}

func (p *project) get(relative string) *File { return p.files[groupOf(relative)][relative] }

func (p *project) put(file *File) {
	relative := p.relative(file)
	group := groupOf(relative)
	if p.files[group] == nil {
		p.files[group] = map[string]*File{}
	}
	p.files[group][relative] = file
}

func (p *project) remove(file *File) {
	relative := p.relative(file)
	group := groupOf(relative)
	delete(p.files[group], relative)
	if len(p.files[group]) == 0 {
		delete(p.files, group)
	}
}

func (p *project) all() []*File {
	var files []*File
	for _, group := range p.files {
		for _, file := range group {
			files = append(files, file)
		}
	}
	return files
}

// sessionPaths returns the paths that hold all of the groups' files.
func sessionPaths(groups ...string) []string {
	paths := make([]string, 0, 2*len(groups))
	for _, group := range groups {
		paths = append(paths, group+".jsonl", group)
	}
	return paths
}

// topPaths returns every name in the project, and every name that it had. An error leaves only the latter.
func (p *project) topPaths() ([]string, error) {
	names, err := list(p.dir)
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		listed[name] = true
	}
	for _, group := range p.files {
		for relative := range group {
			if top, _, _ := strings.Cut(relative, "/"); !listed[top] {
				listed[top], names = true, append(names, top)
			}
		}
	}
	if isGone(err) {
		err = nil
	}
	return names, err
}

// sync brings up to date the files at or below each path, none of which may lie below another.
func (p *project) sync(paths []string, check care) []Change {
	found := make([][]*File, len(paths))
	if dir, err := openFolder(anywhere, p.dir); err == nil {
		defer dir.close()
		found = p.read(dir, paths, check)
	}
	var changes []Change
	for i, path := range paths {
		for _, file := range found[i] {
			known := p.get(p.relative(file))
			if file != known {
				changes = append(changes, Change{Old: known, New: file})
				p.put(file)
			}
		}
		changes = append(changes, p.dropMissing(path, found[i])...)
	}
	return changes
}

// dropMissing forgets the files at or below path that were not found there.
func (p *project) dropMissing(path string, found []*File) []Change {
	if classify(path).Kind != 0 {
		if known := p.get(path); known != nil && len(found) == 0 {
			p.remove(known)
			return []Change{{Old: known}}
		}
		return nil
	}
	var below []*File
	for relative, file := range p.files[groupOf(path)] {
		if rest, ok := strings.CutPrefix(relative, path); ok && (rest == "" || rest[0] == '/') {
			below = append(below, file)
		}
	}
	if len(below) == len(found) {
		return nil
	}
	present := make(map[*File]bool, len(found))
	for _, file := range found {
		present[file] = true
	}
	var changes []Change
	for _, file := range below {
		if !present[file] {
			p.remove(file)
			changes = append(changes, Change{Old: file})
		}
	}
	return changes
}

// read returns the files now at or below each path.
func (p *project) read(dir descriptor, paths []string, check care) [][]*File {
	found := make([][]*File, len(paths))
	inParallel(len(paths), func(i int) { found[i] = p.readPath(dir, paths[i], paths[i], check, nil) })
	return found
}

// readPath adds to files what is at or below a path. name is that path as seen from dir.
func (p *project) readPath(dir descriptor, name, relative string, check care, files []*File) []*File {
	if !holdsSessionFiles(relative) {
		known := p.get(relative)
		if known != nil && known.Kind != ClosedFolder && known.unchangedAt(dir, name) {
			return append(files, known)
		}
		if blank := p.blank(relative); blank.Kind != 0 {
			if file := readFile(dir, name, blank, known, check); file != nil {
				return append(files, file)
			}
		}
		return files
	}
	if p.beforeListing != nil {
		p.beforeListing(groupOf(relative), p.dir+"/"+relative)
	}
	folder, names, err := listAt(dir, name)
	if isGone(err) {
		return files
	} else if err != nil {
		if known := p.get(relative); known != nil {
			return append(files, known)
		}
		return append(files, p.closedFolder(p.dir+"/"+relative, err))
	}
	defer folder.close()
	const worthSharing = 256
	if len(names) < worthSharing {
		for _, child := range names {
			files = p.readPath(folder, child, relative+"/"+child, check, files)
		}
		return files
	}
	found := make([][]*File, len(names))
	inParallel(len(names), func(i int) { found[i] = p.readPath(folder, names[i], relative+"/"+names[i], check, nil) })
	for _, some := range found {
		files = append(files, some...)
	}
	return files
}

// inParallel calls work for each index below count, on as many goroutines as there are cores.
func inParallel(count int, work func(index int)) {
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1) - 1; i < int64(count); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	var helpers sync.WaitGroup
	const maxHelpers = 7 // the kernel's locks leave little to gain from more
	for range min(count/4, runtime.GOMAXPROCS(0)-1, maxHelpers) {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
}
