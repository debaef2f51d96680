package sessionfs

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// LiveWindow is how long after its newest record a session counts as live when its process
// cannot be checked.
const LiveWindow = 10 * time.Minute

// Want says which projects to load. Those with a session that may be live are always wanted.
type Want struct {
	All          bool
	WrittenSince time.Time       // also those written to since then, unless it is zero
	Sessions     map[string]bool // the sessions that have a process
	TreesOnly    bool            // costs do not matter, so a fork does not need its original
	LiveFirst    bool            // deliver live sessions ahead of the rest of their projects
}

// surveyed is a project that is to be loaded.
type surveyed struct {
	*project
	live   []string // the groups that may be live
	wanted bool
}

func projectsDir(root string) string { return filepath.Join(root, "projects") }

func registryDir(root string) string { return filepath.Join(root, "sessions") }

// CheckRoot says why a Claude folder cannot be read. One without projects/ is just empty.
func CheckRoot(root string) error {
	folder, err := openFolder(anywhere, root)
	if err != nil {
		return &fs.PathError{Op: "open", Path: root, Err: err}
	}
	folder.close()
	if folder, err = openFolder(anywhere, projectsDir(root)); err == nil {
		folder.close()
	} else if !isGone(err) {
		return &fs.PathError{Op: "open", Path: projectsDir(root), Err: err}
	}
	return nil
}

func listProjects(root string) []*project {
	names, _ := list(projectsDir(root)) // CheckRoot reports a failure
	slices.Sort(names)
	projects := make([]*project, len(names))
	for i, name := range names {
		projects[i] = newProject(root, filepath.Join(projectsDir(root), name))
	}
	return projects
}

// survey picks the wanted projects without reading their transcripts, the live ones first.
func survey(projects []*project, want Want) []surveyed {
	found := make([]surveyed, len(projects))
	inParallel(len(projects), func(i int) {
		found[i] = surveyed{project: projects[i], wanted: want.All}
		if !want.All || want.LiveFirst {
			found[i].look(want)
		}
	})
	found = slices.DeleteFunc(found, func(s surveyed) bool { return !s.wanted && len(s.live) == 0 })
	slices.SortStableFunc(found, func(a, b surveyed) int { return min(len(b.live), 1) - min(len(a.live), 1) })
	return found
}

func (s *surveyed) look(want Want) {
	dir, names, err := listAt(anywhere, s.dir)
	if err != nil {
		return
	}
	defer dir.close()
	liveSince := time.Now().Add(-LiveWindow)
	// Without registrations, a session that has been waiting on its agents shows only in their files.
	lookInside := !exists(registryDir(s.root))
	for _, name := range names {
		group, isTranscript := strings.CutSuffix(name, ".jsonl")
		if !isTranscript {
			continue
		}
		stamp, _ := statAt(dir, name)
		modified := time.Unix(0, stamp.Modified)
		if since := want.WrittenSince; !s.wanted && !since.IsZero() && since.Sub(modified) < longestSilence {
			s.wanted = !modified.Before(since) || s.hasAgentWrittenSince(group, since)
		}
		live := want.Sessions[group] || modified.After(liveSince) && hasRecordSince(dir, name, liveSince)
		if !live && lookInside && time.Since(modified) < 12*time.Hour {
			live = hasAgentRecordSince(dir, group, liveSince)
		}
		if live {
			s.live = append(s.live, group)
		}
	}
}

// longestSilence is how long agents are taken to be able to work on with no line from their main thread.
const longestSilence = 7 * 24 * time.Hour

func (s *surveyed) hasAgentWrittenSince(session string, since time.Time) bool {
	for _, folder := range agentFolders(filepath.Join(s.dir, session)) {
		for _, name := range namesIn(folder) {
			if !strings.HasSuffix(name, ".jsonl") {
				continue
			}
			if stamp, _ := statAt(anywhere, filepath.Join(folder, name)); stamp.Modified >= since.UnixNano() {
				return true
			}
		}
	}
	return false
}

func hasAgentRecordSince(dir descriptor, session string, since time.Time) bool {
	folder, names, err := listAt(dir, session+"/subagents")
	if err != nil {
		return false
	}
	defer folder.close()
	return slices.ContainsFunc(names, func(name string) bool {
		if !strings.HasSuffix(name, ".jsonl") {
			return false
		}
		stamp, _ := statAt(folder, name)
		return stamp.Modified > since.UnixNano() && hasRecordSince(folder, name, since)
	})
}

// hasRecordSince looks at the end of a transcript, whose time of change may be only that of a copy.
func hasRecordSince(dir descriptor, name string, since time.Time) bool {
	fd, stamp, err := openAt(dir, name)
	if err != nil {
		return false
	}
	defer fd.close()
	var newest int64
	_ = eachRecordBackward(fd, stamp.Size, nil, func(r *record, _, _ int64) error {
		newest = r.timestamp.milli()
		if newest != 0 {
			return errStop
		}
		return nil
	})
	return newest > since.UnixMilli()
}
