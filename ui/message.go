package ui

import (
	"fmt"
	"time"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// message is what stands above the footer.
type message struct {
	kit.Message
	progress string    // of the stops that it announced
	until    time.Time // when it goes by itself; zero for never
}

func (m *Model) say(said kit.Message) {
	const passesIn = 15 * time.Second
	m.message = message{Message: said}
	if said.Passing {
		m.message.until = m.clock.Now.Add(passesIn)
	}
}

// mention tells of something that has happened by itself.
func (m *Model) mention(text string) {
	m.say(kit.Message{Style: theme.Warn, Text: text, Passing: true})
}

func (msg message) draw(s kit.Scene) []draw.Line {
	const mostLines = 5
	if !msg.until.IsZero() {
		if !s.Clock.Now.Before(msg.until) {
			return nil
		}
		s.Clock.RedrawIn(msg.until.Sub(s.Clock.Now))
	}
	lines := draw.Head(draw.Wrap(msg.Style, msg.Text, s.Width-2), mostLines, s.Width-2)
	return draw.Hang(draw.Space(1), append(lines, draw.Wrap(theme.Bold, msg.progress, s.Width-2)...))
}

func (m *Model) followStops(stopping []fleet.Ref) {
	m.stops = nil
	if len(stopping) > 0 {
		m.stops = fleet.NewStops(stopping)
		m.message.Style = theme.Warn
		m.message.progress = stopCount(fleet.StopProgress{Total: len(stopping), Left: len(stopping)})
		m.checkStops()
	}
}

func stopCount(p fleet.StopProgress) string {
	return fmt.Sprintf("%d of %d stopped.", p.Total-p.Left, p.Total)
}

// checkStops counts the stops that snapshots have shown, so that none is claimed unseen.
func (m *Model) checkStops() {
	if m.stops == nil {
		return
	}
	progress := m.stops.Check(m.snapshot)
	if progress.Left > 0 {
		m.message.progress = kit.If(m.message.progress != "", stopCount(progress))
		return
	}
	m.stops = nil
	if progress.Total == 1 {
		m.say(kit.Done("Stopped."))
	} else {
		m.say(kit.Done(fmt.Sprintf("All %d stopped.", progress.Total)))
	}
}
