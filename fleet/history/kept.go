package history

import (
	"context"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/count"
)

// Kept is what a report needs of the history.
type Kept struct {
	Projects  map[string]Project
	Worktrees Worktrees
	sessions  entries
	folders   map[string]bool // of all sessions, also those of other times
	fresh     map[string]*count.Spending
}

// Read returns what was kept of some Claude folders for the time of a query or, with an error, as much as is left.
func (s Store) Read(ctx context.Context, roots []string, query fleet.UsageQuery) (*Kept, error) {
	const margin = 24 * time.Hour // for a copy that is dated by another line of its response
	kept := &Kept{Projects: map[string]Project{}, Worktrees: Worktrees{}, folders: map[string]bool{}}
	from := query.Since.Add(-margin).UnixMilli()
	to := query.Until.Add(margin).UnixMilli()
	found, err := s.read(ctx, func(key, value []byte) bool {
		if key[0] != sessionKind {
			return true
		} else if !slices.Contains(roots, parseSessionKey(string(key)).root) {
			return false
		}
		d := decoder(value)
		span, folder := d.heading()
		kept.folders[folder] = true
		return span.last >= from && (query.Until.IsZero() || span.first < to)
	})
	for key, value := range found {
		switch key[0] {
		case sessionKind:
			continue
		case projectKind:
			kept.Projects[key[1:]] = fromJSON[Project](value)
		case worktreeKind:
			kept.Worktrees[key[1:]] = string(value)
		}
		delete(found, key)
	}
	kept.sessions = found
	return kept, err
}

// Include adds what the files hold now, whether or not it can be kept.
func (k *Kept) Include(sessions []*count.Spending) {
	k.fresh = News{Sessions: sessions}.sessions()
	for key, session := range k.fresh {
		k.fresh[key] = mergeStored(key, k.sessions[key], session)
		k.sessions[key] = nil
		k.folders[session.Folder] = true
	}
}

// Folders lists where the sessions ran.
func (k *Kept) Folders() []string { return slices.Sorted(maps.Keys(k.folders)) }

// each decodes one session at a time, since years of them would not be small.
func (k *Kept) each(visit func(*count.Spending)) {
	for _, key := range slices.Sorted(maps.Keys(k.sessions)) {
		session := k.fresh[key]
		if session == nil {
			session = decode(parseSessionKey(key), k.sessions[key])
		}
		visit(session)
	}
}
