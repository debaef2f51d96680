package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet/sweep/spec"
)

// fencedTools are those that can change a file.
const fencedTools = "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|EnterWorktree"

// Fence keeps a worker in its worktree. Claude Code's allow rules only add up, so that a user's
// own rule for Edit or Bash would let a worker out; a hook that refuses outranks them all.
type Fence struct {
	Worktree string
	Commands []string
}

// Judge reads a PreToolUse hook's input, and returns why the call is refused, if it is.
func (f Fence) Judge(input io.Reader) error {
	var call struct {
		Cwd   string `json:"cwd"`
		Tool  string `json:"tool_name"`
		Input struct {
			File     string `json:"file_path"`
			Notebook string `json:"notebook_path"`
			Command  string `json:"command"`
		} `json:"tool_input"`
	}
	if err := json.NewDecoder(input).Decode(&call); err != nil {
		return err
	}
	if spec.Writes(call.Tool) {
		return f.judgePath(call.Cwd, cmp.Or(call.Input.File, call.Input.Notebook))
	}
	return f.judgeCommand(call.Input.Command)
}

func (f Fence) judgePath(cwd, path string) error {
	refusal := fmt.Errorf("this worker may write only inside %s", f.Worktree)
	path = strings.TrimSpace(path)
	if strings.HasPrefix(path, "~") {
		return refusal
	} else if !filepath.IsAbs(path) {
		path = cwd + "/" + path
	}
	top, err := filepath.EvalSymlinks(f.Worktree)
	if err != nil {
		return err
	}
	// After a link, ".." means one place to the kernel and another to whoever tidies the path first.
	for _, reading := range []string{path, filepath.Clean(path)} {
		target, err := resolve(reading)
		if err != nil {
			return refusal
		}
		inside, ok := strings.CutPrefix(target, top+"/")
		if !ok {
			return refusal
		}
		parts := strings.Split(strings.ToLower(inside), "/")
		settings := len(parts) > 1 && parts[len(parts)-2] == ".claude" && strings.HasPrefix(parts[len(parts)-1], "settings")
		if settings || slices.Contains(parts, ".git") {
			return errors.New("this worker may not change git's files or Claude Code's settings")
		}
	}
	return nil
}

// resolve follows the links in a path whose end need not exist yet.
func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if _, missing := os.Lstat(path); err == nil || !errors.Is(missing, fs.ErrNotExist) {
		return target, err // a dangling link is an error
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if dir == "" || name == ".." {
		return "", err
	}
	dir, err = resolve(cmp.Or(strings.TrimRight(dir, "/"), "/"))
	return filepath.Join(dir, name), err
}

func (f Fence) judgeCommand(command string) error {
	command = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(command), "2>&1"))
	for _, allowed := range f.Commands {
		rest, ok := strings.CutPrefix(command+" ", strings.TrimSuffix(allowed, " *")+" ")
		if ok && !strings.ContainsAny(rest, ";&|<>`$\n") {
			return nil
		}
	}
	return fmt.Errorf("this worker may run only these commands, one at a time and with no pipe, redirection or variable: %s",
		cmp.Or(strings.Join(f.Commands, "; "), "none"))
}
