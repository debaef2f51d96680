package model_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/model"
	"fleettop/fleet/price"
	"fleettop/internal/dev/fixture"
	"fleettop/sessionfs"
	claudefs "fleettop/sessionfs/claude"
)

// scene is one session's files with all else that the model is told.
type scene struct {
	model.NoEnvironment
	*fixture.Session
	t        *testing.T
	evidence fleet.Evidence
	layers   []claudefs.Layer
	meters   []*fleet.Meter
}

// newScene begins a busy session that this test's own process stands in for.
func newScene(t *testing.T) *scene {
	s := &scene{Session: fixture.NewSession(t, t.TempDir(), "s1"), t: t}
	s.Register(os.Getpid(), "busy")
	return s
}

func (s *scene) Layers(string, string, *claudefs.Registration) []claudefs.Layer { return s.layers }

func (s *scene) unregister() {
	if err := os.Remove(filepath.Join(s.Root, "sessions", fmt.Sprint(os.Getpid(), ".json"))); err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) mark(kind fleet.MarkKind, id string) {
	s.Now = s.Now.Add(time.Millisecond)
	s.evidence.Marks = append(s.evidence.Marks, fleet.Mark{Kind: kind, Target: id, At: s.Now})
}

// snapshot reads the files as they stand at the scene's own time.
func (s *scene) snapshot() *fleet.Snapshot {
	m, store := model.New(price.NewList(nil), s), sessionfs.NewStore([]string{s.Root}, "")
	var mu sync.Mutex
	store.Load(context.Background(), sessionfs.Want{All: true}, func(batch sessionfs.Batch) {
		mu.Lock()
		defer mu.Unlock()
		changes, _ := store.Adopt(batch)
		for _, change := range changes {
			m.Apply(change)
		}
	})
	m.SetRegistry(store.Registry())
	m.SetEvidence(s.evidence)
	m.SetMeters(s.meters)
	m.Update(s.Now)
	return m.Snapshot(s.Now)
}

func (s *scene) session() *fleet.Session { return s.snapshot().Sessions[0] }

// expect checks each agent's status, parents first, and the slots held.
func (s *scene) expect(want string, slots int) {
	s.t.Helper()
	session := s.session()
	var got []string
	for _, agent := range session.Agents {
		got = append(got, agent.ID+"="+string(agent.Status))
	}
	if strings.Join(got, " ") != want || session.Running != slots {
		s.t.Errorf("got %v in %d slots, want [%s] in %d", got, session.Running, want, slots)
	}
}

func (s *scene) expectSession(id string, want fleet.SessionStatus) {
	s.t.Helper()
	node, err := s.snapshot().Find(fleet.ParseRef(id))
	if err != nil {
		s.t.Fatal(err)
	}
	if node.Session.Status != want {
		s.t.Errorf("session %s is %s, want %s", id, node.Session.Status, want)
	}
}

func TestAParentWhoseChildEndsDuringItsReplyHasNotStopped(t *testing.T) {
	s := newScene(t)
	lead := s.Spawn("lead", "Lead the audit.")
	helper := lead.Spawn("helper", "Check the cart.")
	s.mark(fleet.MarkKill, "lead")
	helper.Attach("hook_stopped_continuation")
	lead.Say("Waiting for the helper.")
	s.expect("lead=stopping helper=killed", 0)
	lead.Prompt("The helper has finished.").Say("All done.")
	s.expect("lead=killed helper=killed", 0)
}

func TestAParkedParentRunsWithoutASlot(t *testing.T) {
	s := newScene(t)
	lead := s.Spawn("lead", "Lead the audit.")
	helper := lead.Spawn("helper", "Check the cart.")
	s.expect("lead=running helper=running", 2)
	lead.Say("Waiting for the helper.")
	s.expect("lead=running helper=running", 1)
	helper.Say("Done.")
	s.Notify("helper", "completed")
	s.expect("lead=running helper=completed", 0)
	lead.Prompt("The helper has finished.")
	s.expect("lead=running helper=completed", 1)
	lead.Say("All done.")
	s.Notify("lead", "completed")
	s.expect("lead=completed helper=completed", 0)
}

func TestTheLatestEvidenceWins(t *testing.T) {
	s := newScene(t)
	agent := s.Spawn("a", "Check the cart.")
	s.Notify("a", "killed")
	agent.Prompt("[Request interrupted by user]")
	s.expect("a=killed", 0)
	agent.Prompt("Go on.")
	s.Prompt("<task-notification><task-id>a</task-id><status>killed</status></task-notification>") // delivered late
	s.expect("a=running", 1)
	agent.Say("Done.")
	s.Notify("a", "completed")
	s.expect("a=completed", 0)
	if spans := s.session().Agents[0].Spans; len(spans) != 2 || spans[1].End.IsZero() {
		t.Errorf("want two closed spans, got %v", spans)
	}
}

func TestAForegroundAgentEndsWithItsResult(t *testing.T) {
	s := newScene(t)
	s.SpawnForeground("a", "Check the cart.").Run("ls")
	s.expect("a=running", 1)
	s.Result("It broke.", true)
	s.expect("a=failed", 0)
	if got := s.session().Agents[0].Error; got != "It broke." {
		t.Errorf("got error %q", got)
	}
}

func TestAKillShowsOnlyOnceItIsSeen(t *testing.T) {
	s := newScene(t)
	lead := s.Spawn("lead", "Lead the audit.")
	lead.Spawn("early", "Check the tax.").Say("Done.")
	child, quiet := lead.Spawn("child", "Check the cart."), lead.Spawn("quiet", "Check the stock.")
	s.Spawn("other", "Write the notes.")
	s.mark(fleet.MarkKill, "lead")
	s.expect("lead=stopping early=completed child=stopping quiet=stopping other=running", 4)

	child.Call("Bash", "command", "ls").Result("stopped", true).Attach("hook_stopped_continuation")
	s.Notify("child", "completed")
	quiet.Say("Done.")
	s.expect("lead=stopping early=completed child=killed quiet=killed other=running", 2)
	if s.session().Agents[0].KillIgnored {
		t.Error("the kill has had no time to take")
	}
	s.Now = s.Now.Add(time.Minute)
	lead.Run("ls")
	if !s.session().Agents[0].KillIgnored {
		t.Error("a tool ran a minute after the kill, so it did not take")
	}
}

func TestAStopThatLeftNoLineShowsUntilTheAgentWorksAgain(t *testing.T) {
	s := newScene(t)
	lead := s.Spawn("lead", "Lead the audit.").Run("ls")
	s.evidence.Stopped = []fleet.Stop{{AgentID: "lead", At: s.Now.Add(time.Millisecond)}}
	s.expect("lead=killed", 0)
	s.Now = s.Now.Add(time.Second)
	lead.Prompt("Go on.")
	s.expect("lead=running", 1)
}

func TestAPauseShowsOnlyOnceTheAgentIsHeld(t *testing.T) {
	s := newScene(t)
	s.Spawn("lead", "Lead the audit.").Spawn("child", "Check the cart.")
	s.mark(fleet.MarkPause, "lead")
	s.expect("lead=running child=running", 2)
	s.evidence.Held = []string{"child"}
	s.expect("lead=running child=paused", 2)
}

func TestWhoWaitsOnTheUser(t *testing.T) {
	s := newScene(t)
	s.Spawn("first", "Check the cart.").Call("Bash", "command", "rm x")
	asked := s.Now
	s.Spawn("second", "Check the tax.").Call("Write", "file_path", "y")
	s.Register(os.Getpid(), "waiting")
	s.expect("first=running second=waiting", 2)
	s.evidence.Prompts = []fleet.Prompt{{Thread: "first", Tool: "Bash", At: asked}}
	s.expect("first=waiting second=running", 2)
	s.Register(os.Getpid(), "busy")
	s.expect("first=running second=running", 2)
}

func TestNothingDeadIsShownAsRunning(t *testing.T) {
	s := newScene(t)
	s.Spawn("a", "Check the cart.")
	s.Now = s.Now.Add(time.Second)
	s.RegisterAt(os.Getpid(), "busy", s.Now) // another process resumed it
	s.Spawn("b", "Check the tax.")
	s.expect("a=orphaned b=running", 1)
	s.unregister()
	s.expect("a=orphaned b=orphaned", 0)
}

func TestASessionThatCannotBeCheckedIsLiveForTenMinutes(t *testing.T) {
	s := newScene(t)
	s.unregister()
	s.Version = "2.0.77"
	s.Spawn("a", "Check the cart.")
	s.Now = s.Now.Add(9 * time.Minute)
	s.expect("a=running", 1)
	if s.session().Process != nil {
		t.Error("no process is known, so none may be signalled")
	}
	s.Now = s.Now.Add(2 * time.Minute)
	s.expect("a=orphaned", 0)
}

func TestAChainPastTheLimitIsCutAndReported(t *testing.T) {
	s := newScene(t)
	thread := s.Thread
	for depth := range model.MaxDepth + 2 {
		thread = thread.Spawn(fmt.Sprint("a", depth+1), "Go deeper.")
	}
	snapshot := s.snapshot()
	session := snapshot.Sessions[0]
	if session.Depth != model.MaxDepth || len(session.Agents) != model.MaxDepth+2 ||
		session.Tree.Tokens.Output != 100*(model.MaxDepth+2) {
		t.Errorf("got depth %d, %d agents and %+v", session.Depth, len(session.Agents), session.Tree.Tokens)
	}
	if len(snapshot.Damage) != 1 || !strings.HasSuffix(snapshot.Damage[0].Path, "agent-a1001.jsonl") {
		t.Errorf("got %+v", snapshot.Damage)
	}
}

func TestAnInteractiveForkLeavesItsCopiesToTheOriginal(t *testing.T) {
	for _, sign := range []string{`"session_id":"s1",`, `"forkedFrom":{"sessionId":"s1"},`} {
		s := newScene(t)
		s.Say("Done.")
		original, err := os.ReadFile(s.Path)
		copied := strings.ReplaceAll(string(original), `"sessionId":"s1"`, sign+`"sessionId":"a-fork"`)
		if err != nil || os.WriteFile(filepath.Join(filepath.Dir(s.Path), "a-fork.jsonl"), []byte(copied),
			0o600) != nil {
			t.Fatal("cannot copy the session")
		}
		sessions := s.snapshot().Sessions
		if sessions[0].Own.Responses != 1 || sessions[1].Own.Responses != 0 || sessions[1].ForkedFrom != "s1" {
			t.Errorf("with %s: the original has %d responses, and the fork %d",
				sign, sessions[0].Own.Responses, sessions[1].Own.Responses)
		}
	}
}

func TestAnOldVersionShowsAHookStopOnlyInTheDeniedCall(t *testing.T) {
	s := newScene(t)
	s.Version = "2.1.219"
	s.Spawn("a", "Check the cart.").Call("Bash", "command", "ls").Result(claudefs.StopText+" The user killed it.", true)
	s.Notify("a", "completed")
	s.expect("a=killed", 0)
}

func TestATeammateInItsOwnPaneIsLiveWithoutARegistration(t *testing.T) {
	s := newScene(t)
	mate := fixture.NewSession(t, s.Root, "mate")
	mate.Record("user", `"agentName":"reviewer","message":{"content":"Check the cart."}`).Call("Bash", "command", "ls")
	s.expectSession("mate", fleet.SessionBusy)
	s.unregister()
	s.expectSession("mate", fleet.SessionEnded)
}

func TestAnOldVersionsResumeCallsWhatWasLeftFailed(t *testing.T) {
	s := newScene(t)
	s.Spawn("done", "Check the cart.").Say("Done.")
	s.Spawn("left", "Check the tax.")
	for _, id := range []string{"done", "left"} {
		s.Record("queue-operation", `"operation":"enqueue","content":"<task-notification><task-id>`+id+
			`</task-id><status>failed</status>`+
			`<summary>Background agent was running when the previous Claude Code process exited and did not `+
			`complete.</summary>"`)
	}
	s.expect("done=completed left=orphaned", 0)
}

func TestAResumeInAContainerOrphansTheEarlierAgents(t *testing.T) {
	s := newScene(t)
	s.unregister()
	s.Spawn("a", "Check the cart.")
	s.Now = s.Now.Add(time.Second)
	registration := fmt.Sprintf(`{"pid":7,"sessionId":"s1","procStart":"1","pidDomain":"elsewhere","startedAt":%d}`,
		s.Now.UnixMilli())
	if err := os.WriteFile(filepath.Join(s.Root, "sessions", "7.json"), []byte(registration), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Spawn("b", "Check the tax.")
	s.expect("a=orphaned b=running", 1)
}

func TestSurchargesAndUnknownModels(t *testing.T) {
	s := newScene(t)
	s.Record("assistant", `"message":{"id":"msg_0000000000001","model":"claude-sonnet-5-6",`+
		`"usage":{"output_tokens":1000000,"inference_geo":"us","server_tool_use":{"web_search_requests":3}}}`)
	s.Record("assistant", `"message":{"id":"msg_0000000000002","model":"mystery","usage":{"output_tokens":1000000}}`)
	snapshot := s.snapshot()
	total := snapshot.Total
	if math.Abs(total.USD-11.03) > 1e-9 || math.Abs(total.SafeUSD-86.03) > 1e-9 || !total.Unpriced ||
		len(snapshot.Unpriced) != 1 {
		t.Errorf("got %+v and %v", total, snapshot.Unpriced)
	}
}
