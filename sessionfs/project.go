package sessionfs

import (
	"strings"

	"fleettop/internal/descriptors"
	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// project is what has been read of one folder under projects/.
type project struct {
	root, dir string
	// files are keyed by their path below dir, within the session or loose agent that it starts with.
	files map[string]map[string]*digest.File
	// beforeListing, if set, is called with each folder of a session before it is listed.
	beforeListing func(session, dir string)
}

func newProject(root, dir string) *project {
	return &project{root: root, dir: dir, files: map[string]map[string]*digest.File{}}
}

// groupOf returns the session, or the loose agent, to which a path below a project belongs.
func groupOf(relative string) string {
	first, _, _ := strings.Cut(relative, "/")
	return strings.TrimSuffix(first, ".jsonl")
}

func (p *project) relative(file *digest.File) string { return file.Path[len(p.dir)+1:] }

// blank returns what its path tells of a file. Its ids are parts of that one string.
func (p *project) blank(relative string) digest.File {
	path := p.dir + "/" + relative
	file := claudefs.Classify(path[len(p.dir)+1:])
	file.Path = path
	file.Root = p.root
	return file
}

func (p *project) closedFolder(path string, err error) *digest.File {
	return &digest.File{Kind: digest.ClosedFolder, Path: path, Root: p.root, Fault: "cannot be listed: " + err.Error()}
}

func (p *project) get(relative string) *digest.File { return p.files[groupOf(relative)][relative] }

func (p *project) put(file *digest.File) {
	relative := p.relative(file)
	group := groupOf(relative)
	if p.files[group] == nil {
		p.files[group] = map[string]*digest.File{}
	}
	p.files[group][relative] = file
}

func (p *project) remove(file *digest.File) {
	relative := p.relative(file)
	group := groupOf(relative)
	delete(p.files[group], relative)
	if len(p.files[group]) == 0 {
		delete(p.files, group)
	}
}

func (p *project) all() []*digest.File {
	var files []*digest.File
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
	names, err := rawfile.List(p.dir)
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		listed[name] = true
	}
	for _, group := range p.files {
		for relative := range group {
			if top, _, _ := strings.Cut(relative, "/"); !listed[top] {
				listed[top] = true
				names = append(names, top)
			}
		}
	}
	if rawfile.IsGone(err) {
		err = nil
	}
	return names, err
}

// sync brings up to date the files at or below each path, none of which may lie below another.
func (p *project) sync(paths []string, check claudefs.Check) []digest.Change {
	found := make([][]*digest.File, len(paths))
	if dir, err := rawfile.OpenFolder(rawfile.Anywhere, p.dir); err == nil {
		defer dir.Close()
		found = p.read(dir, paths, check)
	} else if descriptors.Exhausted(err) { // nothing is known to be gone
		return nil
	}
	var changes []digest.Change
	for i, path := range paths {
		for _, file := range found[i] {
			known := p.get(p.relative(file))
			if file != known {
				changes = append(changes, digest.Change{Old: known, New: file})
				p.put(file)
			}
		}
		changes = append(changes, p.dropMissing(path, found[i])...)
	}
	return changes
}

// dropMissing forgets the files at or below path that were not found there.
func (p *project) dropMissing(path string, found []*digest.File) []digest.Change {
	if claudefs.Classify(path).Kind != 0 {
		if known := p.get(path); known != nil && len(found) == 0 {
			p.remove(known)
			return []digest.Change{{Old: known}}
		}
		return nil
	}
	below := p.below(path)
	if len(below) == len(found) {
		return nil
	}
	present := make(map[*digest.File]bool, len(found))
	for _, file := range found {
		present[file] = true
	}
	var changes []digest.Change
	for _, file := range below {
		if !present[file] {
			p.remove(file)
			changes = append(changes, digest.Change{Old: file})
		}
	}
	return changes
}

// below returns what has been read at or below a path.
func (p *project) below(path string) (files []*digest.File) {
	for relative, file := range p.files[groupOf(path)] {
		if rest, ok := strings.CutPrefix(relative, path); ok && (rest == "" || rest[0] == '/') {
			files = append(files, file)
		}
	}
	return files
}

// read returns the files now at or below each path.
func (p *project) read(dir rawfile.Descriptor, paths []string, check claudefs.Check) [][]*digest.File {
	found := make([][]*digest.File, len(paths))
	inParallel(len(paths), func(i int) { found[i] = p.readPath(dir, paths[i], paths[i], check, nil) })
	return found
}

// readPath adds to files what is at or below a path. name is that path as seen from dir.
func (p *project) readPath(
	dir rawfile.Descriptor, name, relative string, check claudefs.Check, files []*digest.File,
) []*digest.File {
	if !claudefs.HoldsSessionFiles(relative) {
		known := p.get(relative)
		if known != nil && known.Kind != digest.ClosedFolder && known.UnchangedAt(dir, name) {
			return append(files, known)
		}
		if blank := p.blank(relative); blank.Kind != 0 {
			if file := claudefs.ReadFile(dir, name, blank, known, check); file != nil {
				return append(files, file)
			}
		}
		return files
	}
	if p.beforeListing != nil {
		p.beforeListing(groupOf(relative), p.dir+"/"+relative)
	}
	folder, names, err := rawfile.ListAt(dir, name)
	if rawfile.IsGone(err) {
		return files
	} else if descriptors.Exhausted(err) {
		return append(files, p.below(relative)...)
	} else if err != nil {
		if known := p.get(relative); known != nil {
			return append(files, known)
		}
		return append(files, p.closedFolder(p.dir+"/"+relative, err))
	}
	defer folder.Close()
	const worthSharing = 256
	if len(names) < worthSharing {
		for _, child := range names {
			files = p.readPath(folder, child, relative+"/"+child, check, files)
		}
		return files
	}
	found := make([][]*digest.File, len(names))
	inParallel(len(names), func(i int) { found[i] = p.readPath(folder, names[i], relative+"/"+names[i], check, nil) })
	for _, some := range found {
		files = append(files, some...)
	}
	return files
}
