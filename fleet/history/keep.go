package history

import (
	"bytes"
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"fleettop/fleet/count"
	"fleettop/internal/paths"
	"fleettop/sessionfs/digest"
)

// News is what has been read from the files.
type News struct {
	Sessions  []*count.Spending  // a later account of a session adds to an earlier one
	Projects  map[string]Project // by their folders; Sessions has all of theirs
	Worktrees Worktrees
	ReadWhole []string // the Claude folders of which nothing else is new
}

// sessions returns one account of each session.
func (n News) sessions() map[string]*count.Spending {
	byKey := make(map[string]*count.Spending, len(n.Sessions))
	for _, session := range n.Sessions {
		key := sessionKey{session.Root, session.ID}.String()
		byKey[key] = merge(byKey[key], withKeys(session))
	}
	return byKey
}

// Combine returns one account of each session, so that news that cannot be kept does not pile up.
func Combine(sessions []*count.Spending) []*count.Spending {
	return slices.Collect(maps.Values(News{Sessions: sessions}.sessions()))
}

// Keep adds news to the history. Giving it the same again changes nothing.
func (s Store) Keep(ctx context.Context, news News) error {
	if len(news.Sessions) == 0 && len(news.Worktrees) == 0 && !paths.IsDir(string(s)) {
		return nil
	}
	sessions := news.sessions()
	wanted := func(key, _ []byte) bool { return key[0] != sessionKind || sessions[string(key)] != nil }
	change := func(old entries) entries {
		changed := entries{}
		put := func(key string, value []byte) {
			if !bytes.Equal(old[key], value) {
				changed[key] = append(make([]byte, 0, len(value)+crc32.Size), value...)
			}
		}
		var buffer []byte
		for key, session := range sessions {
			if session = mergeStored(key, old[key], settled(session)); !spanOf(session).isEmpty() {
				buffer = encode(buffer[:0], session)
				put(key, buffer)
			}
		}
		for dir, project := range news.Projects {
			put(keyOf(projectKind, dir), asJSON(project))
		}
		for worktree, folder := range news.Worktrees {
			put(keyOf(worktreeKind, worktree), []byte(folder))
		}
		for _, root := range news.ReadWhole {
			key := keyOf(readingKind, root)
			put(key, asJSON(fromJSON[reading](old[key]).again(time.Now())))
		}
		return changed
	}
	return s.explain("added to", s.update(ctx, edit{wanted: wanted, change: change}))
}

// settled leaves out what may yet shrink.
func settled(session *count.Spending) *count.Spending {
	if !session.Metering {
		return session
	}
	final := *session
	final.Unwritten = nil
	return &final
}

// mergeStored adds to a session what is stored of it, which may be nothing.
func mergeStored(key string, stored []byte, session *count.Spending) *count.Spending {
	if stored == nil {
		return session
	}
	return merge(decode(parseSessionKey(key), stored), session)
}

func (r reading) again(now time.Time) reading {
	switch since := now.Sub(r.At); {
	case since.Abs() < time.Hour: // not worth a write
		return r
	case since > 24*time.Hour && !r.At.IsZero():
		r.Pauses = append(r.Pauses, Pause{r.At, now.UTC()})
	}
	r.At = now.UTC()
	return r
}

// Forget deletes all that was spent before a time, in any Claude folder, and returns how many responses that was.
func (s Store) Forget(ctx context.Context, before time.Time) (responses int, err error) {
	if !paths.IsDir(string(s)) {
		return 0, nil
	}
	change := func(old entries) entries {
		changed := entries{}
		var folders []string
		for key, value := range old {
			switch key[0] {
			case sessionKind:
				session := decode(parseSessionKey(key), value)
				responses += dropBefore(session, before.UnixMilli())
				changed[key] = nil
				if !spanOf(session).isEmpty() {
					changed[key] = encode(nil, session)
					folders = append(folders, session.Folder)
				}
			case projectKind, worktreeKind: // what the transcripts still hold must be read again
				changed[key] = nil
			case readingKind:
				r := fromJSON[reading](value)
				r.Pauses = slices.DeleteFunc(r.Pauses, func(pause Pause) bool { return pause.From.Before(before) })
				changed[key] = asJSON(r)
			}
		}
		for _, folder := range folders {
			for dir := range paths.Upward(folder) {
				delete(changed, keyOf(worktreeKind, dir))
			}
		}
		return changed
	}
	err = s.update(ctx, edit{wanted: nothing, change: change, afresh: true})
	return responses, s.explain("changed", err)
}

func dropBefore(session *count.Spending, at int64) (responses int) {
	for i := range session.Parts {
		part := &session.Parts[i]
		responses += len(part.Responses)
		part.Responses = slices.DeleteFunc(part.Responses, func(r digest.Response) bool { return r.At < at })
		responses -= len(part.Responses)
	}
	session.Parts = slices.DeleteFunc(session.Parts, func(part count.Part) bool { return len(part.Responses) == 0 })
	session.Unwritten = slices.DeleteFunc(session.Unwritten, func(u count.Unwritten) bool { return u.At < at })
	if responses > 0 || len(session.Totals) > 0 && session.Totals[0].At < at { // a total would bring them back
		session.Totals = nil
	}
	return responses
}
