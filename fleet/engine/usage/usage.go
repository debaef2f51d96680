// Package usage brings the files and the history together: it keeps the one in the other, and reports on both.
package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/history"
	"fleettop/fleet/price"
	"fleettop/internal/paths"
	claudefs "fleettop/sessionfs/claude"
)

// Books is the history of some Claude folders.
type Books struct {
	opts  local.Options
	store history.Store
	roots []string // as the history names them: with their links followed
}

// Open reads nothing yet.
func Open(opts local.Options) Books {
	books := Books{opts: opts, store: history.NewStore(opts.Dirs.State)}
	for _, root := range opts.Roots {
		books.roots = append(books.roots, paths.Real(root))
	}
	return books
}

// file gives sessions the history's name for their Claude folder. One of Claude Desktop's has a
// folder to itself, which goes with it, so it is kept under the folder in whose home it is.
func (b Books) file(sessions []*count.Spending) []*count.Spending {
	filed := make([]*count.Spending, len(sessions))
	for i, session := range sessions {
		at := slices.Index(b.opts.Roots, session.Root)
		if at < 0 {
			at = slices.IndexFunc(b.opts.Roots, func(root string) bool {
				inStore := func(store string) bool { return paths.Within(session.Root, store) }
				return paths.Same(root, session.Root) ||
					slices.ContainsFunc(claudefs.DesktopStores([]string{root}), inStore)
			})
		}
		filed[i] = new(*session)
		filed[i].Root = b.roots[max(at, 0)]
	}
	return filed
}

// Reading is what an engine has read since it last told the history.
type Reading struct {
	Sessions    []*count.Spending
	LiveFolders []string // looked into now, since a worktree is often removed with its session
	Whole       bool     // every project was read
}

// Keep adds to the history, unless fleettop is read-only.
func (b Books) Keep(ctx context.Context, reading Reading) error {
	news := history.News{Sessions: b.file(reading.Sessions), Worktrees: b.findWorktrees(reading.LiveFolders, nil)}
	if reading.Whole {
		news.ReadWhole = b.roots
	}
	return b.keep(ctx, news)
}

func (b Books) keep(ctx context.Context, news history.News) error {
	if b.opts.ReadOnly {
		return nil
	}
	news.ReadWhole = slices.DeleteFunc(slices.Clone(news.ReadWhole), func(root string) bool {
		return claudefs.CheckRoot(root) != nil
	})
	return b.store.Keep(ctx, news)
}

// Status compares the history with what the files hold.
func (b Books) Status(ctx context.Context, sessions []*count.Spending) history.Status {
	return b.store.Status(ctx, b.roots, b.file(sessions))
}

// Report answers a query from the history and the sessions that an engine has read.
func (b Books) Report(
	ctx context.Context, query fleet.UsageQuery, sessions []*count.Spending, prices *price.List,
) (fleet.Usage, error) {
	kept, readErr := b.store.Read(ctx, b.roots, query)
	kept.Include(b.file(sessions))
	var keepErr error
	// Watching stays out of the folders of sessions that have ended, until someone asks about projects.
	byProject := func(group fleet.UsageGroup) bool { return group.By == fleet.ByProject }
	if query.By == fleet.ByProject || query.Project.Typed != "" || slices.ContainsFunc(query.Within, byProject) {
		if found := b.addWorktrees(kept); len(found) > 0 {
			keepErr = b.keep(ctx, history.News{Worktrees: found})
		}
	}
	usage, err := kept.Usage(query, prices)
	noteFaults(&usage, readErr, keepErr)
	return usage, err
}

// addWorktrees returns those that the history did not know of.
func (b Books) addWorktrees(kept *history.Kept) history.Worktrees {
	found := b.findWorktrees(kept.Folders(), kept.Worktrees)
	maps.Copy(kept.Worktrees, found)
	return found
}

func noteFaults(usage *fleet.Usage, readErr, keepErr error) {
	usage.Total.AtLeast = usage.Total.AtLeast || readErr != nil
	if err := cmp.Or(readErr, keepErr); err != nil {
		usage.Faults = []string{err.Error()}
	}
}
