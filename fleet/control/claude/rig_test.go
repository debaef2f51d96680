package claude

import (
	"os"
	"path/filepath"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/atomicfile"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/proc"
	"fleettop/internal/xdg"
)

func TestMain(m *testing.M) {
	// These tests stand in for Claude Code, and must not be taken for a print run, which would be ended.
	_ = os.Unsetenv("CLAUDE_CODE_ENTRYPOINT")
	testenv.Main(m)
}

// rig is a session "s1" that this process runs, with the agents top > mid > leaf, other, and flow in the run wf_1.
type rig struct {
	Installer
	t    testing.TB
	root string
	host control.Host
}

func newRig(t testing.TB) rig {
	dir := filepath.Join(t.TempDir(), `it's "odd" $HOME`)
	self, err := proc.Of(os.Getpid())
	testenv.Check(t, err)
	r := rig{Installer: NewInstaller(xdg.Dirs{Config: dir + "/config", State: dir + "/state", Cache: dir + "/cache"}), t: t, root: dir + "/claude"}
	r.host = control.Host{Session: "s1", Transcript: r.root + "/projects/p/s1.jsonl", Process: self}
	r.write(r.host.Transcript, "")
	for agent, meta := range map[string]string{
		"agent-top": `{"spawnDepth":1}`, "agent-mid": `{"parentAgentId":"top"}`, "agent-leaf": `{"parentAgentId":"mid"}`,
		"agent-other": `{"spawnDepth":1}`, "workflows/wf_1/agent-flow": `{}`,
	} {
		r.write(r.root+"/projects/p/s1/subagents/"+agent+".meta.json", meta)
		r.write(r.root+"/projects/p/s1/subagents/"+agent+".jsonl", "")
	}
	return r
}

func (r rig) write(path, content string) {
	testenv.Check(r.t, atomicfile.WriteVolatile(path, []byte(content), 0o644))
}

func (r rig) mark(kind fleet.MarkKind, target string) control.Mark {
	return control.Mark{Kind: kind, Target: target, Host: r.host, Stop: []string{target}, Orders: []control.Order{{Reason: "Because."}}}
}

func (r rig) place(marks ...control.Mark) { testenv.Check(r.t, r.Place(marks...)) }

func (r rig) call(event, agent, tool string) Call {
	return Call{SessionID: "s1", Transcript: r.host.Transcript, Event: event, AgentID: agent, Tool: tool}
}

func (r rig) decide(call Call) hookAnswer {
	return answerHook(r.t.Context(), r.Store, os.Getpid(), call)
}
