package ui

import (
	"slices"
	"strconv"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

const (
	sparkBars = 8
	sparkStep = 15 * time.Second
)

// summary sums up the live fleet for the header. It visits every live agent, so it is worked out
// once for each snapshot and second, and not for each key.
type summary struct {
	of     fleet.Revision
	second int64

	sessions, running, stopping, paused int
	needs                               []fleet.InboxItem
	hidesPrompt                         bool
	killsIgnored, warnings, halted      int
	busy                                bool
	perMinute                           float64
	spark                               [sparkBars]float64
}

func (sum *summary) update(snapshot *fleet.Snapshot, now time.Time) {
	if sum.of == snapshot.Revision && sum.second == now.Unix() {
		return
	}
	*sum = summary{of: snapshot.Revision, second: now.Unix()}
	sum.needs = snapshot.Inbox()
	sum.hidesPrompt = slices.ContainsFunc(sum.needs, func(i fleet.InboxItem) bool {
		return i.Blocks() && i.Prompt.Hidden
	})
	for session := range snapshot.Live() {
		if snapshot.Host(session.Host).Status != fleet.HostConnected { // nothing is known of it now
			continue
		}
		sum.count(session)
		sum.busy = sum.busy || session.Status == fleet.SessionBusy
		sum.addSpend(session, now.Truncate(time.Second).Add(time.Second))
	}
	sum.busy = sum.busy || sum.running+sum.stopping > 0
}

func (sum *summary) count(session *fleet.Session) {
	sum.warnings += len(session.Warnings)
	if session.SweepID != "" {
		sum.running++
	} else {
		sum.sessions++
	}
	if session.Halted {
		sum.halted++
	}
	pausing := 0
	for _, agent := range session.Agents {
		if agent.Status.Ended() {
			continue
		}
		switch agent.Status {
		case fleet.Stopping:
			sum.stopping++
		case fleet.Paused:
			pausing++
		case fleet.Running:
			sum.running++
		}
		if agent.KillIgnored {
			sum.killsIgnored++
			if agent.Status == fleet.Stopping { // it is still at work
				sum.stopping = sum.stopping - 1
				sum.running = sum.running + 1
			}
		}
	}
	if pausing == 0 && session.Pausing {
		pausing = 1
	}
	sum.paused = sum.paused + pausing
}

func (sum *summary) addSpend(session *fleet.Session, end time.Time) {
	if session.TreeLastActive.Before(end.Add(-sparkBars * sparkStep)) {
		return
	}
	for thread := range session.Threads() {
		for i := range slices.Backward(thread.Charges) {
			ago := time.Duration(max(0, end.UnixMilli()-thread.Charges[i].AtMilli)) * time.Millisecond
			if ago >= sparkBars*sparkStep {
				break
			}
			sum.spark[sparkBars-1-ago/sparkStep] += thread.Charges[i].USD()
			if ago < time.Minute {
				sum.perMinute += thread.Charges[i].USD()
			}
		}
	}
}

// draw is the fleet in a few words, less those that there is no room for.
func (sum *summary) draw(s kit.Scene) draw.Line {
	if sum.sessions+sum.running == 0 {
		isKnown := !s.Snapshot.Loading && len(s.Snapshot.HostsThatAre(fleet.HostConnected)) == len(s.Snapshot.Hosts)
		return draw.Text(theme.Muted, kit.If(isKnown, "nothing is live")).Clip(s.Width)
	}
	sessions := draw.Text(theme.Muted, humanize.Plural(sum.sessions, "session"))
	running := draw.Text(theme.Muted, "0 running")
	if sum.running > 0 {
		running = draw.Text(theme.Good|theme.Bold, strconv.Itoa(sum.running)+" running")
	}
	var rate, spark draw.Line
	if sum.busy && slices.Max(sum.spark[:]) > 0 {
		s.Clock.RedrawIn(time.Second)
		rate = draw.Text(theme.Bold, humanize.USD(sum.perMinute)+"/min")
		spark = draw.Spark(theme.Info, sum.spark[:])
	}
	for _, line := range []draw.Line{
		draw.Join(" ", draw.Join(" · ", sessions, running, rate), spark),
		draw.Join(" · ", sessions, running, rate),
		draw.Join(" · ", running, rate),
		running,
	} {
		if line.Width() <= s.Width {
			return line
		}
	}
	return nil
}
