package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"fleettop/internal/demo/claudefile"
)

// withLive adopts the large folder and starts a session in its largest project.
func (h *home) withLive(agents int) (history, error) {
	past, err := h.adopt(h.large, "large")
	if err == nil {
		_, err = h.startSession(past.largestProject().cwd(), agents)
	}
	return past, err
}

func (b *bench) start(h *home) ([]row, error) {
	past, err := h.withLive(50)
	if err != nil {
		return nil, err
	}
	until := func(what string, condition func(string) bool) trial {
		return h.uncached(func() (cost, error) {
			s, err := h.open()
			if err != nil {
				return cost{}, err
			}
			defer s.close()
			shown, err := s.await(what, condition)
			return cost{time: shown.Sub(s.began)}, err
		})
	}
	costs, err := medians(b.runs,
		until("a frame", func(text string) bool { return strings.TrimSpace(text) != "" }),
		until("the agents", func(text string) bool {
			return strings.Contains(text, liveTitle) && strings.Contains(text, "job-")
		}))
	if err != nil {
		return nil, err
	}
	return []row{
		within(fmt.Sprintf("First frame, over %v with no cache", past), costs[0].time, 50*time.Millisecond),
		within("Live sessions on screen", costs[1].time, 200*time.Millisecond),
	}, nil
}

// openFleet opens the UI on nothing but one session with many running agents.
func (h *home) openFleet(agents int) (*screen, *liveSession, error) {
	if err := h.furnish(); err != nil {
		return nil, nil, err
	}
	live, err := h.startSession(h.dir, agents)
	if err != nil {
		return nil, nil, err
	}
	s, err := h.openLoaded()
	return s, live, err
}

// between is the pause between samples. It varies so that they do not keep step with the UI's frames.
func between() time.Duration { return 20*time.Millisecond + rand.N(40*time.Millisecond) }

func (b *bench) follow(h *home) ([]row, error) {
	s, live, err := h.openFleet(1000)
	if err != nil {
		return nil, err
	}
	defer s.close()
	delays, err := b.timeLines(s, live)
	if err != nil {
		return nil, err
	}
	return []row{
		within("A written line to the screen, with 1,000 agents writing, p95", percentile(delays, 95),
			100*time.Millisecond),
	}, nil
}

// timeLines has the first agent, which is in view, write while all the others do.
func (b *bench) timeLines(s *screen, live *liveSession) (delays []time.Duration, err error) {
	const samples = 200
	defer live.keepWriting()()
	var pending claudefile.Call
	for i := range samples {
		if err := b.wait(between()); err != nil {
			return nil, err
		}
		probe := fmt.Sprintf("probe%04d", i)
		live.writing.Lock()
		if i > 0 {
			live.agents[0].Result(pending, "ok")
		}
		pending = claudefile.NewCall("Bash", claudefile.Input{Command: probe})
		written := time.Now()
		reply(live.agents[0], pending)
		live.writing.Unlock()
		shown, err := s.awaitText(probe)
		if err != nil {
			return nil, err
		}
		delays = append(delays, shown.Sub(written))
	}
	return delays, nil
}

func (b *bench) keys(h *home) ([]row, error) {
	const agents = 10_000
	s, _, err := h.openFleet(agents)
	if err != nil {
		return nil, err
	}
	defer s.close()
	delays, err := b.timeJumps(s, agentName(agents-1), agentName(20))
	if err != nil {
		return nil, err
	}
	return []row{
		within("A key to its frame, with 10,000 agents listed, p99", percentile(delays, 99), 16*time.Millisecond),
	}, nil
}

// timeJumps goes between the two ends of the tree, so that every row changes.
func (b *bench) timeJumps(s *screen, atBottom, atTop string) (delays []time.Duration, err error) {
	const samples = 400
	jumps := [][2]string{{"G", atBottom}, {"g", atTop}}
	for i := range samples {
		if err := b.wait(between()); err != nil {
			return nil, err
		}
		took, err := s.press(jumps[i%2][0], jumps[i%2][1])
		if err != nil {
			return nil, err
		}
		delays = append(delays, took)
	}
	return delays, nil
}
