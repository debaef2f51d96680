package demo

import (
	"fmt"
	"os"
	"strings"
	"time"

	"fleettop/internal/demo/claudefile"
	"fleettop/internal/demo/hooks"
	claudefs "fleettop/sessionfs/claude"
)

// agent is a simulated agent or main thread. Once it has stopped, its steps do nothing.
type agent struct {
	*task
	*session
	file    *claudefile.Thread
	model   string
	depth   int
	context int64 // tokens that each request reads from the cache

	replies    int
	stopped    bool // by the hook
	wrappingUp bool
	failure    string // the API error that ended it
	children   int    // that have not ended
	news       []ending
}

// step is a tool call and what it returns.
type step struct {
	tool   string
	input  claudefile.Input
	output string
}

const (
	replyTime      = 2000 * time.Millisecond
	toolTime       = 900 * time.Millisecond
	briskFor       = 4 * time.Minute
	easyToolTime   = 20 * time.Second
	largestContext = 90_000
)

// working reports whether the agent should take another step.
func (a *agent) working() bool {
	return !a.stopped && !a.wrappingUp && a.failure == "" && a.age() < workingDay
}

// reply thinks and then writes one response.
func (a *agent) reply(text string, calls ...claudefile.Call) {
	// Before the demo opens, fewer and larger replies stand for the same work in less writing.
	scale := int64(1)
	switch {
	case !a.live:
		scale = 40
	case a.age() < -time.Minute:
		scale = 8
	}
	thinking := replyTime * time.Duration(scale)
	a.replies++
	if len(calls) == 0 || a.replies == 1 {
		thinking /= 5
	}
	a.sleep(a.about(thinking))
	usage := claudefile.Usage{
		Input:      2 + a.random.Int64N(8),
		Output:     scale * (40 + a.random.Int64N(160)),
		CacheRead:  a.context,
		CacheWrite: scale * (80 + a.random.Int64N(400)),
	}
	a.context = min(a.context+usage.CacheWrite, largestContext)
	a.file.Reply(a.model, usage, text, calls...)
}

func (a *agent) hook(name string, call claudefile.Call) (reply hooks.Reply) {
	if a.age() < 0 {
		return reply
	}
	event := hooks.Event{
		Name: name, SessionID: a.files.ID, Transcript: a.files.Main.Path, Cwd: a.files.Cwd,
		AgentID: a.file.AgentID, Tool: call.Tool, Input: call.Input, CallID: call.ID,
	}
	settings, _ := os.ReadFile(a.settings) // no settings, no hooks
	if commands := hooks.Commands(settings, event); commands != nil {
		a.await(func() { reply = hooks.Run(commands, event) })
	}
	return reply
}

// allowed asks the hook about a call, and records a refusal or a stop.
func (a *agent) allowed(call claudefile.Call) bool {
	reply := a.hook("PreToolUse", call)
	if reply.Denies() {
		a.file.Failure(call, reply.Specific.Reason)
	}
	a.obey("PreToolUse", call, reply)
	return !reply.Denies() && !a.stopped
}

func (a *agent) obey(event string, call claudefile.Call, reply hooks.Reply) {
	if told := reply.Specific.Context; told != "" && a.depth > 0 {
		a.file.Prompt(told)
	}
	if strings.Contains(reply.Specific.Context+reply.Specific.Reason, claudefs.WrapUpText) {
		a.wrappingUp = true
	}
	if reply.Stops() && !a.stopped {
		a.stopped = true
		a.file.StoppedByHook(event, call, reply.StopReason)
	}
}

// use calls a tool that takes about the usual time. A demo that is left open eases off to the
// pace of real agents, so as not to fill its folder.
func (a *agent) use(s step) {
	a.useWhile(s, func(call claudefile.Call) {
		a.sleep(a.about(toolTime))
		if a.age() > briskFor {
			a.linger(call, a.about(easyToolTime))
		}
	})
}

// useWhile calls a tool that takes as long as run does.
func (a *agent) useWhile(s step, run func(claudefile.Call)) {
	if !a.working() {
		return
	}
	call := claudefile.NewCall(s.tool, s.input)
	a.reply("", call)
	if !a.allowed(call) {
		return
	}
	run(call)
	a.file.Result(call, s.output)
	a.obey("PostToolBatch", call, a.hook("PostToolBatch", call))
}

// linger keeps a call pending for a time. It ends early once the hook would refuse it, so
// that a kill in the demo does not wait on a command that takes an hour.
func (a *agent) linger(call claudefile.Call, d time.Duration) {
	for end := a.age() + d; a.age() < end && a.working() && !a.hook("PreToolUse", call).Denies(); {
		a.sleep(3 * time.Second)
	}
}

// fail ends the agent with an API error.
func (a *agent) fail(message string) {
	if a.working() {
		a.sleep(a.about(replyTime))
		a.failure = message
		a.file.APIError(message)
	}
}

// finish waits for the agent's children and gives its last reply.
func (a *agent) finish(result string) {
	for _, more := a.nextEnding(); more; _, more = a.nextEnding() {
	}
	if a.wrappingUp {
		result = fmt.Sprintf("Stopped early, as asked, after %d steps. What I have read so far agrees.", a.replies)
	}
	if !a.stopped && a.failure == "" {
		a.reply(result)
	}
}
