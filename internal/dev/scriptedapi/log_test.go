package scriptedapi

import (
	"testing"
	"time"
)

func TestPeaks(t *testing.T) {
	call := func(session string, start, end int64) Call {
		return Call{Request: Request{SessionID: session}, Start: time.Unix(start, 0), End: time.Unix(end, 0)}
	}
	inFlight := Call{Request: Request{SessionID: "z"}, Start: time.Unix(1, 0)}
	for name, c := range map[string]struct {
		log             Log
		calls, sessions int
	}{
		"none":              {nil, 0, 0},
		"end to end":        {Log{call("a", 1, 2), call("b", 2, 3)}, 1, 1},
		"overlapping":       {Log{call("a", 1, 5), call("b", 2, 3), call("c", 2, 4), call("d", 4, 6)}, 3, 3},
		"between two turns": {Log{call("a", 1, 2), call("b", 3, 4), call("a", 5, 6)}, 1, 2},
		"still in flight":   {Log{inFlight, call("a", 7, 8)}, 2, 2},
	} {
		calls, sessions := c.log.Peak(), c.log.PeakBy(func(c Call) string { return c.SessionID })
		if calls != c.calls || sessions != c.sessions {
			t.Errorf("%s: %d calls and %d sessions at once, want %d and %d", name, calls, sessions, c.calls, c.sessions)
		}
	}
}
