package sessionfs

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
)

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

func listProjects(root string) []*project {
	names, _ := rawfile.List(claudefs.ProjectsDir(root)) // CheckRoot reports a failure
	slices.Sort(names)
	projects := make([]*project, len(names))
	for i, name := range names {
		projects[i] = newProject(root, filepath.Join(claudefs.ProjectsDir(root), name))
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
	dir, names, err := rawfile.ListAt(rawfile.Anywhere, s.dir)
	if err != nil {
		return
	}
	defer dir.Close()
	liveSince := time.Now().Add(-claudefs.LiveWindow)
	// Without registrations, a session that has been waiting on its agents shows only in their files.
	lookInside := !rawfile.Exists(claudefs.RegistryDir(s.root))
	for _, name := range names {
		group, isTranscript := strings.CutSuffix(name, ".jsonl")
		if !isTranscript {
			// A session that was sent to the background has its agents before it has a transcript.
			if want.Sessions[name] && !slices.Contains(names, name+".jsonl") {
				s.live = append(s.live, name)
			}
			continue
		}
		stamp, _ := rawfile.StatAt(dir, name)
		modified := time.Unix(0, stamp.Modified)
		if since := want.WrittenSince; !s.wanted && !since.IsZero() && since.Sub(modified) < longestSilence {
			s.wanted = !modified.Before(since) || s.hasAgentWrittenSince(group, since)
		}
		live := want.Sessions[group] || modified.After(liveSince) && claudefs.HasRecordSince(dir, name, liveSince)
		if !live && lookInside && time.Since(modified) < 12*time.Hour {
			live = claudefs.HasAgentRecordSince(dir, group, liveSince)
		}
		if live {
			s.live = append(s.live, group)
		}
	}
}

// longestSilence is how long agents are taken to be able to work on with no line from their main thread.
const longestSilence = 7 * 24 * time.Hour

func (s *surveyed) hasAgentWrittenSince(session string, since time.Time) bool {
	for _, folder := range claudefs.AgentFolders(filepath.Join(s.dir, session)) {
		for _, name := range claudefs.NamesIn(folder) {
			if !strings.HasSuffix(name, ".jsonl") {
				continue
			}
			stamp, _ := rawfile.StatAt(rawfile.Anywhere, filepath.Join(folder, name))
			if stamp.Modified >= since.UnixNano() {
				return true
			}
		}
	}
	return false
}
