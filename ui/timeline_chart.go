package ui

import (
	"cmp"
	"slices"
	"time"

	"fleettop/fleet"
)

// timelineChart is the lanes summed into one column for each cell of the width.
type timelineChart struct {
	key    chartKey
	window fleet.Span
	open   bool      // something is still running
	atOnce []float64 // the most agents at one moment of each column
	spend  []float64
}

// chartKey is all, beside the lanes, that a chart depends on.
type chartKey struct {
	columns, zoom int
	center        time.Time
	second        int64
}

func length(span fleet.Span) time.Duration { return span.End.Sub(span.Start) }

func closed(span fleet.Span, now time.Time) fleet.Span {
	if span.End.IsZero() {
		span.End = now
	}
	return span
}

func newTimelineChart(lanes []lane, key chartKey, now time.Time) timelineChart {
	c := timelineChart{key: key, atOnce: make([]float64, key.columns), spend: make([]float64, key.columns)}
	c.frame(lanes, now)
	type step struct {
		at     int64
		change int
	}
	var steps []step
	for _, l := range lanes {
		charges := l.node.Thread().Charges
		for i := range charges {
			if at := charges[i].At(); !at.Before(c.window.Start) && !at.After(c.window.End) {
				c.spend[c.column(at)] += charges[i].USD()
			}
		}
		for _, span := range l.spans {
			if span = closed(span, now); l.counted && c.shows(span) {
				steps = append(steps, step{span.Start.UnixMilli(), 1}, step{max(span.End.UnixMilli(), span.Start.UnixMilli()+1), -1})
			}
		}
	}
	// At a tie an end comes first, so that an agent and its replacement do not count as two.
	slices.SortFunc(steps, func(a, b step) int { return cmp.Or(cmp.Compare(a.at, b.at), a.change-b.change) })
	running, from := 0, 0
	for _, s := range steps {
		to := c.column(time.UnixMilli(s.at))
		for x := from; x <= to; x++ {
			c.atOnce[x] = max(c.atOnce[x], float64(running))
		}
		running, from = running+s.change, to
	}
	return c
}

// frame finds the stretch of time to show.
func (c *timelineChart) frame(lanes []lane, now time.Time) {
	var all fleet.Span
	for _, l := range lanes {
		for _, span := range l.spans {
			c.open = c.open || span.End.IsZero() && !span.Start.IsZero()
			if span = closed(span, now); span.Start.IsZero() {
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
	shown := max(time.Second, length(all)>>c.key.zoom)
	offset := max(0, min(c.key.center.Add(-shown/2).Sub(all.Start), length(all)-shown))
	c.window = fleet.Span{Start: all.Start.Add(offset), End: all.Start.Add(offset + shown)}
}

func (c *timelineChart) shows(span fleet.Span) bool {
	return !span.Start.IsZero() && !span.End.Before(c.window.Start) && !span.Start.After(c.window.End)
}

func (c *timelineChart) column(at time.Time) int {
	share := float64(at.Sub(c.window.Start)) / float64(length(c.window))
	return max(0, min(c.key.columns-1, int(share*float64(c.key.columns))))
}
