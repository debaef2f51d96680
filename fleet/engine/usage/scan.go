package usage

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/history"
	"fleettop/fleet/meter"
	"fleettop/fleet/model"
	"fleettop/fleet/price"
	"fleettop/sessionfs"
	"fleettop/sessionfs/digest"
)

// scan reads the projects that have changed since the history last had all of them. It holds on to
// the responses alone, which takes a third of the memory of a whole fleet.
type scan struct {
	prices *price.List
	known  map[string]history.Project
	meters map[string][]*fleet.Meter // by session
	titled bool                      // titles are wanted, which only the files have

	mu      sync.Mutex
	news    history.News
	skipped map[string]bool // sessions, if there are meters
	metered []*digest.File  // a meter must be held against all that its process wrote, in whichever project
	damage  history.Project
}

// Read answers a query without an engine, and keeps what is new.
func (b Books) Read(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	installer := b.opts.Installer()
	prices := price.NewList(installer.Reader(installer.Dirs().Config).Read().Config.Prices)
	kept, readErr := b.store.Read(ctx, b.roots, query)
	s := scan{
		prices: prices, known: kept.Projects, meters: b.readMeters(), titled: query.By == fleet.BySession,
		news: history.News{Projects: map[string]history.Project{}, ReadWhole: b.roots}, skipped: map[string]bool{},
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, project := range sessionfs.NewLoader(b.opts.Roots, b.opts.Dirs.Cache).Projects() {
		readers.Go(func() error {
			if ctx.Err() == nil {
				s.look(project)
			}
			return ctx.Err()
		})
	}
	if err := readers.Wait(); err != nil {
		return fleet.Usage{}, err
	}
	s.addMetered()

	s.news.Sessions = b.file(s.news.Sessions)
	kept.Include(s.news.Sessions)
	s.news.Worktrees = b.addWorktrees(kept)
	var keeping errgroup.Group
	keeping.Go(func() error { return b.keep(ctx, s.news) })
	usage, err := kept.Usage(query, prices)
	noteFaults(&usage, readErr, keeping.Wait())
	usage.DamagedFiles = s.damage.DamagedFiles
	usage.DamagedLines = s.damage.DamagedLines
	return usage, err
}

func (b Books) readMeters() map[string][]*fleet.Meter {
	bySession := map[string][]*fleet.Meter{}
	meters, _ := meter.NewReader(meter.NewStore(b.opts.ControlDirs().State)).Changes(meter.Wanted{All: true})
	for _, each := range meters {
		if each.Root == "" || b.opts.Watches(each.Root) {
			bySession[each.SessionID] = append(bySession[each.SessionID], each)
		}
	}
	return bySession
}

func (s *scan) look(project sessionfs.Project) {
	known, isKnown := s.known[project.Dir]
	if isKnown && !s.titled {
		if stamp, _ := s.withMeters(project.Stamp()); !stamp.Unsure && stamp.Sum == known.Stamp {
			s.skip(known, stamp.Sessions)
			return
		}
	}
	files, stamp := project.Read(isKnown) // most projects never change again, so they need no cache
	stamp, isMetered := s.withMeters(stamp)
	read := history.Project{Stamp: stamp.Sum}
	for _, file := range files {
		read.DamagedLines += file.DamagedLines
		if file.DamagedLines > 0 || file.Fault != "" {
			read.DamagedFiles++
		}
	}
	var sessions []*count.Spending
	if !isMetered {
		sessions = model.Of(files, nil, s.prices).Spendings()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.addDamage(read)
	s.news.Sessions = append(s.news.Sessions, sessions...)
	if isMetered {
		s.metered = append(s.metered, files...)
	}
	if !stamp.Unsure {
		s.news.Projects[project.Dir] = read
	}
}

// withMeters makes a stamp stand for its sessions' meters too, and reports whether they have any.
func (s *scan) withMeters(stamp sessionfs.Stamp) (_ sessionfs.Stamp, isMetered bool) {
	for _, session := range stamp.Sessions {
		for _, each := range s.meters[session] {
			isMetered = true
			stamp.Sum += xxhash.Sum64String(fmt.Sprint(each.ID, " ", each.Revision, each.Saved))
			stamp.Unsure = stamp.Unsure || !each.Closed
		}
	}
	return stamp, isMetered
}

func (s *scan) skip(known history.Project, sessions []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addDamage(known)
	for _, session := range sessions {
		if s.meters[session] != nil {
			s.skipped[session] = true
		}
	}
}

func (s *scan) addDamage(project history.Project) {
	s.damage.DamagedFiles += project.DamagedFiles
	s.damage.DamagedLines += project.DamagedLines
}

func (s *scan) addMetered() {
	for _, file := range s.metered {
		delete(s.skipped, file.SessionID)
	}
	var meters []*fleet.Meter
	for _, session := range slices.Sorted(maps.Keys(s.meters)) {
		if !s.skipped[session] {
			meters = append(meters, s.meters[session]...)
		}
	}
	s.news.Sessions = append(s.news.Sessions, model.Of(s.metered, meters, s.prices).Spendings()...)
}
