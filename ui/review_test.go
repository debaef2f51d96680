package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fleettop/fleet"
)

func editedSweep(items, diffLines int) *fakeFleet {
	sweep := &fleet.Sweep{
		ID: "sw1", Name: "migrate", Status: fleet.SweepCompleted, Started: ago(9), Ended: ago(1), Edits: true,
		Succeeded: items,
	}
	for i := range items {
		name := fmt.Sprintf("src/c%d.js", i)
		sweep.Items = append(sweep.Items, fleet.SweepItem{
			Item: name, Status: fleet.ItemSucceeded, Wave: 1, Branch: fmt.Sprint("b", i), Files: []string{name},
		})
	}
	sweep.Items[2].Notes = []string{"weakens tests: c2.test.js is emptied"}
	diff := "diff --git a/a b.js b/a b.js\nindex 1..2\n--- a/a b.js\n+++ b/a b.js\n@@ -1 +1 @@\n--- removed\n" +
		"+\x1b]0;title\a\u202e" +
		strings.Repeat(" ", 100) + "far right\n" + strings.Repeat("+added\n",
		diffLines) + "diff --git a/last.js b/last.js\nnew file mode 100755\n"
	snapshot := snapshotOf()
	snapshot.Sweeps = []*fleet.Sweep{sweep}
	return &fakeFleet{
		snapshot: snapshot,
		work: fleet.ItemWork{
			Answer: "Moved it.", Verified: "3 passed", Diff: diff,
			Override: fleet.Override{Prompt: "Move {item}", Model: "sonnet"},
		},
	}
}

func TestAReviewShowsEachItemsWorkAndTakesOneKeyForAVerdict(t *testing.T) {
	source := editedSweep(4, 100)
	onScreen(t, 100, 30, source, Options{Review: fleet.Ref{ID: "sw1"}}, func(s *screen) {
		s.shows("4 to review", "1 flagged", "Moved it.", "3 passed", "a b.js ─", "--- removed",
			"+\ufffd]0;title\ufffd\ufffd")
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
		if len(source.done) > 2 {
			t.Error("a retry began before it was confirmed")
		}
		s.press("y")
	})
	var got []string
	for _, action := range source.done {
		got = append(got, fmt.Sprint(action.Kind, action.Items, action.Verdict, action.Retry.Items,
			action.Retry.Override))
	}
	want := []string{"judge[0]accepted[] {  }", "judge[2]rejected[] {  }", "retry[][3] {Move {item}!  }"}
	if !slices.Equal(got, want) {
		t.Errorf("it did %q", got)
	}
}

func TestApplyCanTakeOnlyTheAccepted(t *testing.T) {
	source := editedSweep(4, 1)
	source.snapshot.Sweeps[0].Items[1].Review = fleet.Accepted
	onScreen(t, 100, 30, source, Options{}, func(s *screen) {
		s.press("2 A")
		s.shows("only the 1 accepted")
		s.press("a")
		s.shows("git merge sweep/all")
		s.took(fleet.Action{Kind: fleet.ActApply, Targets: refs("sw1"), OnlyAccepted: true})
	})
}

func TestAReviewFitsTheSmallestScreen(t *testing.T) {
	source := editedSweep(4, 1)
	source.snapshot.Sweeps[0].Piloted = true
	source.snapshot.Sweeps[0].Reason = strings.Repeat("its pilot cost little ", 9)
	onScreen(t, leastWidth, leastHeight, source,
		Options{Review: fleet.Ref{ID: "sw1"}, ReadOnly: true}, func(s *screen) {
			s.press("G space ] [ v a")
			s.shows("read-only")
		})
}

// BenchmarkReview times a key to its finished frame, with 1,000 items and a diff of 50,000 lines.
func BenchmarkReview(b *testing.B) {
	source := editedSweep(1000, 50_000)
	m := modelOn(b, source, Options{Review: fleet.Ref{ID: "sw1"}})
	open := func(key string) {
		m.input(keyNamed(key))
		m.Update(m.sync()())
	}
	b.Run("open", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			open([]string{"j", "k"}[i%2])
		}
	})
	b.Run("scroll", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			m.Update(keyNamed([]string{"space", "]", "[", "J"}[i%4]))
		}
	})
}
