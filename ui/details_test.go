package ui

import (
	"fmt"
	"strings"
	"testing"

	"fleettop/fleet"
)

func longTranscript(entries int) *fakeEngine {
	e := &fakeEngine{snapshot: fleetOf(running("alpha")...)}
	for i := range entries {
		e.entries = append(e.entries, fleet.Entry{Kind: fleet.EntryAssistant, Text: fmt.Sprintf("entry %d.", i)})
	}
	return e
}

// grow appends to the transcript, and publishes the snapshot that tells of it.
func (s *screen) grow(text string) {
	s.engine.entries = append(s.engine.entries, fleet.Entry{Kind: fleet.EntryAssistant, Text: text})
	next := fleetOf(running("alpha")...)
	next.Sessions[0].Agents[0].LastActive = ago(-float64(len(s.engine.entries)))
	s.publish(next)
}

func TestTranscriptOpensAtItsEndAndFollows(t *testing.T) {
	onScreen(t, 80, 24, longTranscript(100_000), Options{}, func(s *screen) {
		s.press("j enter")
		s.cursorOn("entry 99999.")
		if s.engine.served > 2*pageEntries {
			s.t.Fatalf("it read %d entries to open", s.engine.served)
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
	const entries = mostBlocks + 500
	onScreen(t, 80, 50, longTranscript(entries), Options{}, func(s *screen) {
		s.press("j enter d d")
		t, at := &s.model.details.transcript, entries-1
		for _, way := range []struct {
			key  string
			sign int
		}{{"ctrl+u", -1}, {"ctrl+d", 1}} {
			for range entries/t.Page() + 1 {
				at = max(0, min(entries-1, at+way.sign*t.Page()))
				s.press(way.key)
				s.cursorOn(fmt.Sprintf("entry %d.", at))
				if held := len(t.blocks()); held > mostBlocks {
					s.t.Fatalf("it holds %d entries", held)
				}
			}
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
		for _, step := range []struct{ key, entry string }{{"n", "2503"}, {"n", "2500"}, {"n", "7"}, {"n", "7"}, {"N", "2500"}, {"N", "2503"}, {"N", "4990"}} {
			s.press(step.key)
			s.cursorOn("entry " + step.entry + ".")
		}
		s.press("N")
		s.shows("No further match")
	})
}

func TestToolCallsFold(t *testing.T) {
	onScreen(t, 80, 40, busyEngine(), Options{}, func(s *screen) {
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
	onScreen(t, 80, 24, busyEngine(), Options{}, func(s *screen) {
		s.other = nil
		s.press("j c i c f")
		if got, want := fmt.Sprint(s.other), "[a-research "+s.engine.details.ForkCommand+"]"; got != want {
			s.t.Fatalf("copied %s, want %s", got, want)
		}
		s.press("t")
		s.shows("Switched tmux to work:@1.%3")
	})
}

func TestTimelineCountsAgentsAtOnce(t *testing.T) {
	snapshot := fleetOf(
		agent("a", "first", fleet.Completed, 9, 7, 1, ""), agent("b", "replacement", fleet.Completed, 7, 5, 3, ""), agent("c", "beside", fleet.Failed, 8, 6, 2, ""))
	onScreen(t, 80, 24, &fakeEngine{snapshot: snapshot}, Options{}, func(s *screen) {
		s.press("3 o")
		s.shows("peak 2, cap 64")
		s.cursorOn("replacement")
		spent := 0.0
		for _, usd := range s.model.timeline.chart.spend {
			spent += usd
		}
		if got := fmt.Sprintf("%.2f", spent); got != "6.20" {
			s.t.Errorf("the chart holds $%s of $6.20", got)
		}
		s.press("+ +")
		s.cursorOn(strings.Repeat("━", 39))
	})
}
