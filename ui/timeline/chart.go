package timeline

import (
	"slices"
	"time"

	"fleettop/fleet"
)

const shortestWindow = 10 * time.Second

// chart is the lanes summed into one column for each cell of the width.
type chart struct {
	key      chartKey
	window   fleet.Span
	from, to int64     // the window in milliseconds
	open     bool      // something is still running
	atOnce   []float64 // the most agents at one moment of each column
	spend    []float64
}

// chartKey is all, beside the lanes, that a chart depends on.
type chartKey struct {
	columns, zoom int
	center        time.Time
	second        int64
}

func newChart(lanes []*lane, key chartKey, now time.Time) chart {
	c := chart{key: key, atOnce: make([]float64, key.columns), spend: make([]float64, key.columns)}
	c.frame(lanes, now)
	c.from, c.to = c.window.Start.UnixMilli(), c.window.End.UnixMilli()
	// A step is twice its time, plus one for a start: sorted, an end comes before a start at the
	// same moment, so that an agent and its replacement do not count as two.
	var steps []int64
	for _, l := range lanes {
		charges := l.node.Thread().Charges
		for i := range charges {
			if at := charges[i].AtMilli; at >= c.from && at <= c.to {
				c.spend[c.column(at)] += charges[i].USD()
			}
		}
		for _, span := range l.spans {
			if start, end, shown := c.place(span, now); shown && l.counted {
				steps = append(steps, 2*start+1, 2*max(end, start+1))
			}
		}
	}
	slices.Sort(steps)
	running, from := 0.0, 0
	for _, step := range steps {
		to := c.column(step / 2)
		for x := from; x <= to; x++ {
			c.atOnce[x] = max(c.atOnce[x], running)
		}
		running = running + float64(step&1*2-1)
		from = to
	}
	return c
}

// frame finds the stretch of time to show.
func (c *chart) frame(lanes []*lane, now time.Time) {
	var all fleet.Span
	for _, l := range lanes {
		for _, span := range l.spans {
			c.open = c.open || span.End.IsZero() && !span.Start.IsZero()
			span = span.Closed(now)
			if span.Start.IsZero() {
				continue
			}
			if all.Start.IsZero() || span.Start.Before(all.Start) {
				all.Start = span.Start
			}
			if span.End.After(all.End) {
				all.End = span.End
			}
		}
	}
	shown := max(shortestWindow, all.Length()>>c.key.zoom)
	offset := max(0, min(c.key.center.Add(-shown/2).Sub(all.Start), all.Length()-shown))
	c.window = fleet.Span{Start: all.Start.Add(offset), End: all.Start.Add(offset + shown)}
}

// place gives a span in milliseconds, and says whether any of it is in the window.
func (c *chart) place(span fleet.Span, now time.Time) (start, end int64, shown bool) {
	start = span.Start.UnixMilli()
	end = span.Closed(now).End.UnixMilli()
	return start, end, !span.Start.IsZero() && end >= c.from && start <= c.to
}

func (c *chart) column(atMilli int64) int {
	return max(0, min(c.key.columns-1, int((atMilli-c.from)*int64(c.key.columns)/(c.to-c.from))))
}
