package ui

import (
	"fmt"
	"testing"
	"time"

	"fleettop/fleet"
)

func TestSearchOpensTheTranscriptAtTheChosenHit(t *testing.T) {
	source := &fakeFleet{snapshot: oneLiveSession()}
	for i := range 900 {
		entry := fleet.Entry{
			Kind: fleet.EntryAssistant, At: noon.Add(time.Duration(i) * time.Second), Text: fmt.Sprint("step ", i),
		}
		if i%300 == 200 {
			entry.Text += " has the Leak"
		}
		source.entries = append(source.entries, entry)
	}
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("F 'leak'")
		s.shows("3 hits")
		s.cursorOn("step 800")
		s.press("down enter")
		s.cursorOn("step 500 has the Leak")
		s.shows("Transcript", "step 501")
		s.press("F down enter")
		s.cursorOn("step 200 has the Leak")
	})
}
