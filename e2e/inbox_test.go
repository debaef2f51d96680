package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"fleettop/fleet/control/claude/install"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

type inboxItem struct {
	ID, Kind, Text, Call, Closed string
	AgentID                      string `json:"agent_id"`
}

func (r *controlRig) inbox() []inboxItem {
	return testenv.JSON[struct{ Items []inboxItem }](r.Env, "inbox", "--json").Items
}

// awaitItem waits for an item that can be answered.
func (r *controlRig) awaitItem(kind, text string) (found inboxItem) {
	r.t.Helper()
	if !testenv.Eventually(testenv.Patience, func() bool {
		for _, found = range r.inbox() {
			if found.Kind == kind && strings.Contains(found.Text, text) && found.Closed == "" {
				return true
			}
		}
		return false
	}) {
		r.t.Fatalf("no %s about %q in %+v", kind, text, r.inbox())
	}
	return found
}

// inboxStart starts a session that has to ask before any command, with the hook and, if the route has it, the plugin.
func inboxStart(t *testing.T, route controlRoute, script scriptedapi.Script) *controlRig {
	rig := &controlRig{Claude: testenv.NewClaude(t, route.version, script), t: t}
	rig.Write(rig.Settings, "{}")
	rig.do("hooks", "install")
	if !route.plugin {
		testenv.Check(t, os.RemoveAll(install.PluginPath(rig.ClaudeDir)))
	}
	rig.begin()
	return rig
}

// inboxCalls makes one call in each reply, and then ends its turn.
func inboxCalls(calls ...scriptedapi.ToolCall) scriptedapi.Script {
	return func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Turn < len(calls) {
			return scriptedapi.Use(calls[r.Turn])
		}
		return scriptedapi.Say("All is done.")
	}
}

func TestInboxApprovesAndDeniesOneCallEach(t *testing.T) {
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := inboxStart(t, route,
			inboxCalls(scriptedapi.Bash("touch one\ntouch two"), scriptedapi.Bash("touch three")))
		first := rig.awaitItem("permission", "touch one")
		rig.session.WaitText("Do you want to proceed?")
		if !strings.Contains(first.Call, "touch two") || controlExists(rig.Path("one")) {
			t.Fatalf("the inbox has %+v, or the command has run", first)
		}
		began := time.Now()
		rig.do("approve", first.ID)
		second := rig.awaitItem("permission", "touch three")
		t.Logf("measured: the next request came %v after approve began", rig.API.Turns()[1].Start.Sub(began))
		if again := rig.Run("fleettop", "approve", "--yes", first.ID); again.Code == 0 {
			t.Errorf("an id was good twice: %v", again)
		}
		rig.do("deny", second.ID, "use the other file")
		rig.awaitTold("use the other file")
		if !controlExists(rig.Path("two")) || controlExists(rig.Path("three")) {
			t.Error("not just the approved command has run")
		}
		rig.do("dismiss", rig.awaitItem("finished", "All is done.").ID)
		if left := rig.inbox(); len(left) != 0 {
			t.Errorf("the inbox still has %+v", left)
		}
	})
}

func TestInboxPicksAnOption(t *testing.T) {
	type option struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	}
	ask := scriptedapi.Tool("AskUserQuestion", map[string][]map[string]any{"questions": {{
		"question": "Which cache?", "header": "Cache", "multiSelect": false,
		"options": []option{{"Redis", "Shared"}, {"Memory", "Local"}},
	}}})
	rig := inboxStart(t, controlByPlugin, inboxCalls(ask))
	rig.awaitItem("question", "Which cache?")
	ui := rig.Terminal(80, 24, "fleettop")
	ui.WaitText("1 waiting on you")
	ui.Press("I")
	ui.WaitText("enter answer")
	ui.Press("enter")
	ui.WaitText("your own answer")
	ui.Press("2")
	ui.Press("enter")
	rig.awaitTold(`Which cache?\"=\"Memory`)
}

func TestInboxGivesASessionAtRestItsNextPrompt(t *testing.T) {
	for _, route := range []controlRoute{controlByPlugin, controlByHook} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlStart(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
				switch {
				case strings.Contains(r.Latest, "try once more"):
					return scriptedapi.Say("Used Redis.")
				case strings.Contains(r.Latest, "take Redis"):
					return scriptedapi.Fail(400, "invalid_request_error", "the account is closed")
				}
				return scriptedapi.Say("I have looked. Redis or memory?")
			})
			rig.do("answer", rig.awaitItem("question", "Redis or memory?").ID, "take Redis")
			failed := rig.awaitItem("failed", "the account is closed").ID
			sweepWantText(t, rig.Run("fleettop", "answer", "--yes", failed, "/compact").Stderr, "is a command")
			rig.do("answer", failed, "/var/log has the cause; try once more")
			rig.awaitItem("finished", "Used Redis.")
		})
	}
}

func TestInboxAPromptAnsweredInBothPlacesIsAnsweredOnce(t *testing.T) {
	count := func(name string) scriptedapi.ToolCall { return scriptedapi.Bash("echo ran >> " + name) }
	rig := inboxStart(t, controlByPlugin, inboxCalls(count("one"), count("two"), count("three")))

	// In Claude Code first: the answer in fleettop must not fall on the next prompt.
	one := rig.awaitItem("permission", ">> one")
	rig.session.WaitText("Do you want to proceed?")
	inboxAllowInClaude(rig, "one")
	two := rig.awaitItem("permission", ">> two")
	if late := rig.Run("fleettop", "approve", "--yes", one.ID); late.Code == 0 || controlExists(rig.Path("two")) {
		t.Fatalf("a late approval: %v", late)
	}

	// At once, and at odds: fleettop says that it has denied only if the command has not run.
	rig.session.WaitText(">> two")
	deny := rig.Start("fleettop", "deny", "--yes", two.ID)
	rig.session.Press("enter")
	denied := deny.Wait()
	t.Log("the denial:", denied)
	goesOn := func() bool { return len(rig.API.Turns()) >= 3 }
	if denied.Code != 0 && !testenv.Eventually(5*time.Second, goesOn) { // neither answer has come through
		inboxAllowInClaude(rig, "two")
	}
	testenv.WaitFor(t, "the third call", goesOn)
	if ran := controlExists(rig.Path("two")); ran && denied.Code == 0 || rig.Read("one") != "ran\n" {
		t.Errorf("the command ran: %v; deny: %v", ran, denied)
	}
}

// inboxAllowInClaude presses enter until Claude Code, which ignores keys at first, has run the command.
func inboxAllowInClaude(rig *controlRig, makes string) {
	testenv.WaitFor(rig.t, "the command to run", func() bool {
		rig.session.Press("enter")
		return testenv.Eventually(5*time.Second, func() bool { return controlExists(rig.Path(makes)) })
	})
}

func TestInboxHoldsAnAgentsPromptOnlyWhileTheUserLooks(t *testing.T) {
	rig := inboxStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.AgentID != "":
			return inboxCalls(scriptedapi.Bash("touch one"), scriptedapi.Bash("touch two"))(r)
		case strings.Contains(r.Latest, "spawn now"):
			return scriptedapi.Use(scriptedapi.Spawn("toucher", "toucher"))
		}
		return scriptedapi.Say("Noted.")
	})
	ui := rig.Terminal(80, 24, "fleettop")
	ui.WaitText("1 finished")
	ui.Type("\x1b[O\x1b[I5")
	ui.WaitText("Noted.")
	rig.session.Submit("spawn now")
	if item := rig.awaitItem("permission", "touch one"); item.AgentID == "" {
		t.Errorf("it is not the agent's: %+v", item)
	}
	ui.WaitText("touch one")
	ui.Press("g")
	ui.WaitText("a approve")
	ui.Press("a")
	ui.WaitText("y approve")
	ui.Press("y")
	rig.awaitItem("permission", "touch two")

	ui.Type("\x1b[O") // the terminal loses the focus
	rig.session.WaitText("Do you want to proceed?")
	ui.WaitText("Answer this in Claude Code")
	if !controlExists(rig.Path("one")) || controlExists(rig.Path("two")) {
		t.Error("not just the approved command has run")
	}
}

func TestInboxRefusesAnAgentThatAnswersForTheUser(t *testing.T) {
	rig := inboxStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Prompt == "go" {
			return inboxCalls(scriptedapi.Bash("touch one"))(r)
		}
		return inboxCalls(scriptedapi.Bash(r.Prompt))(r)
	})
	asked := rig.awaitItem("permission", "touch one")
	for _, command := range []string{"fleettop approve -y %s", `env -i HOME="$HOME" PATH="$PATH" fleettop deny -y %s`} {
		rig.Print(fmt.Sprintf(command, asked.ID), "--allowedTools=Bash").Wait()
		turns := rig.API.Turns()
		if told := turns[len(turns)-1].Results; len(told) != 1 || !strings.Contains(told[0].Text, "tool call") {
			t.Errorf("%s: %+v", command, told)
		}
	}
	if rig.awaitItem("permission", "touch one").ID != asked.ID {
		t.Error("the prompt has been answered")
	}
}

func TestInboxNotifiesOfAnEndOnce(t *testing.T) {
	rig := controlNew(t, controlByPlugin, inboxCalls(scriptedapi.Bash("sleep 2")))
	rig.Write(rig.Config,
		fmt.Sprintf("[notify]\ncommand = 'echo \"$FLEETTOP_EVENT $FLEETTOP_MESSAGE\" >> %s'", rig.Path("told")))
	for range 2 {
		rig.Terminal(80, 24, "fleettop").WaitText("Fleet")
	}
	rig.begin()
	lines := func(count int) {
		testenv.WaitFor(t, "a notification", func() bool {
			return controlExists(rig.Path("told")) && strings.Count(rig.Read("told"), "\n") >= count
		})
	}
	lines(1)
	rig.session.Submit("again")
	lines(2)
	time.Sleep(time.Second)
	if told := rig.Read("told"); strings.Count(told, "\n") != 2 || strings.Count(told, "finished project") != 2 {
		t.Errorf("two turns, seen by two UIs, were told as:\n%s", told)
	}
}

func TestInboxSumsUpARunWhoseAgentsMostlyFailed(t *testing.T) {
	run := controlWorkflow(`await parallel(["good", "bad", "bad too"].map((name) => () => agent(name)))`)
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.AgentID == "":
			return inboxCalls(run)(r)
		case strings.HasSuffix(strings.TrimSpace(r.Prompt), "good"):
			return scriptedapi.Say("Fine.")
		}
		return scriptedapi.Fail(400, "invalid_request_error", "no")
	})
	testenv.WaitFor(t, "the run to be called failed", func() bool {
		return strings.Contains(rig.MustRun("fleettop", "inbox"), "2 of 3 agents failed")
	})
	rig.awaitItem("failed", "2 of 3 agents failed")
}
