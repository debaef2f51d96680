package ui

import (
	"iter"
	"slices"
	"time"

	"fleettop/fleet"
)

const (
	sparkBars = 8
	sparkStep = 15 * time.Second
)

// pulse sums up the live fleet for the header. It visits every live agent, so it is worked out
// once for each snapshot and second, and not for each key.
type pulse struct {
	of     *fleet.Snapshot
	second int64

	sessions, running, waiting, stopping, paused int
	killsIgnored, warnings, halted               int
	busy                                         bool
	perMinute                                    float64
	spark                                        [sparkBars]float64
}

func (p *pulse) update(snapshot *fleet.Snapshot, now time.Time) {
	if p.of == snapshot && p.second == now.Unix() {
		return
	}
	*p = pulse{of: snapshot, second: now.Unix()}
	for session := range snapshot.Live() {
		p.count(session)
		p.busy = p.busy || session.Status == fleet.SessionBusy
		p.addSpend(session, now.Truncate(time.Second).Add(time.Second))
	}
	p.busy = p.busy || p.running+p.stopping > 0
}

func (p *pulse) count(session *fleet.Session) {
	p.warnings += len(session.Warnings)
	if session.SweepID != "" {
		p.running++
	} else {
		p.sessions++
	}
	if session.Halted {
		p.halted++
	}
	asking, pausing := 0, 0
	for _, agent := range session.Agents {
		if agent.Status.Ended() {
			continue
		}
		switch agent.Status {
		case fleet.Stopping:
			p.stopping++
		case fleet.Paused:
			pausing++
		case fleet.Waiting:
			asking++
		case fleet.Running:
			p.running++
		}
		if agent.KillIgnored {
			p.killsIgnored++
			if agent.Status == fleet.Stopping { // it is still at work
				p.stopping, p.running = p.stopping-1, p.running+1
			}
		}
	}
	if asking == 0 && session.Status == fleet.SessionWaiting {
		asking = 1
	}
	if pausing == 0 && session.Pausing {
		pausing = 1
	}
	p.waiting, p.paused = p.waiting+asking, p.paused+pausing
}

func (p *pulse) addSpend(session *fleet.Session, end time.Time) {
	if session.TreeLastActive.Before(end.Add(-sparkBars * sparkStep)) {
		return
	}
	for thread := range session.Threads() {
		for i := range slices.Backward(thread.Charges) {
			ago := time.Duration(max(0, end.UnixMilli()-thread.Charges[i].AtMilli)) * time.Millisecond
			if ago >= sparkBars*sparkStep {
				break
			}
			p.spark[sparkBars-1-ago/sparkStep] += thread.Charges[i].USD()
			if ago < time.Minute {
				p.perMinute += thread.Charges[i].USD()
			}
		}
	}
}

// threadsUnder yields the conversations whose spend counts toward a session, run or agent.
func threadsUnder(node fleet.Node) iter.Seq[*fleet.Thread] {
	if node.Agent == nil && node.Run == nil {
		return node.Session.Threads()
	}
	tops := []*fleet.Agent{node.Agent}
	if node.Run != nil {
		tops = node.Run.Children
	}
	return func(yield func(*fleet.Thread) bool) {
		for _, top := range tops {
			for agent := range top.Subtree() {
				if !yield(&agent.Thread) {
					return
				}
			}
		}
	}
}

// dollarsPerMinute is a node's rate of spend over the last minute or, if younger, over its life.
func dollarsPerMinute(node fleet.Node, now time.Time) float64 {
	const shortest = 5 * time.Second
	total, window := 0.0, shortest
	for thread := range threadsUnder(node) {
		total += thread.OwnSpendSince(now.Add(-time.Minute)).SafeUSD
		window = max(window, min(time.Minute, now.Sub(thread.Started)))
	}
	return total / window.Minutes()
}
