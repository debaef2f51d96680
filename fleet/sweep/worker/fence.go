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

	"github.com/bmatcuk/doublestar/v4"

	"fleettop/fleet/sweep/spec"
	"fleettop/internal/paths"
)

// The tools that a fence judges.
const (
	changingTools = "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|EnterWorktree"
	readingTools  = "Read|Grep|Glob"
)

// Fence holds a worker to its plan. Claude Code's allow rules only add up, so that a user's
// own rule would let a worker further; a hook that refuses outranks them all.
type Fence struct {
	Worktree string   `json:"worktree,omitempty"`
	Commands []string `json:"commands,omitempty"`
	Readable []string `json:"readable,omitempty"`
}

// Judge reads a PreToolUse hook's input, and returns why the call is refused, if it is.
func (f Fence) Judge(input io.Reader) error {
	var call struct {
		Session string `json:"session_id"`
		Cwd     string `json:"cwd"`
		Tool    string `json:"tool_name"`
		Input   struct {
			File     string `json:"file_path"`
			Notebook string `json:"notebook_path"`
			Command  string `json:"command"`
			Path     string `json:"path"`
			Pattern  string `json:"pattern"`
		} `json:"tool_input"`
	}
	if err := json.NewDecoder(input).Decode(&call); err != nil {
		return err
	}
	if spec.Writes(call.Tool) {
		return f.judgeWrite(absolute(call.Cwd, cmp.Or(call.Input.File, call.Input.Notebook)))
	}
	if !slices.Contains(strings.Split(readingTools, "|"), call.Tool) {
		return f.judgeCommand(call.Input.Command)
	}
	path := absolute(call.Cwd, cmp.Or(call.Input.File, call.Input.Path))
	if call.Tool == "Glob" {
		base, _ := doublestar.SplitPattern(call.Input.Pattern)
		path = absolute(path, base)
	}
	return f.judgeRead(path, call.Session)
}

func absolute(cwd, path string) string {
	path = paths.ExpandHome(strings.TrimSpace(path))
	if filepath.IsAbs(path) {
		return path
	}
	return cwd + "/" + path
}

// readings returns where a path leads. After a link, ".." means one place to the kernel and
// another to whoever tidies the path first.
func readings(path string) (targets []string, err error) {
	for _, reading := range []string{path, filepath.Clean(path)} {
		target, err := resolve(reading)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func (f Fence) judgeRead(path, session string) error {
	isClosed := func(target string) bool {
		// Claude Code keeps long results in files
		ownOutput := session != "" && strings.Contains(target, "/"+session+"/")
		return !ownOutput && !slices.ContainsFunc(f.Readable, func(open string) bool {
			real, err := filepath.EvalSymlinks(open)
			return err == nil && paths.Inside(target, real)
		})
	}
	if targets, err := readings(path); err != nil || slices.ContainsFunc(targets, isClosed) {
		return fmt.Errorf("this worker may read only %s", strings.Join(f.Readable, " and "))
	}
	return nil
}

func (f Fence) judgeWrite(path string) error {
	refusal := fmt.Errorf("this worker may write only inside %s", cmp.Or(f.Worktree, "a worktree"))
	top, err := filepath.EvalSymlinks(f.Worktree)
	if err != nil || f.Worktree == "" {
		return refusal
	}
	targets, err := readings(path)
	if err != nil {
		return refusal
	}
	for _, target := range targets {
		inside, ok := paths.Below(target, top)
		if !ok || inside == "" {
			return refusal
		}
		parts := strings.Split(strings.ToLower(inside), "/")
		settings := len(parts) > 1 && parts[len(parts)-2] == ".claude" &&
			strings.HasPrefix(parts[len(parts)-1], "settings")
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
	return fmt.Errorf("this worker may run only these commands, one at a time and with no pipe, "+
		"redirection or variable: %s",
		cmp.Or(strings.Join(f.Commands, "; "), "none"))
}
