package control

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/sessionfs"
)

const (
	// The relay polls, since one watcher for each session would soon use up the user's allowance of them.
	relayPoll   = 100 * time.Millisecond
	reportEvery = time.Second
	// lateBirths is how long after a kill the relay looks for agents that were being spawned as it came.
	lateBirths = 2 * time.Second
)

// ServeRelay answers the plugin in the Claude Code process with this pid, under a Claude folder.
func (s Store) ServeRelay(ctx context.Context, pid int, root, verb, argument string, out io.Writer) error {
	switch verb {
	case "listen":
		return s.listen(ctx, pid, json.NewEncoder(out))
	case "report":
		return s.saveReport(argument)
	case "spawn":
		var spawn spawnRequest
		if err := json.Unmarshal([]byte(argument), &spawn); err != nil || !s.has(armedFlag) {
			return err
		}
		caller := Caller{spawn.Session, sessionfs.FindTranscript(root, spawn.Session), pid}
		_, err := io.WriteString(out, s.judgeSpawn(caller, spawn))
		return err
	}
	return fmt.Errorf("unknown request %q", verb)
}

type spawnRequest struct {
	Session string `json:"session"`
	Parent  string `json:"parent"`
	Run     string `json:"run"`
	Resume  string `json:"resume"` // set when an agent that exists is being woken
}

// judgeSpawn says why an agent may not start, or "" if it may.
func (s Store) judgeSpawn(caller Caller, spawn spawnRequest) string {
	marks := s.list(caller)
	lineage := marks.lineage(cmp.Or(spawn.Resume, spawn.Parent))
	if spawn.Run != "" {
		lineage = append(lineage, spawn.Run)
	}
	if reason, stopped := marks.stopped(lineage); stopped {
		return stop(reason).Stop
	}
	if spawn.Resume != "" { // a freeze must not keep a parent from hearing of its child's end
		return ""
	}
	return s.refuseSpawn(marks, lineage, spawn.Run != "") // the hook has counted all but a workflow's spawns
}

type relayMessage struct {
	Stop  []string `json:"stop,omitempty"`
	Relay int      `json:"relay,omitempty"` // asks for a report, and gives the pid to sign it with
}

// listen tells the plugin which tasks to stop, until Claude Code or the installation goes.
func (s Store) listen(ctx context.Context, pid int, out *json.Encoder) error {
	defer os.Remove(s.reportPath(os.Getpid()))
	parent := os.Getppid()
	stopper := stopper{store: s, pid: pid}
	var reported, changed time.Time
	poll := time.NewTicker(relayPoll)
	defer poll.Stop()
	for os.Getppid() == parent {
		var message relayMessage
		if time.Since(reported) >= reportEvery {
			if !s.has(binaryFile) {
				break
			}
			reported, message.Relay = time.Now(), os.Getpid()
		}
		if info, err := os.Stat(s.path(marksDir)); err == nil && (!info.ModTime().Equal(changed) || time.Since(changed).Abs() < lateBirths) {
			changed, message.Stop = info.ModTime(), stopper.due()
		}
		if message.Relay != 0 || len(message.Stop) > 0 {
			if err := out.Encode(message); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-poll.C:
		}
	}
	return nil
}

// stopper finds the tasks of one process that marks have killed.
type stopper struct {
	store Store
	pid   int
	marks folder[Mark]
	sent  map[string]time.Time // by task
}

// due returns the tasks that were killed since they were last returned, parents first.
func (s *stopper) due() []string {
	if s.sent == nil {
		s.sent = map[string]time.Time{}
	}
	var due []string
	add := func(id string, killed time.Time) {
		if sent, ok := s.sent[id]; !ok || sent.Before(killed) {
			s.sent[id], due = time.Now(), append(due, id)
		}
	}
	marks, _ := s.marks.read(s.store.path(marksDir))
	searched := map[Caller]bool{}
	for _, mark := range marks {
		if _, all := mark.KillsAll(); mark.Host.Process.PID != s.pid || mark.Kind != fleet.MarkKill && !all || !mark.Host.alive() {
			continue
		}
		for _, id := range mark.Stop {
			add(id, mark.Renewed)
		}
		if time.Since(mark.Renewed) < lateBirths {
			searched[Caller{mark.Host.Session, mark.Host.Transcript, s.pid}] = true
		}
	}
	for caller := range searched {
		for _, id := range s.unlisted(caller) {
			add(id, time.Time{})
		}
	}
	return due
}

// unlisted returns the working agents that a kill covers but does not name, parents first.
func (s *stopper) unlisted(caller Caller) []string {
	marks := s.store.list(caller)
	var found [][]string
	for _, id := range sessionfs.ListAgents(caller.Transcript) {
		if _, sent := s.sent[id]; sent {
			continue
		}
		lineage := marks.lineage(id)
		if _, stopped := marks.stopped(lineage); stopped && !sessionfs.AtRest(caller.Transcript, id) {
			found = append(found, lineage)
		}
	}
	slices.SortFunc(found, func(a, b []string) int { return cmp.Compare(len(a), len(b)) })
	ids := make([]string, len(found))
	for i, lineage := range found {
		ids[i] = lineage[0]
	}
	return ids
}
