package model

import (
	"cmp"
	"slices"

	"fleettop/fleet"
	"fleettop/sessionfs/digest"
)

// findWaiting picks out who the session's permission prompt is for. The hook says so. Without
// it, that is taken to be whoever made the last unanswered tool call before the prompt.
func (b *builder) findWaiting() {
	s := b.session
	if s.Status != fleet.SessionWaiting {
		return
	}
	s.Now = cmp.Or(b.state.process.WaitingFor, "waits for you")
	var guess *node
	var guessed digest.Call
	told := false
	consider := func(n *node, id string, thread *digest.Thread) {
		const slack = 1000 // a line can be timed just after the prompt that it led to
		for _, call := range thread.Pending() {
			asked := slices.ContainsFunc(b.evidence.Asking, func(q fleet.Question) bool {
				return q.ID == id && q.Tool == call.Tool && q.At.UnixMilli()+slack >= call.At
			})
			before := b.state.process.StatusAt == 0 || call.At <= b.state.process.StatusAt+slack
			if asked {
				told = true
				b.markWaiting(n, call)
			} else if before && call.At >= guessed.At && !digest.IsSpawnTool(call.Tool) {
				guess = n
				guessed = call
			}
		}
	}
	if b.main.latest != nil {
		consider(nil, s.ID, b.main.latest)
	}
	for _, n := range b.nodes {
		if !n.Status.Ended() {
			consider(n, n.ID, n.latest)
		}
	}
	if !told && guessed.Tool != "" {
		b.markWaiting(guess, guessed)
	}
}

func (b *builder) markWaiting(n *node, call digest.Call) {
	now := "permission: " + call.Text()
	if call.Tool == "AskUserQuestion" {
		now = "asks you a question"
	}
	if n == nil {
		b.session.Now = now
		return
	}
	n.Now = now
	if n.Status == fleet.Running {
		n.Status = fleet.Waiting
	}
}
