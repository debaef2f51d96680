package demo

import (
	"cmp"
	"time"

	"fleettop/fleet"
	"fleettop/internal/demo/claudefile"
	"fleettop/internal/demo/hooks"
)

// trouble is a small session in which each agent has gone wrong in a different way.
func trouble() scene {
	return scene{
		name: "trouble", project: "api", title: "Fix flaky checkout tests", began: 24 * time.Minute,
		prompt: "The checkout tests fail one run in five. Find out why and fix them.",
		play: func(main *agent) {
			main.browse("checkout", 4)
			main.spawn(explorer("cart"), explorer("orders"), explorer("tax"))
			main.spawn(
				role{
					description: "make the retry test pass", prompt: "Get retry.test.ts to pass.",
					model: claudefile.Sonnet, work: loop,
				},
				role{
					description: "reset the test database", prompt: "Give the tests a clean database.",
					model: claudefile.Sonnet, work: askPermission,
				},
				role{
					description: "bisect the failure", prompt: "Find the commit that made checkout flaky.",
					agentType: "debugger", work: abandonChild,
				},
			)
		},
	}
}

func loop(a *agent) {
	a.browse("retry", 3)
	for a.working() {
		a.use(bash("npm test -- retry.test.ts",
			"FAIL retry.test.ts\n  ● gives up after three tries: timed out after 5000 ms"))
	}
}

func askPermission(a *agent) {
	a.browse("db", 3)
	call := claudefile.NewCall("Bash", claudefile.Input{Command: "dropdb shop_test && createdb shop_test"})
	a.reply("", call)
	a.showPrompt(true)
	// Unlike Claude Code it asks the hook again and again, since the demo has no dialog of its own.
	var reply hooks.Reply
	for a.working() && reply.Specific.Verdict.Behavior == "" && !a.hook("PreToolUse", call).Denies() {
		a.sleep(time.Second)
		reply = a.askHook(call)
	}
	a.showPrompt(false)
	if verdict := reply.Specific.Verdict; verdict.Behavior == "allow" {
		a.file.Result(call, "CREATE DATABASE")
	} else {
		a.file.Failure(call, cmp.Or(verdict.Message, "Not run."))
	}
	a.browse("db", 2)
}

// askHook shows no prompt for as long as the hook waits for an answer.
func (a *agent) askHook(call claudefile.Call) hooks.Reply {
	waiting := true
	a.session.clock.start(func(t *task) {
		if t.sleep(300 * time.Millisecond); waiting {
			a.showPrompt(false)
		}
	})
	reply := a.hook("PermissionRequest", call)
	waiting = false
	a.showPrompt(reply.Specific.Verdict.Behavior == "")
	return reply
}

func (s *session) showPrompt(shown bool) {
	s.asking = shown
	s.setStatus(fleet.SessionIdle)
}

func abandonChild(a *agent) {
	a.browse("checkout", 3)
	a.spawn(role{
		description: "test each commit", prompt: "Run the checkout tests on each commit of the last month.",
		model: claudefile.Haiku,
		work:  func(child *agent) { child.browse("history", endless) },
	})
	a.fail("API Error: 529 Overloaded")
}
