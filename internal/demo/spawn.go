package demo

import (
	"cmp"
	"fmt"
	"time"

	"fleettop/fleet"
	"fleettop/internal/demo/claudefile"
)

// role is what an agent is spawned to do.
type role struct {
	description string
	prompt      string
	agentType   string // general-purpose if empty
	model       string // the parent's if empty
	work        func(*agent)
}

// ending is the word to a parent that one of its children has ended.
type ending struct {
	notification claudefile.Notification
	stopped      bool
}

// spawn starts background agents in one response, and returns how many the caps and the hook let start.
func (a *agent) spawn(roles ...role) (started int) {
	if !a.working() {
		return 0
	}
	inputs := make([]claudefile.Input, len(roles))
	calls := make([]claudefile.Call, len(roles))
	for i, r := range roles {
		inputs[i] = claudefile.Input{
			Description: r.description, Prompt: r.prompt, AgentType: cmp.Or(r.agentType, "general-purpose"),
			Background: true,
		}
		calls[i] = claudefile.NewCall("Agent", inputs[i])
	}
	a.reply("I will hand this out, to go faster.", calls...)
	for i, call := range calls {
		switch {
		case a.stopped || !a.allowed(call):
		case a.slots >= concurrencyCap:
			a.file.Failure(call, capRefusal)
		default:
			started++
			a.startChild(roles[i], call, a.file.Spawn(call, inputs[i], a.depth+1))
			a.sleep(40 * time.Millisecond) // so that siblings are always listed in this order
		}
	}
	return started
}

func (a *agent) startChild(r role, call claudefile.Call, file *claudefile.Thread) {
	a.slots++
	a.spawned++
	a.children++
	a.session.clock.start(func(t *task) {
		child := a.newAgent(t, file, cmp.Or(r.model, a.model))
		r.work(child)
		result := "Finished: " + r.description + "."
		child.finish(result)
		n := claudefile.Notification{
			TaskID: file.AgentID, CallID: call.ID, Status: "completed",
			Summary: fmt.Sprintf("Agent %q finished", r.description), Result: result,
		}
		if child.failure != "" {
			n.Status = "failed"
			n.Summary = fmt.Sprintf("Agent %q failed: %s", r.description, child.failure)
			n.Result = ""
		}
		a.files.Notify(n)
		a.slots--
		a.children--
		a.news = append(a.news, ending{n, child.stopped})
	})
}

func (a *agent) newAgent(t *task, file *claudefile.Thread, model string) *agent {
	return &agent{task: t, session: a.session, file: file, model: model, depth: a.depth + 1, context: 9_000}
}

// nextEnding ends the agent's turn until a child ends. It returns false if there is none to wait for.
func (a *agent) nextEnding() (ending, bool) {
	if a.stopped || a.failure != "" || a.children+len(a.news) == 0 {
		return ending{}, false
	}
	if len(a.news) == 0 {
		a.reply("Waiting for the agents to report.")
		a.park()
	}
	next := a.news[0]
	a.news = a.news[1:]
	a.file.Prompt(next.notification.String())
	return next, true
}

// park waits for news. An agent that only waits holds no slot.
func (a *agent) park() {
	if a.depth > 0 {
		a.slots--
		defer func() { a.slots++ }()
	} else {
		a.setStatus(fleet.SessionIdle)
		defer a.setStatus(fleet.SessionBusy)
	}
	a.until(func() bool { return len(a.news) > 0 })
}
