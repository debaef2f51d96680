package hook

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/dev/gaterig"
	"fleettop/internal/dev/testenv"
)

func stopped(r gaterig.Rig, agents ...string) (stopped []string) {
	for _, agent := range agents {
		if decide(r, callOf(r, PreToolUse, agent, "Bash")).Stop != "" {
			stopped = append(stopped, agent)
		}
	}
	return stopped
}

func TestAKillCoversItsSubtreeAndNothingElse(t *testing.T) {
	for target, want := range map[string][]string{
		"top": {"top", "mid", "leaf"}, "mid": {"mid", "leaf"}, "wf_1": {"flow"},
	} {
		r := gaterig.New(t)
		r.MustPlace(r.NewMark(fleet.MarkKill, target))
		if got := stopped(r, "", "top", "mid", "leaf", "other", "flow", "unknown", "../x"); !slices.Equal(got, want) {
			t.Errorf("killing %s stops %q, want %q", target, got, want)
		}
	}
}

func TestAKillFindsParentsThatMetaFilesDoNotName(t *testing.T) {
	r := gaterig.New(t)
	dir := r.Root + "/projects/p/s1/subagents/"
	r.Write(dir+"agent-old.meta.json", `{"toolUseId":"toolu_1"}`)
	r.Write(dir+"agent-older.meta.json", `{"toolUseId":"toolu_2"}`)
	r.Write(dir+"agent-mid.jsonl", strings.Repeat(" ", 256<<10-4)+`"toolu_1"`) // across two reads
	r.Write(dir+"agent-other.jsonl", `"toolu_12"`)
	r.Write(dir+"agent-ping.meta.json", `{"parentAgentId":"pong"}`)
	r.Write(dir+"agent-pong.meta.json", `{"parentAgentId":"ping"}`)
	r.MustPlace(r.NewMark(fleet.MarkKill, "top"))
	if got := stopped(r, "old", "older", "ping"); !slices.Equal(got, []string{"old"}) {
		t.Errorf("stopped %q", got)
	}
}

func TestReplies(t *testing.T) {
	r := gaterig.New(t)
	serve := func(event, agent, tool string) string {
		var out strings.Builder
		in := fmt.Sprintf(`{"session_id":"s1","transcript_path":%q,"hook_event_name":%q,"agent_id":%q,"tool_name":%q}`,
			r.Owner.Transcript, event, agent, tool)
		testenv.Check(t, Serve(t.Context(), r.Store, os.Getpid(), strings.NewReader(in), &out))
		return strings.TrimSpace(out.String())
	}
	r.MustPlace(r.NewMark(fleet.MarkKill, "top"), r.NewMark(fleet.MarkFreeze, "s1"))
	const why = `"Stopped by fleettop. Because."`
	for got, want := range map[string]string{
		serve(PreToolUse, "leaf",
			"Bash"): `{"continue":false,"stopReason":` + why + `,"hookSpecificOutput":{"hookEventName":"PreToolUse",` +
			`"permissionDecision":"deny","permissionDecisionReason":` + why + `}}`,
		serve(PostToolBatch, "leaf",
			""): `{"continue":false,"stopReason":` + why + `}`,
		serve(PreToolUse, "other", "Bash") + serve(PermissionRequest, "leaf", "Bash"): "",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	for _, tool := range []string{"Agent", "Task", "Workflow", "SendMessage"} {
		got := serve(PreToolUse, "other", tool)
		if !strings.Contains(got, `"deny"`) || strings.Contains(got, "continue") {
			t.Errorf("%s in a frozen session gets %s", tool, got)
		}
	}
}

func TestASessionsMarksFollowItsProcessAndNoOther(t *testing.T) {
	r := gaterig.New(t)
	cleared := callOf(r, PreToolUse, "", "Bash")
	cleared.SessionID, cleared.Transcript = "s2", r.Root+"/projects/p/s2.jsonl"
	reused := r.NewMark(fleet.MarkHalt, "s1")
	reused.Owner.Process.Start = "Thu Aug 27 13:27:17 2026"
	if r.MustPlace(reused); decide(r, cleared) != (answer{}) {
		t.Error("a mark held a process that only has the same pid")
	}
	if r.MustPlace(r.NewMark(fleet.MarkHalt, "s1"), r.NewMark(fleet.MarkKill, "wf_1")); decide(r, cleared).Stop == "" {
		t.Error("/clear shook off the mark")
	}
	if cleared.Tool = stopTool; decide(r, cleared) != (answer{}) {
		t.Error("the plugin's stop was refused")
	}
	if cleared.AgentID = "flow"; decide(r, cleared).Stop == "" {
		t.Error("a workflow's agent was lost in the earlier session's folder")
	}
}

func TestTheParentIsToldNotToRestart(t *testing.T) {
	r := gaterig.New(t)
	kill := r.NewMark(fleet.MarkKill, "mid")
	kill.Parent = "top"
	r.MustPlace(kill)
	notified, returned := callOf(r, UserPromptSubmit, "", ""), callOf(r, PostToolUse, "top", "Agent")
	notified.Prompt, returned.Response = "<task-notification><task-id>leaf</task-id>", []byte(`{"agentId":"mid"}`)
	for i, step := range []struct {
		call Call
		told bool
	}{
		{callOf(r, PostToolBatch, "top", ""), true}, {callOf(r, PostToolBatch, "top", ""), false},
		{callOf(r, SubagentStart, "top", ""), true},
		{returned, true}, {notified, true}, {callOf(r, UserPromptSubmit, "", ""), false},
		{callOf(r, PostToolBatch, "other", ""), false},
	} {
		if note := decide(r, step.call).Note; strings.Contains(note, "Do not restart") != step.told {
			t.Errorf("step %d has the note %q", i, note)
		}
	}
}

func TestAPauseHoldsUntilItIsLiftedOrKilled(t *testing.T) {
	r := gaterig.New(t)
	reader := r.Reader(r.Dirs.Config)
	for _, kill := range []bool{false, true} {
		r.MustPlace(r.NewMark(fleet.MarkPause, "top"))
		decision := make(chan answer)
		go func() { decision <- decide(r, callOf(r, PreToolUse, "leaf", "Bash")) }()
		testenv.WaitFor(t, "the hold", func() bool {
			return slices.Equal(reader.Read().Evidence.Held, []string{"leaf"})
		})
		if kill {
			r.MustPlace(r.NewMark(fleet.MarkKill, "mid"))
		} else {
			testenv.Check(t, r.Lift(func(control.Mark, control.Order) bool { return true }))
		}
		if got := <-decision; (got.Stop != "") != kill || len(reader.Read().Evidence.Held) > 0 {
			t.Errorf("killed: %v, and the verdict is %+v", kill, got)
		}
	}
}

func TestADamagedOrOutlivedPauseHoldsNothing(t *testing.T) {
	r := gaterig.New(t)
	outlived := r.NewMark(fleet.MarkPause, "s1")
	outlived.Owner.Process.Start = "Thu Aug 27 13:27:17 2026"
	r.MustPlace(outlived)
	for agent, content := range map[string]string{
		"top": "", "mid": `{"version":1,"data":{}}`, "leaf": `{"version":9}`,
	} {
		r.Write(r.Path(control.MarksDir, "pause,"+agent+","), content)
	}
	if got := decide(r, callOf(r, PreToolUse, "leaf", "Bash")); got != (answer{}) {
		t.Errorf("the verdict is %+v", got)
	}
}

func TestSpawnsAtOnceCannotPassTheLimit(t *testing.T) {
	r := gaterig.New(t)
	r.Write(r.Dirs.Config+"/config.toml", "[[rule]]\nagents = 8")
	testenv.Check(t, r.AdoptConfig(r.Dirs.Config))
	var allowed atomic.Int32
	var spawns sync.WaitGroup
	for range 20 {
		spawns.Go(func() {
			if decide(r, callOf(r, PreToolUse, "", "Agent")).Deny == "" {
				allowed.Add(1)
			}
		})
	}
	if spawns.Wait(); allowed.Load() != 3 {
		t.Errorf("%d spawns were added to 5 agents", allowed.Load())
	}
}

func TestTheHookTellsATypedPromptFromAWakeUp(t *testing.T) {
	for name, test := range map[string]struct {
		prompt           string
		typed, scheduled time.Duration // after the halt
		goes             bool
	}{
		"typed":                     {"go on", time.Second, -time.Hour, true},
		"a notification":            {"<task-notification>", time.Second, -time.Hour, false},
		"a timer":                   {"check again", -time.Hour, time.Second, false},
		"a timer after a command":   {"check again", time.Millisecond, time.Second, false},
		"a wake-up of unknown kind": {"check again", -time.Hour, -time.Hour, false},
	} {
		r := gaterig.New(t)
		r.MustPlace(r.NewMark(fleet.MarkHalt, "s1"))
		now := time.Now()
		r.Write(fmt.Sprint(r.Root, "/sessions/", os.Getpid(), ".json"), fmt.Sprintf(
			`{"version":"2.1.358","entrypoint":"cli","promptedAt":%d,"cronRuns":[{"ranAt":%d}]}`,
			now.Add(test.typed).UnixMilli(), now.Add(test.scheduled).UnixMilli()))
		call := callOf(r, UserPromptSubmit, "", "")
		call.Prompt = test.prompt
		if answer := decide(r, call); (answer.Stop == "") != test.goes || (len(r.Marks()) == 0) != test.goes {
			t.Errorf("%s gets %+v, and leaves the marks %+v", name, answer, r.Marks())
		}
	}
}

func TestAKilledWorkflowsNextAgentIsNeverAnswered(t *testing.T) {
	r := gaterig.New(t)
	r.Write(r.Root+"/projects/p/s1/subagents/workflows/wf_1/journal.jsonl", `{"type":"started","agentId":"next"}`)
	r.MustPlace(r.NewMark(fleet.MarkKill, "wf_1"))
	ctx, abandon := context.WithCancel(t.Context())
	answer := make(chan answer)
	go func() { answer <- answerHook(ctx, r.Store, os.Getpid(), callOf(r, SubagentStart, "next", "")) }()
	reader := r.Reader(r.Dirs.Config)
	testenv.WaitFor(t, "the hold", func() bool {
		return slices.Equal(reader.Read().Evidence.Held, []string{"next", "wf_1"})
	})
	abandon()
	<-answer
}

func TestMain(m *testing.M) {
	// These tests stand in for Claude Code, and must not be taken for a print run, which would be ended.
	_ = os.Unsetenv("CLAUDE_CODE_ENTRYPOINT")
	testenv.Main(m)
}

func callOf(r gaterig.Rig, event, agent, tool string) Call {
	return Call{SessionID: "s1", Transcript: r.Owner.Transcript, Event: event, AgentID: agent, Tool: tool}
}

func decide(r gaterig.Rig, call Call) answer {
	return answerHook(r.T.Context(), r.Store, os.Getpid(), call)
}
