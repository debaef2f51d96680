package ui

import (
	"fmt"
	"strings"
	"testing"

	"fleettop/fleet"
)

func longTranscript(entries int) *fakeFleet {
	e := &fakeFleet{snapshot: fleetOf(running("alpha")...)}
	for i := range entries {
		e.entries = append(e.entries, fleet.Entry{Kind: fleet.EntryAssistant, Text: fmt.Sprintf("entry %d.", i)})
	}
	return e
}

// grow appends to the transcript, and publishes the snapshot that tells of it.
func (s *screen) grow(text string) {
	s.source.entries = append(s.source.entries, fleet.Entry{Kind: fleet.EntryAssistant, Text: text})
	next := fleetOf(running("alpha")...)
	next.Sessions[0].Agents[0].LastActive = ago(-float64(len(s.source.entries)))
	s.publish(next)
}

func TestTranscriptOpensAtItsEndAndFollows(t *testing.T) {
	onScreen(t, 80, 24, longTranscript(100_000), Options{}, func(s *screen) {
		s.press("j enter")
		s.cursorOn("entry 99999.")
		if s.source.served > 200 {
			s.t.Fatalf("it read %d entries to open", s.source.served)
		}
		s.grow("fresh words")
		s.cursorOn("fresh words")
		s.press("k")
		s.grow("later words")
		s.cursorOn("entry 99999.")
		s.press("g")
		s.cursorOn("entry 0.")
		s.press("G")
		s.cursorOn("later words")
		s.shows("following")
	})
}

func TestTranscriptScrollsThroughEveryPageInBoundedMemory(t *testing.T) {
	const entries = 2500
	source := longTranscript(entries)
	onScreen(t, 80, 50, source, Options{}, func(s *screen) {
		const page = 43
		s.press("j enter d d")
		at := entries - 1
		for _, way := range []struct {
			key  string
			sign int
		}{{"ctrl+u", -1}, {"ctrl+d", 1}} {
			for range entries/page + 1 {
				at = max(0, min(entries-1, at+way.sign*page))
				s.press(way.key)
				s.cursorOn(fmt.Sprintf("entry %d.", at))
			}
		}
		if again := source.served - entries; again < 500 {
			s.t.Errorf("it read only %d entries again on the way back, so it held more than 2,000", again)
		}
	})
}

func TestSearchReachesBeyondTheWindow(t *testing.T) {
	e := longTranscript(5000)
	for _, at := range []int{7, 2500, 2503, 4990} {
		e.entries[at].Text += " A Needle"
	}
	onScreen(t, 80, 24, e, Options{}, func(s *screen) {
		s.press("j enter / 'needle' enter")
		s.cursorOn("entry 4990.")
		for _, step := range []struct{ key, entry string }{
			{"n", "2503"}, {"n", "2500"}, {"n", "7"}, {"n", "7"}, {"N", "2500"}, {"N", "2503"}, {"N", "4990"},
		} {
			s.press(step.key)
			s.cursorOn("entry " + step.entry + ".")
		}
		s.press("N")
		s.shows("No further match")
	})
}

func TestToolCallsFold(t *testing.T) {
	onScreen(t, 80, 40, busySource(), Options{}, func(s *screen) {
		s.press("j j enter k k")
		s.lacks("403 Forbidden")
		s.press("enter")
		s.shows("403 Forbidden")
		s.lacks("wise.com/help")
		s.press("z")
		s.shows("403 Forbidden", "wise.com/help")
		s.press("z")
		s.lacks("403 Forbidden")
	})
}

func TestCopy(t *testing.T) {
	onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
		s.other = nil
		s.press("j c i c f")
		got, want := fmt.Sprint(s.other), "[5e551011-shop/a-research "+s.source.details.Commands.Fork+"]"
		if got != want {
			s.t.Fatalf("copied %s, want %s", got, want)
		}
		s.press("t")
		s.took(fleet.ActJump.On(refs("a-research")...))
	})
}

func TestTimelineCountsAgentsAtOnce(t *testing.T) {
	snapshot := fleetOf(
		agent("a", "first", fleet.Completed, 9, 7, 1, ""), agent("b", "replacement", fleet.Completed, 7, 5, 3, ""),
		agent("c", "beside", fleet.Failed, 8, 6, 2, ""))
	onScreen(t, 80, 24, &fakeFleet{snapshot: snapshot}, Options{}, func(s *screen) {
		s.press("3 o")
		s.shows("peak 2, cap 64")
		s.cursorOn("replacement")
		s.press("+ +")
		s.cursorOn(strings.Repeat("━", 39))
	})
}
