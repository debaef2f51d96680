package claude

import (
	"bytes"
	"path/filepath"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/rawfile"
)

// job is Claude Code's record of a session in the background.
type job struct {
	SessionID, MovedFromSessionID       string
	InteractiveLineage, ForkSourceAlive bool
	CreatedAt                           time.Time
}

func readJob(root, id string) (found job) {
	readRewritten(filepath.Join(root, "jobs", filepath.Base(id), "state.json"), &found)
	return found
}

// MovedFrom returns the session whose work /background or the ← key has handed to this one, or "".
func MovedFrom(root, sessionID string) string {
	found := readJob(root, fleet.ShortID(sessionID))
	switch {
	case found.SessionID != sessionID:
		return ""
	case found.MovedFromSessionID != "" || !found.InteractiveLineage || found.ForkSourceAlive:
		return found.MovedFromSessionID
	}
	// The job's record forgets that once it works. The earlier transcript says so near its end.
	project := filepath.Dir(FindTranscript(root, sessionID))
	for _, name := range NamesIn(project) {
		id, isTranscript := strings.CutSuffix(name, ".jsonl")
		if isTranscript && id != sessionID && continuesIn(filepath.Join(project, name), sessionID, found.CreatedAt) {
			return id
		}
	}
	return ""
}

func continuesIn(path, sessionID string, since time.Time) bool {
	const tail, clockSlack = 64 << 10, 2 * time.Second
	file, stamp, err := rawfile.OpenAt(rawfile.Anywhere, path)
	if err != nil {
		return false
	}
	defer file.Close()
	if time.Unix(0, stamp.Modified).Before(since.Add(-clockSlack)) {
		return false
	}
	end := make([]byte, min(tail, stamp.Size))
	n, _ := file.ReadAt(end, stamp.Size-int64(len(end)))
	return bytes.Contains(end[:n], []byte(`"continuedInSessionId":"`+sessionID+`"`))
}

// runsNoSession reports whether the process is a spare, or has handed its session to a job. One that did so in
// the middle of a turn goes on saying that it is busy.
func (r *Registration) runsNoSession() bool {
	const handOverTime = 5 * time.Second
	if r.Status == string(fleet.SessionIdle) || r.ParkedJob == "" {
		return r.Status == string(fleet.SessionIdle) && (r.Spare || r.ParkedJob != "")
	}
	return r.StatusAt < readJob(r.Root, r.ParkedJob).CreatedAt.Add(handOverTime).UnixMilli()
}
