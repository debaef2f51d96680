package sessionfs

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// Batch is a step in loading, to be given to Store.Adopt.
type Batch struct {
	starting []*project // the projects that later batches will finish
	project  *project
	files    []*File
	last     bool // of its project
	fault    error
}

// Loader reads projects from cold. Unlike a Store's, its methods may run on any goroutine.
type Loader struct {
	roots []string
	cache cache
}

// Load reads the wanted projects. It may call deliver from several goroutines at once.
func (l Loader) Load(ctx context.Context, want Want, deliver func(Batch)) {
	var projects []*project
	for _, root := range l.roots {
		projects = append(projects, listProjects(root)...)
	}
	l.load(ctx, survey(projects, want), want.LiveFirst, deliver)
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
	l.load(ctx, projects, false, deliver)
}

func (l Loader) load(ctx context.Context, projects []surveyed, liveFirst bool, deliver func(Batch)) {
	starting := make([]*project, len(projects))
	for i, p := range projects {
		starting[i] = p.project
	}
	deliver(Batch{starting: starting})

	stale := make([]bool, len(projects))
	ahead := func(i int) bool { return liveFirst && len(projects[i].live) > 0 }
	for i, p := range projects {
		if ahead(i) && ctx.Err() == nil {
			l.cache.restore(p.project)
			stale[i] = len(p.sync(sessionPaths(p.live...), thorough)) > 0
			var files []*File
			for _, group := range p.live {
				for _, file := range p.files[group] {
					files = append(files, file)
				}
			}
			deliver(Batch{project: p.project, files: files})
		}
	}

	// Two at a time, so that one project's cache is read or written while the next one's files are.
	var readers sync.WaitGroup
	turns := make(chan struct{}, 2)
	for i, p := range projects {
		if turns <- struct{}{}; ctx.Err() != nil {
			break
		}
		readers.Go(func() {
			defer func() { <-turns }()
			if !ahead(i) {
				l.cache.restore(p.project)
			}
			paths, err := p.topPaths()
			changed := len(p.sync(paths, thorough)) > 0 || stale[i]
			files := p.all()
			deliver(Batch{project: p.project, files: files, last: true, fault: err})
			if changed {
				l.cache.save(p.project, files)
			}
		})
	}
	readers.Wait()
}

// ReadSession reads the files of one session, wherever under root they are.
func ReadSession(root, sessionID string) ([]*File, error) {
	if err := CheckRoot(root); err != nil {
		return nil, err
	}
	var files []*File
	for _, p := range listProjects(root) {
		if _, err := statAt(anywhere, p.dir+"/"+sessionID+".jsonl"); err == nil {
			p.sync(sessionPaths(sessionID), thorough)
			files = append(files, p.all()...)
		}
	}
	if i := slices.IndexFunc(files, func(f *File) bool { return f.Stamp == Stamp{} }); i >= 0 {
		return files, fmt.Errorf("%s %s", files[i].Path, files[i].Fault)
	}
	return files, nil
}
