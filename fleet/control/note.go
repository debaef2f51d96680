package control

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/atomicfile"
	"fleettop/sessionfs"
)

// note tells a thread that agents under it were killed on purpose, since Claude Code tells it
// that they completed or can be resumed. A busy thread is told once, and any thread as it hears of their end.
func (l listing) note(call Call) string {
	var ids []string
	var reason string
	ended := endedTasks(call)
	add := func(id, why string) {
		reason = why
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, id := range ended {
		if why, stopped := l.stopped(l.lineage(id)); stopped {
			add(id, why)
		}
	}
	thread := fileName(call.thread())
	for _, entry := range l.entries {
		if entry.kind != fleet.MarkKill || entry.anchor != thread && (call.AgentID != "" || entry.anchor != l.anchor) {
			continue
		}
		told := l.store.path(toldDir, entry.name)
		_, err := os.Stat(told)
		untold := err != nil
		if !untold && len(ended) == 0 && call.Event != SubagentStart {
			continue
		}
		mark, ok := l.open(entry)
		if !ok || len(mark.Stop) == 0 || call.AgentID == "" && !l.ours(mark) {
			continue
		}
		// A workflow's end is announced under its task id, which is the first thing that its mark stops.
		if untold || call.Event == SubagentStart || slices.Contains(ended, mark.Stop[0]) {
			add(mark.Target, mark.Reason())
			_ = atomicfile.WriteVolatile(told, nil, atomicfile.Private)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	const named = 10
	list := strings.Join(ids[:min(named, len(ids))], ", ")
	if len(ids) > named {
		list += fmt.Sprintf(" and %d more", len(ids)-named)
	}
	return fmt.Sprintf("fleettop stopped %s on purpose, with all agents under it. %s The work is unfinished, whatever its status says. "+
		"Do not restart, resume or replace it unless the user asks you to.", list, reason)
}

// endedTasks returns the tasks of whose end the call tells.
func endedTasks(call Call) []string {
	var child struct {
		ID string `json:"agentId"`
	}
	if call.Event == PostToolUse && json.Unmarshal(call.Response, &child) == nil && child.ID != "" {
		return []string{child.ID}
	}
	return slices.DeleteFunc(sessionfs.NotifiedTasks(call.Prompt), func(id string) bool { return id == "" })
}
