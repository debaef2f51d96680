package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control/gate"
)

// ByGuard names the guard in the log, where it tells the user of something other than a limit that fired.
const ByGuard = "the guard"

// NoticeText tells of an entry that the user is to be notified of.
func NoticeText(entry fleet.LogEntry) string {
	return fmt.Sprintf("%s Outcome: %s", entry.Reason, entry.Outcome)
}

// isNotice tells those entries from the rest of the log.
func isNotice(entry fleet.LogEntry) bool {
	return entry.Fired() || entry.Reason != "" && (entry.By == ByGuard || entry.By == gate.FailureBy)
}

// News is something that has begun to wait for the user.
type News struct{ Event, ID, Text string }

// NewsWatcher notices each prompt, and each end of a turn or a sweep, once.
type NewsWatcher struct {
	began time.Time
	told  map[string]time.Time // by topic; zero for a prompt, which is news however old it is
}

// NewNewsWatcher returns a watcher of what ends from a moment on. told are the prompts that are no news.
func NewNewsWatcher(began time.Time, told []string) *NewsWatcher {
	w := &NewsWatcher{began: began, told: map[string]time.Time{}}
	for _, topic := range told {
		w.told[topic] = time.Time{}
	}
	return w
}

// Prompts lists the topics of the prompts that it has told of, and that may still wait.
func (w *NewsWatcher) Prompts() (topics []string) {
	for topic, at := range w.told {
		if at.IsZero() {
			topics = append(topics, topic)
		}
	}
	slices.Sort(topics)
	return topics
}

// News returns what it has not told of before.
func (w *NewsWatcher) News(snapshot *fleet.Snapshot) (news []News) {
	const remembered = time.Hour
	if oldest := snapshot.At.Add(-remembered); oldest.After(w.began) {
		w.began = oldest
	}
	waits := false
	for _, item := range w.candidates(snapshot) {
		waits = waits || item.Blocks()
		if _, told := w.told[item.Topic]; told || item.Node.Session != nil && item.Node.Session.Loading {
			continue
		}
		if item.Blocks() {
			w.told[item.Topic] = time.Time{}
		} else if item.Since.After(w.began) {
			w.told[item.Topic] = item.Since
		} else {
			continue
		}
		news = append(news, newsOf(item))
	}
	// A prompt leaves the inbox for a moment when it passes from fleettop to Claude Code, so some are kept past
	// their end.
	const mostKept = 256
	maps.DeleteFunc(w.told, func(_ string, at time.Time) bool {
		if at.IsZero() {
			return !waits && len(w.told) > mostKept
		}
		return at.Before(w.began)
	})
	return news
}

// candidates is the inbox, with the ends of the sessions that have no place there: print runs, and those that exited.
func (w *NewsWatcher) candidates(snapshot *fleet.Snapshot) []fleet.InboxItem {
	items := snapshot.Needs()
	for _, session := range snapshot.Sessions {
		if end := session.TurnEnd; !session.Live() && session.SweepID == "" && end != nil && end.Since.After(w.began) {
			items = append(items, fleet.InboxItem{Need: *end, Node: fleet.Node{Session: session}})
		}
	}
	return items
}

func newsOf(item fleet.InboxItem) News {
	event, verb := "waiting", "needs you"
	if item.Kind == fleet.NeedFailed || item.Kind == fleet.NeedFinished {
		event = string(item.Kind)
		verb = string(item.Kind)
	}
	const longest = 200
	text := fmt.Sprintf("%s %s: %.*s", item.Node.Label(), verb, longest, item.Text)
	if project := item.Project(); project != "" {
		text = project + ": " + text
	}
	return News{event, item.Node.ID(), text}
}
