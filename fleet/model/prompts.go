package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"fleettop/fleet"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// callSlack is how long after the prompt that it led to a line can be timed.
const callSlack = time.Second

// pendingCall is a tool call that has no result, with the agent that made it, which is nil for the main thread.
type pendingCall struct {
	digest.Call
	by     *node
	thread string
}

func (b *builder) pendingCalls() (calls []pendingCall) {
	add := func(by *node, id string, thread *digest.Thread) {
		for _, call := range thread.Pending() {
			calls = append(calls, pendingCall{call, by, id})
		}
	}
	if b.main.latest != nil {
		add(nil, b.session.ID, b.main.latest)
	}
	for _, n := range b.nodes {
		if !n.Status.Ended() {
			add(n, n.ID, n.latest)
		}
	}
	return calls
}

// findPrompts lists the calls that wait for the user. The hook says which they are. Without it,
// that is taken to be the last unanswered call before Claude Code began to wait.
func (b *builder) findPrompts() {
	s := b.session
	shown := s.Status == fleet.SessionWaiting
	if !shown && !slices.ContainsFunc(b.evidence.Prompts, func(p fleet.Prompt) bool { return p.Hidden }) {
		return
	}
	calls := b.pendingCalls()
	for _, prompt := range b.unanswered(calls) { // the open ones come first
		if at := callOf(prompt, calls); at >= 0 && (shown || prompt.Hidden) {
			b.addPrompt(calls[at], prompt)
			calls = slices.Delete(calls, at, at+1)
		}
	}
	if shown && !slices.ContainsFunc(s.Needs, func(need fleet.Need) bool { return !need.Prompt.Hidden }) {
		b.guessPrompt(calls)
	}
	if len(s.Needs) > 0 {
		s.Status = fleet.SessionWaiting
	}
}

// unanswered leaves out the prompts from before Claude Code last began to wait, if a later one explains that.
// Their calls may still run, and nothing else shows that they were allowed.
func (b *builder) unanswered(calls []pendingCall) []fleet.Prompt {
	const showLag = 3 * time.Second
	if b.state.process == nil {
		return b.evidence.Prompts
	}
	isEarlier := func(p fleet.Prompt) bool { return p.At.Add(showLag).UnixMilli() < b.state.process.StatusAt }
	explains := func(p fleet.Prompt) bool { return !isEarlier(p) && !p.Hidden && callOf(p, calls) >= 0 }
	if !slices.ContainsFunc(b.evidence.Prompts, explains) {
		return b.evidence.Prompts
	}
	return slices.DeleteFunc(slices.Clone(b.evidence.Prompts), func(p fleet.Prompt) bool {
		return isEarlier(p) && !p.Open()
	})
}

// callOf finds the call that a prompt is for. Another hook may have changed its arguments.
func callOf(prompt fleet.Prompt, calls []pendingCall) int {
	mayBe := func(call pendingCall) bool {
		return call.thread == prompt.Thread && call.Tool == prompt.Tool &&
			call.At <= prompt.At.Add(callSlack).UnixMilli()
	}
	at := slices.IndexFunc(calls, func(call pendingCall) bool {
		return mayBe(call) && call.Summary() == prompt.Summary
	})
	if at < 0 && (prompt.Open() || prompt.Summary == "") {
		return slices.IndexFunc(calls, mayBe)
	}
	return at
}

func (b *builder) guessPrompt(calls []pendingCall) {
	s := b.session
	process := b.state.process
	var guess pendingCall
	for _, call := range calls {
		before := process.StatusAt == 0 || call.At <= process.StatusAt+callSlack.Milliseconds()
		if before && call.At >= guess.At && !digest.IsSpawnTool(call.Tool) {
			guess = call
		}
	}
	if guess.Tool == "" { // such as a dialog of Claude Code's own
		s.Now = cmp.Or(process.WaitingFor, "waits for you")
		b.state.volatile = true
		if b.now-process.StatusAt > callSlack.Milliseconds() { // or its call is still to be written
			topic := fmt.Sprint(s.ID, " waits ", process.StatusAt)
			s.Needs = append(s.Needs, fleet.Need{
				ID: fleet.NeedID(topic), Topic: topic, Kind: fleet.NeedQuestion, Since: timeOf(process.StatusAt),
				Text: s.Now, Prompt: &fleet.Prompt{Thread: s.ID},
			})
		}
		return
	}
	at := timeOf(max(process.StatusAt, guess.At))
	b.addPrompt(guess, fleet.Prompt{Thread: guess.thread, Tool: guess.Tool, Summary: guess.Summary(), At: at})
}

func topicOf(thread string, call uint64) string { return fmt.Sprint(thread, " ", call) }

// CallTopic is the topic of the need that a thread's tool call has.
func CallTopic(thread, callID string) string { return topicOf(thread, xxhash.Sum64String(callID)) }

func (b *builder) addPrompt(call pendingCall, prompt fleet.Prompt) {
	s := b.session
	need := fleet.Need{
		Topic: topicOf(call.thread, call.ID), Kind: fleet.NeedPermission, Since: prompt.At, Prompt: &prompt,
		Text: s.Relative(strings.TrimSpace(prompt.Tool + " " + cmp.Or(prompt.Summary, call.Summary()))),
	}
	need.ID = fleet.NeedID(cmp.Or(prompt.Request, need.Topic))
	now := "permission: " + need.Text
	if prompt.Tool == claudefs.QuestionTool {
		need.Kind = fleet.NeedQuestion
		need.Text = cmp.Or(prompt.Summary, call.Summary(), "a question")
		now = "asks: " + need.Text
	}
	if len(s.Needs) == 0 {
		s.Now = now
	}
	if n := call.by; n != nil {
		need.AgentID = n.ID
		n.Now = now
		if n.Status == fleet.Running {
			n.Status = fleet.Waiting
		}
	}
	s.Needs = append(s.Needs, need)
}
