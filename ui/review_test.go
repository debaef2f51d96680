package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

func editedSweep(items, diffLines int) *fakeEngine {
	sweep := &fleet.Sweep{ID: "sw1", Name: "migrate", Status: fleet.SweepCompleted, Started: ago(9), Ended: ago(1), Edits: true, Succeeded: items}
	for i := range items {
		name := fmt.Sprintf("src/c%d.js", i)
		sweep.Items = append(sweep.Items, fleet.SweepItem{Item: name, Status: fleet.ItemSucceeded, Wave: 1, Branch: fmt.Sprint("b", i), Files: []string{name}})
	}
	sweep.Items[2].Notes = []string{"weakens tests: c2.test.js is emptied"}
	diff := "diff --git a/a b.js b/a b.js\nindex 1..2\n--- a/a b.js\n+++ b/a b.js\n@@ -1 +1 @@\n--- removed\n+\x1b]0;title\a\u202e" +
		strings.Repeat(" ", 100) + "far right\n" + strings.Repeat("+added\n", diffLines) + "diff --git a/last.js b/last.js\nnew file mode 100755\n"
	snapshot := snapshotOf()
	snapshot.Sweeps = []*fleet.Sweep{sweep}
	return &fakeEngine{snapshot: snapshot, work: fleet.ItemWork{Answer: "Moved it.", Verified: "3 passed", Diff: diff}}
}

func TestAReviewShowsEachItemsWorkAndTakesOneKeyForAVerdict(t *testing.T) {
	engine := editedSweep(4, 100)
	onScreen(t, 100, 30, engine, Options{Review: "sw1"}, func(s *screen) {
		s.shows("4 to review", "1 flagged", "Moved it.", "3 passed", "a b.js ─", "--- removed", "+\ufffd]0;title\ufffd\ufffd")
		s.lacks("index 1..2", "far right", "last.js")
		s.press("l l l")
		s.shows("far right")
		s.press("] ]")
		s.shows("last.js", "new file mode 100755")
		s.press("a n")
		s.shows("c2.test.js is emptied")
		s.press("d")
		s.cursorOn("src/c3.js")
		s.press("r ! enter")
		s.shows("Run it again?", "Move {item}!")
		if len(engine.retried) > 0 {
			t.Error("a retry began before it was confirmed")
		}
		s.press("y")
	})
	if !slices.Equal(engine.judged, []string{"[0]accepted", "[2]rejected"}) || fmt.Sprint(engine.retried) != "[{[3] {Move {item}!  }  false}]" {
		t.Errorf("it judged %q and retried %v", engine.judged, engine.retried)
	}
}

func TestAReviewFitsTheSmallestScreen(t *testing.T) {
	engine := editedSweep(4, 1)
	engine.snapshot.Sweeps[0].Piloted, engine.snapshot.Sweeps[0].Reason = true, strings.Repeat("its pilot cost little ", 9)
	onScreen(t, leastWidth, leastHeight, engine, Options{Review: "sw1", ReadOnly: true}, func(s *screen) {
		s.press("G space ] [ v a")
		s.shows("read-only")
	})
}

// BenchmarkReview times a key to its finished frame, with 1,000 items and a diff of 50,000 lines.
func BenchmarkReview(b *testing.B) {
	engine := editedSweep(1000, 50_000)
	m := New(b.Context(), engine, Options{Review: "sw1", Now: func() time.Time { return noon }})
	m.Update(tea.WindowSizeMsg{Width: 160, Height: 50})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			m.sweeps.review.pane.take(layOutWork(engine.work), nil)
			m.Update(nil)
		}
	})
	b.Run("scroll", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			m.Update(keyNamed([]string{"space", "]", "[", "J"}[i%4]))
		}
	})
}
