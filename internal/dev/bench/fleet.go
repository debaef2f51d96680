package main

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/internal/demo/claudefile"
)

const liveTitle = "Live benchmark"

// liveSession is a session whose process is this one. A home can have only one.
type liveSession struct {
	*claudefile.Session
	agents  []*claudefile.Thread
	writing sync.Mutex
}

func (h *home) startSession(cwd string, agents int) (*liveSession, error) {
	s := &liveSession{Session: claudefile.NewSession(h.claudeDir(), cwd, claudefile.NewUUID())}
	s.SetStatus(fleet.SessionBusy)
	s.Main.Prompt("Start the agents.")
	s.Title(liveTitle)
	for range agents {
		s.spawn(s.Main, 1)
	}
	if agents == 0 {
		reply(s.Main)
		s.SetStatus(fleet.SessionIdle)
	}
	return s, s.Err()
}

// keepWriting has each agent but the first write a line a second.
func (s *liveSession) keepWriting() (stop func()) {
	const linesPerTurn = 3
	agents := len(s.agents)
	ticker := time.NewTicker(max(5*time.Millisecond, linesPerTurn*time.Second/time.Duration(agents)))
	done := make(chan struct{})
	go func() {
		defer ticker.Stop()
		for began, turns := time.Now(), 0; ; {
			select {
			case done <- struct{}{}:
				return
			case <-ticker.C:
			}
			s.writing.Lock()
			for ; turns < int(time.Since(began).Seconds()*float64(agents)/linesPerTurn); turns++ {
				work(s.agents[1+turns%(agents-1)], fmt.Sprint("file-", turns), 2000)
			}
			s.writing.Unlock()
		}
	}()
	return func() { <-done }
}

func agentName(i int) string { return fmt.Sprintf("job-%05d", i) }

func (s *liveSession) spawn(parent *claudefile.Thread, depth int) *claudefile.Thread {
	name := agentName(len(s.agents))
	input := claudefile.Input{
		Description: name, Prompt: "Look into " + name + ".", AgentType: "general-purpose", Background: true,
	}
	call := claudefile.NewCall("Agent", input)
	reply(parent, call)
	agent := parent.Spawn(call, input, depth)
	work(agent, name, 200)
	s.agents = append(s.agents, agent)
	return agent
}

func reply(thread *claudefile.Thread, calls ...claudefile.Call) {
	thread.Reply(claudefile.Sonnet, claudefile.Usage{Input: 5, Output: 100, CacheRead: 20_000, CacheWrite: 300},
		"Next.", calls...)
}

// work writes one turn: a reply in two lines, and a tool's result of the given size.
func work(thread *claudefile.Thread, subject string, resultSize int) {
	const line = "a line of a file, with \"quotes\" to escape\n"
	call := claudefile.NewCall("Read", claudefile.Input{FilePath: subject})
	reply(thread, call)
	thread.Result(call, strings.Repeat(line, resultSize/len(line)+1))
}
