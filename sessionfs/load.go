package sessionfs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// Batch is a step in loading, to be given to Store.Adopt.
type Batch struct {
	starting []*project // the projects that later batches will finish
	project  *project
	files    []*digest.File
	last     bool // of its project
	enough   bool // the rest of its project is not needed
	fault    error
}

// Loader reads projects from cold. Unlike a Store's, its methods may run on any goroutine.
type Loader struct {
	roots []string
	cache cache
}

// NewLoader returns the loader of some Claude folders. With an empty cacheDir it uses no cache.
func NewLoader(roots []string, cacheDir string) Loader { return Loader{roots, cache{cacheDir}} }

func (l Loader) allRoots() []string { return slices.Concat(l.roots, claudefs.DesktopRoots(l.roots)) }

func (l Loader) listAll() (projects []*project) {
	for _, root := range l.allRoots() {
		projects = append(projects, listProjects(root)...)
	}
	return projects
}

// Load reads the wanted projects. It may call deliver from several goroutines at once.
func (l Loader) Load(ctx context.Context, want Want, deliver func(Batch)) {
	projects := l.listAll()
	l.load(ctx, survey(projects, want), want, deliver)
	if want.All {
		l.cache.prune(projects)
	}
}

// LoadProjects reads the projects that Store.TakeUnloaded named.
func (l Loader) LoadProjects(ctx context.Context, unloaded []Unloaded, deliver func(Batch)) {
	projects := make([]surveyed, len(unloaded))
	for i, u := range unloaded {
		projects[i].project = newProject(u.root, u.dir)
	}
	l.load(ctx, projects, Want{}, deliver)
}

func (l Loader) load(ctx context.Context, projects []surveyed, want Want, deliver func(Batch)) {
	starting := make([]*project, len(projects))
	for i, p := range projects {
		starting[i] = p.project
	}
	deliver(Batch{starting: starting})

	var whole []*project
	for _, p := range projects {
		if len(p.live) > 0 && ctx.Err() == nil {
			files := l.readLive(p)
			needsKin := slices.ContainsFunc(files, func(f *digest.File) bool {
				return needsOtherSessions(f, want.TreesOnly)
			})
			enough := !p.wanted && !needsKin && !p.hasVisitingAgent(files)
			deliver(Batch{project: p.project, files: files, enough: enough})
			if enough {
				continue
			}
		}
		whole = append(whole, p.project)
	}

	// A few at a time, so that one project's cache is read or written while the next one's files are.
	var readers sync.WaitGroup
	turns := make(chan struct{}, 3)
	for _, p := range whole {
		turns <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		readers.Go(func() {
			defer func() { <-turns }()
			changed, err := l.readWhole(p)
			files := p.all()
			deliver(Batch{project: p, files: files, last: true, fault: err})
			if changed {
				l.cache.save(p, wholeProject, files)
			}
		})
	}
	readers.Wait()
}

// readWhole reads all of a project, and reports whether that differs from its cache.
func (l Loader) readWhole(p *project) (changed bool, err error) {
	l.cache.restore(p, wholeProject)
	paths, err := p.topPaths()
	return len(p.sync(paths, claudefs.Thorough)) > 0 || len(p.files) == 0, err // another build's may hold more
}

// readLive reads a project's live sessions alone. A large one has a cache of its own, which is
// quicker to open than its project's.
func (l Loader) readLive(p surveyed) []*digest.File {
	const worthCaching, worthSeeking = 1 << 20, 32 << 20
	changed := map[string]bool{}
	for _, group := range p.live {
		l.cache.restore(p.project, group)
		stamp, _ := rawfile.StatAt(rawfile.Anywhere, p.dir+"/"+group+".jsonl")
		if stamp.Size >= worthSeeking && p.files[group] == nil {
			whole := newProject(p.root, p.dir)
			l.cache.restore(whole, wholeProject)
			for _, file := range whole.files[group] {
				p.put(file)
				changed[group] = true
			}
		}
	}
	for _, change := range p.sync(sessionPaths(p.live...), claudefs.Thorough) {
		changed[groupOf(p.relative(cmp.Or(change.New, change.Old)))] = true
	}
	for group := range changed {
		files := slices.Collect(maps.Values(p.files[group]))
		size := int64(0)
		for _, file := range files {
			size += file.Stamp.Size
		}
		if size >= worthCaching {
			l.cache.save(p.project, group, files)
		}
	}
	return p.all()
}

// needsOtherSessions reports whether a session can be understood only with others of its project: the one
// before its /clear and, unless treesOnly, the one that it may be a fork of.
func needsOtherSessions(f *digest.File, treesOnly bool) bool {
	t := f.Transcript
	switch {
	case f.Kind == digest.AgentFile && PlaceOf(f).group != f.SessionID: // a loose agent, away from its session
		return true
	case f.Kind != digest.MainFile || t == nil:
		return false
		// older ones leave fewer signs
	case t.Session.Cleared || t.Version != "" && claudefs.ParseVersion(t.Version) < claudefs.Release(2, 1, 219):
		return true
	}
	return !treesOnly && slices.ContainsFunc(t.Responses, func(r digest.Response) bool {
		return r.At < t.Born || r.Flags&(digest.Foreign|digest.Copied) != 0
	})
}

// hasVisitingAgent reports whether an agent has its meta file in another session's folder, as one
// has that went on working through a /resume.
func (p *project) hasVisitingAgent(files []*digest.File) bool {
	return slices.ContainsFunc(files, func(f *digest.File) bool {
		return f.Kind == digest.AgentFile && p.get(strings.TrimSuffix(p.relative(f), ".jsonl")+".meta.json") == nil
	})
}

// ReadSession reads the files of one session, wherever under root they are.
func ReadSession(root, sessionID string) ([]*digest.File, error) {
	if err := claudefs.CheckRoot(root); err != nil {
		return nil, err
	}
	var files []*digest.File
	for _, p := range listProjects(root) {
		if rawfile.Exists(p.dir + "/" + sessionID + ".jsonl") {
			p.sync(sessionPaths(sessionID), claudefs.Thorough)
			files = append(files, p.all()...)
		}
	}
	if i := slices.IndexFunc(files, func(f *digest.File) bool { return f.Stamp == rawfile.Stamp{} }); i >= 0 {
		return files, fmt.Errorf("%s %s", files[i].Path, files[i].Fault)
	}
	return files, nil
}
