package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/internal/humanize"
)

// clock tells the time while a frame is drawn, and learns from what is asked of it when that
// frame will be out of date. A screen that shows no running time sets no timer.
type clock struct {
	now     time.Time
	due     time.Time // when this frame goes stale; zero for never
	ringsAt time.Time // of the earliest timer that is set
}

func (c *clock) start(now time.Time) { c.now, c.due = now, time.Time{} }

// redrawIn asks for a frame on the first whole second after d, so that many ages share one.
func (c *clock) redrawIn(d time.Duration) {
	at := c.now.Add(d + time.Second - 1).Truncate(time.Second)
	if c.due.IsZero() || at.Before(c.due) {
		c.due = at
	}
}

// since writes the time since t.
func (c *clock) since(t time.Time) string {
	age := max(0, c.now.Sub(t))
	c.redrawIn(unitOf(age) - age%unitOf(age))
	return humanize.Duration(age)
}

// roughlySince is since without the seconds, for what may sit idle.
func (c *clock) roughlySince(t time.Time) string {
	if age := max(0, c.now.Sub(t)); age < time.Minute {
		c.redrawIn(time.Minute - age)
		return "<1m"
	}
	return c.since(t)
}

// stamp writes a moment as briefly as its distance from now allows.
func (c *clock) stamp(t time.Time) string {
	t = t.In(c.now.Location())
	if t.YearDay() == c.now.YearDay() && t.Year() == c.now.Year() {
		return t.Format("15:04")
	}
	return t.Format("Jan 2 15:04")
}

func unitOf(age time.Duration) time.Duration {
	switch {
	case age < time.Minute:
		return time.Second
	case age < time.Hour:
		return time.Minute
	}
	return time.Hour
}

// alarm sets a timer for the frame that is due, unless one will ring by then.
func (c *clock) alarm() tea.Cmd {
	if c.due.IsZero() || !c.ringsAt.IsZero() && !c.ringsAt.After(c.due) {
		return nil
	}
	at := c.due
	c.ringsAt = at
	return tea.Tick(at.Sub(c.now), func(time.Time) tea.Msg {
		return reply(func() tea.Cmd {
			if c.ringsAt.Equal(at) {
				c.ringsAt = time.Time{}
			}
			return nil
		})
	})
}
