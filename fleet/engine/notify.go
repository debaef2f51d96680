package engine

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/safetext"
)

const notifyTimeout = 30 * time.Second

// notifier runs the user's notify command. Only the guard has one, so it runs once however many UIs are open.
type notifier struct {
	command string
	running sync.WaitGroup
}

// send passes the text in the environment, where no shell reads it as a command.
func (n *notifier) send(store control.Store, event, id, text string) {
	command := n.command
	if command == "" {
		return
	}
	n.running.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
		defer cancel()
		cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
		cmd.Env = append(cmd.Environ(), "FLEETTOP_EVENT="+event, "FLEETTOP_ID="+safetext.Line(id), "FLEETTOP_MESSAGE="+safetext.Line(text))
		cmd.WaitDelay = time.Second
		if output, err := cmd.CombinedOutput(); err != nil {
			outcome := fmt.Sprintf("the notify command failed (%v): %.200s", err, strings.TrimSpace(string(output)))
			_ = store.Record(fleet.LogEntry{By: "guard", Action: "notify", Target: id, Reason: text, Outcome: outcome})
		}
	})
}

func (n *notifier) wait() { n.running.Wait() }

// noticeText tells of a limit that fired.
func noticeText(entry fleet.LogEntry) string {
	return fmt.Sprintf("%s Outcome: %s", entry.Reason, entry.Outcome)
}

// isFiring tells the entries that announce a limit from the rest of the log.
func isFiring(entry fleet.LogEntry) bool {
	return entry.Reason != "" && (strings.HasPrefix(entry.By, budgetPrefix) || strings.HasPrefix(entry.By, rulePrefix))
}

type waitNotice struct{ id, text string }

// waitWatcher notices the threads that begin to wait on the user.
type waitWatcher struct{ waiting map[string]bool }

func (w *waitWatcher) news(snapshot *fleet.Snapshot) []waitNotice {
	var news []waitNotice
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
				news = append(news, waitNotice{node.ID(), node.Label() + " needs you"})
			}
		}
	}
	w.waiting = waiting
	return news
}
