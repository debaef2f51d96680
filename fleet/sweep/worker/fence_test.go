package worker

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestFence(t *testing.T) {
	root := t.TempDir()
	tree := root + "/1"
	err := errors.Join(os.MkdirAll(tree+"/src", 0o700), os.MkdirAll(root+"/out/deep", 0o700),
		os.Symlink(root+"/out/deep", tree+"/link"), os.Symlink(root+"/absent", tree+"/dangling"), os.Symlink("src",
			tree+"/alias"))
	if err != nil {
		t.Fatal(err)
	}
	allows := func(tool, field, value string) bool {
		input := fmt.Sprintf(`{"cwd": %q, "tool_name": %q, "tool_input": {%q: %q}}`, tree, tool, field, value)
		return Fence{Worktree: tree, Commands: []string{"npm test", "make *"}}.Judge(strings.NewReader(input)) == nil
	}
	for path, want := range map[string]bool{
		tree + "/a": true, "src/new/deep/a": true, "alias/a": true, "src/../a": true, ".claude/agents/a.md": true,
		".gitignore": true,
		tree + "0/a": false, "../a": false, "link/a": false, "link/../a": false, "dangling": false,
		"new/../../a": false,
		"~/a":         false, "": false, ".git": false, ".claude/settings.local.json": false,
	} {
		if allows("Write", "file_path", path) != want || allows("NotebookEdit", "notebook_path", path) != want {
			t.Errorf("a write to %q: want allowed to be %v", path, want)
		}
	}
	for command, want := range map[string]bool{
		"npm test": true, "npm test -- 'a b' 2>&1": true, "make all": true,
		"npm tester": false, "npm test > /a": false, "npm test; ls": false, "npm test $(ls)": false,
		"npm test \nls": false, "ls": false,
	} {
		if allows("Bash", "command", command) != want {
			t.Errorf("%q: want allowed to be %v", command, want)
		}
	}
	if (Fence{Worktree: tree}).Judge(strings.NewReader("{")) == nil {
		t.Error("input that does not parse was let through")
	}
}

func TestASandboxThatCannotBeSetUpStopsTheSweep(t *testing.T) {
	for fault, want := range map[string]Ending{
		"bwrap: setting up uid map: Permission denied": Fatal,
		"bwrap: Can't create file at /a/b":             Answered,
	} {
		out := &stream{changed: func() {}}
		fmt.Fprintf(out, `{"type":"user","message":{"content":[{"content":"Exit code 1\n%s"}]}}`+"\n", fault)
		fmt.Fprintln(out, `{"type":"result","subtype":"success","result":"done"}`)
		if got := out.outcome(nil, Request{Confinement: Confinement{Sandbox: &Sandbox{}}}); got.Ending != want {
			t.Errorf("after %q: %+v", fault, got)
		}
	}
}
