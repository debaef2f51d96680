package engine

import (
	"fmt"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
)

// ByGuard names the guard in the log, where it tells the user of something other than a limit that fired.
const ByGuard = "the guard"

// NoticeText tells of an entry that the user is to be notified of.
func NoticeText(entry fleet.LogEntry) string {
	return fmt.Sprintf("%s Outcome: %s", entry.Reason, entry.Outcome)
}

// isNotice tells those entries from the rest of the log.
func isNotice(entry fleet.LogEntry) bool {
	byLimit := strings.HasPrefix(entry.By, limit.BudgetPrefix) || strings.HasPrefix(entry.By, limit.RulePrefix)
	return entry.Reason != "" && (byLimit || entry.By == ByGuard || entry.By == gate.FailureBy)
}

// WaitNotice tells of a thread that has begun to wait on the user.
type WaitNotice struct{ ID, Text string }

// WaitWatcher notices the threads that begin to wait on the user.
type WaitWatcher struct{ waiting map[string]bool }

// News returns those that were not waiting in the last snapshot.
func (w *WaitWatcher) News(snapshot *fleet.Snapshot) []WaitNotice {
	var news []WaitNotice
	waiting := map[string]bool{}
	for session := range snapshot.Live() {
		if session.Loading { // it has no title yet, and it is not known who waits
			continue
		}
		var nodes []fleet.Node
		for _, agent := range session.Agents {
			if agent.Status == fleet.Waiting {
				nodes = append(nodes, fleet.Node{Session: session, Agent: agent})
			}
		}
		if session.Status == fleet.SessionWaiting {
			// The session waits whenever one of its agents does, and that is no further news.
			waiting[session.ID] = true
			if len(nodes) == 0 {
				nodes = append(nodes, fleet.Node{Session: session})
			}
		}
		for _, node := range nodes {
			waiting[node.ID()] = true
			if !w.waiting[node.ID()] {
				news = append(news, WaitNotice{node.ID(), node.Label() + " needs you"})
			}
		}
	}
	w.waiting = waiting
	return news
}
