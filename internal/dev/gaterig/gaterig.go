// Package gaterig is a scratch Claude folder and store, for tests of the hook, the relay and the installer.
package gaterig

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

// Rig is a session "s1" that this process runs, with the agents top > mid > leaf, other, and flow in the run wf_1.
type Rig struct {
	control.Store
	Dirs  xdg.Dirs
	T     testing.TB
	Root  string
	Owner fleet.Owner
}

// New returns a rig in folders that end with the test.
func New(t testing.TB) Rig {
	dir := filepath.Join(t.TempDir(), `it's "odd" $HOME`)
	self, err := proc.Of(os.Getpid())
	testenv.Check(t, err)
	r := Rig{T: t, Root: dir + "/claude"}
	r.Dirs = xdg.Dirs{Config: dir + "/config", State: dir + "/state", Cache: dir + "/cache"}
	r.Store = control.Open(r.Dirs.State)
	r.Owner = fleet.Owner{Session: "s1", Transcript: r.Root + "/projects/p/s1.jsonl", Process: self}
	r.Write(r.Owner.Transcript, "")
	for agent, meta := range map[string]string{
		"agent-top": `{"spawnDepth":1}`, "agent-mid": `{"parentAgentId":"top"}`,
		"agent-leaf":  `{"parentAgentId":"mid"}`,
		"agent-other": `{"spawnDepth":1}`, "workflows/wf_1/agent-flow": `{}`,
	} {
		r.Write(r.Root+"/projects/p/s1/subagents/"+agent+".meta.json", meta)
		r.Write(r.Root+"/projects/p/s1/subagents/"+agent+".jsonl", "")
	}
	return r
}

func (r Rig) Write(path, content string) {
	testenv.Check(r.T, atomicfile.WriteVolatile(path, []byte(content), 0o644))
}

// NewMark returns a mark in the rig's session.
func (r Rig) NewMark(kind fleet.MarkKind, target string) control.Mark {
	return control.Mark{
		Kind: kind, Target: target, Owner: r.Owner, Stop: []string{target},
		Orders: []control.Order{{Reason: "Because."}},
	}
}

// MustPlace places marks, or fails the test.
func (r Rig) MustPlace(marks ...control.Mark) { testenv.Check(r.T, r.Place(marks...)) }
