package kit

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/internal/humanize"
)

// Clock tells the time while a frame is drawn, and learns from what is asked of it when that
// frame will be out of date. A screen that shows no running time sets no timer.
type Clock struct {
	Now     time.Time
	due     time.Time // when this frame goes stale; zero for never
	ringsAt time.Time // of the earliest timer that is set
}

// Start begins a frame.
func (c *Clock) Start(now time.Time) {
	c.Now = now
	c.due = time.Time{}
}

// RedrawIn asks for a frame on the first whole second after d, so that many ages share one.
func (c *Clock) RedrawIn(d time.Duration) {
	at := c.Now.Add(d + time.Second - 1).Truncate(time.Second)
	if c.due.IsZero() || at.Before(c.due) {
		c.due = at
	}
}

// Since writes the time since t.
func (c *Clock) Since(t time.Time) string {
	age := max(0, c.Now.Sub(t))
	c.RedrawIn(unitOf(age) - age%unitOf(age))
	return humanize.Duration(age)
}

// RoughlySince is Since without the seconds, for what may sit idle.
func (c *Clock) RoughlySince(t time.Time) string {
	if age := max(0, c.Now.Sub(t)); age < time.Minute {
		c.RedrawIn(time.Minute - age)
		return "<1m"
	}
	return c.Since(t)
}

// Stamp writes a moment as briefly as its distance from now allows.
func (c *Clock) Stamp(t time.Time) string {
	t = t.In(c.Now.Location())
	if t.YearDay() == c.Now.YearDay() && t.Year() == c.Now.Year() {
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

// Alarm sets a timer for the frame that is due, unless one will ring by then.
func (c *Clock) Alarm() tea.Cmd {
	if c.due.IsZero() || !c.ringsAt.IsZero() && !c.ringsAt.After(c.due) {
		return nil
	}
	at := c.due
	c.ringsAt = at
	return tea.Tick(at.Sub(c.Now), func(time.Time) tea.Msg {
		return Reply(func() tea.Cmd {
			if c.ringsAt.Equal(at) {
				c.ringsAt = time.Time{}
			}
			return nil
		})
	})
}
