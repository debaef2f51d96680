package sweep

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/paths"
	"fleettop/internal/safetext"
	"fleettop/sessionfs"
	"fleettop/sessionfs/digest"
)

// Commands returns the shell commands that open one of the sweep's sessions in Claude Code.
func (v View) Commands(sessionID string) fleet.SessionCommands {
	program := safetext.ShellWord(v.Plan.Claude)
	if found, _ := FindClaude("", "claude"); found == v.Plan.Claude {
		program = "claude"
	}
	if name, root, ok := strings.Cut(worker.RootSetting(v.Plan.Root), "="); ok {
		program = name + "=" + safetext.ShellWord(root) + " " + program
	}
	// Older versions look for an id only among the sessions of the folder that they start in.
	session := sessionID
	if v.Plan.Repo != nil {
		files, _ := sessionfs.ReadSession(v.Plan.Root, sessionID)
		at := slices.IndexFunc(files, func(f *digest.File) bool { return filepath.Base(f.Path) == sessionID+".jsonl" })
		if at >= 0 {
			session = safetext.ShellWord(files[at].Path)
		}
	}
	resume := fmt.Sprintf("cd %s && %s --resume %s", safetext.ShellWord(v.Plan.Dir), program, session)
	return fleet.SessionCommands{Resume: resume, Fork: resume + " --fork-session"}
}

// FindClaude returns the path of Claude Code's program, as named from a folder.
func FindClaude(dir, program string) (string, error) {
	if strings.Contains(program, "/") {
		program = paths.Resolve(dir, program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", spec.Errorf("claude",
			"cannot find Claude Code (%w); install it, or give its path with --claude", err)
	}
	return path, nil
}
