package engine

import (
	"testing"

	"fleettop/fleet"
)

func TestOneQuestionIsOneNotice(t *testing.T) {
	var watcher waitWatcher
	for asking, want := range []int{1, 0, 1} {
		session := spendingSession("s", 1, 1)
		session.Status = fleet.SessionWaiting
		for _, agent := range session.Agents[:asking] {
			agent.Status = fleet.Waiting
		}
		if news := watcher.news(&fleet.Snapshot{Sessions: []*fleet.Session{session}}); len(news) != want {
			t.Errorf("with %d agents asking, the news is %v, want %d", asking, news, want)
		}
	}
}
