package sessionfs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// Search reads transcripts for a text. It keeps only their list, from one page to the next. Its zero value is ready.
type Search struct {
	mu    sync.Mutex
	files []transcript // the latest written first
}

type transcript struct {
	project, relative string
	modified          int64
}

func (t transcript) path() string { return t.project + "/" + t.relative }

func newestFirst(a, b transcript) int {
	return cmp.Or(cmp.Compare(b.modified, a.modified), cmp.Compare(a.relative, b.relative),
		cmp.Compare(a.project, b.project))
}

// Page searches some more files: few at first, so that the first hits come soon.
func (s *Search) Page(ctx context.Context, roots []string, query fleet.SearchQuery) (page fleet.SearchPage, err error) {
	const fewest, most = 16, 2048
	files, start := s.resume(roots, query.After)
	batch := files[start:min(len(files), start+min(max(fewest, start), most))]
	page = searchIn(ctx, batch, query)
	if rest := files[start+len(batch):]; len(rest) > 0 {
		page.Next = fmt.Sprint(rest[0].modified, "\x00", rest[0].relative, "\x00", rest[0].project)
		page.Newest = time.Unix(0, rest[0].modified)
	}
	return page, ctx.Err()
}

// HeadStart is a first page from the threads that were last at work, which takes no listing of all files.
// The pages after it search those again.
func HeadStart(ctx context.Context, sessions []*fleet.Session, query fleet.SearchQuery) (fleet.SearchPage, error) {
	const mostSessions, mostFiles = 8, 128
	sessions = slices.SortedFunc(slices.Values(sessions), func(a, b *fleet.Session) int {
		return b.TreeLastActive.Compare(a.TreeLastActive)
	})
	var files []transcript
	for _, session := range sessions[:min(len(sessions), mostSessions)] {
		projects := claudefs.ProjectsDir(session.Root) + "/"
		for thread := range session.Threads() {
			for _, path := range thread.Files {
				if name, relative, found := strings.Cut(strings.TrimPrefix(path, projects), "/"); found && name != "" {
					files = append(files, transcript{projects + name, relative, thread.LastActive.UnixMilli()})
				}
			}
		}
	}
	slices.SortFunc(files, newestFirst)
	page := searchIn(ctx, files[:min(len(files), mostFiles)], query)
	return fleet.SearchPage{Hits: page.Hits, Next: "start", Newest: time.Now().AddDate(1, 0, 0)}, ctx.Err()
}

func searchIn(ctx context.Context, batch []transcript, query fleet.SearchQuery) (page fleet.SearchPage) {
	searchers := sync.Pool{New: func() any { return claudefs.NewSearcher(query) }}
	var mu sync.Mutex
	inParallel(len(batch), func(i int) {
		searcher := searchers.Get().(*claudefs.Searcher)
		defer searchers.Put(searcher)
		file := claudefs.Classify(batch[i].relative)
		file.Path = batch[i].path()
		hits, err := searcher.In(ctx, file)
		mu.Lock()
		defer mu.Unlock()
		page.Hits = append(page.Hits, hits...)
		if err != nil && !rawfile.IsGone(err) {
			page.Unread = append(page.Unread, fmt.Sprintf("%s: %v", file.Path, err))
		}
	})
	return page
}

// resume returns the list, which a first page makes afresh, and where in it to go on.
func (s *Search) resume(roots []string, after string) (files []transcript, start int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	parts := strings.Split(after, "\x00")
	if len(parts) != 3 || s.files == nil {
		s.files = listTranscripts(roots)
	}
	if len(parts) == 3 {
		modified, _ := strconv.ParseInt(parts[0], 10, 64) // Page wrote it
		start, _ = slices.BinarySearchFunc(s.files, transcript{parts[2], parts[1], modified}, newestFirst)
	}
	return s.files, start
}

func listTranscripts(roots []string) []transcript {
	var projects []*project
	for _, root := range roots {
		projects = append(projects, listProjects(root)...)
	}
	found := make([][]transcript, len(projects))
	inParallel(len(projects), func(i int) { found[i] = projects[i].transcripts() })
	files := slices.Concat(found...)
	slices.SortFunc(files, newestFirst)
	return files
}

func (p *project) transcripts() (files []transcript) {
	p.eachFile(func(dir rawfile.Descriptor, name, relative string, kind digest.Kind) { // doctor names a closed folder
		if kind != digest.MainFile && kind != digest.AgentFile {
			return
		}
		if stamp, err := rawfile.StatAt(dir, name); err == nil {
			files = append(files, transcript{p.dir, relative, stamp.Modified})
		}
	})
	return files
}
