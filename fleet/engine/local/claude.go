package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	claudefs "fleettop/sessionfs/claude"
)

// ClaudeVersion asks the installed Claude Code for its version.
func (o Options) ClaudeVersion(ctx context.Context) (path, version string, err error) {
	if path, err = exec.LookPath(cmp.Or(o.Claude, "claude")); err != nil {
		return "", "", errors.New("no `claude` is on PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, path, "--version")
	command.WaitDelay = time.Second
	out, err := command.Output()
	version, _, _ = strings.Cut(strings.TrimSpace(string(out)), " ")
	if err != nil || claudefs.ParseVersion(version) == 0 {
		return path, "", fmt.Errorf("`%s --version` gave no version (%w)",
			path, cmp.Or(err, errors.New("it printed "+strconv.Quote(version))))
	}
	return path, version, nil
}

// CapsIn returns the caps that a new session in dir would have, leaving aside its environment.
func (o Options) CapsIn(ctx context.Context, dir string) fleet.Caps {
	_, version, _ := o.ClaudeVersion(ctx) // without one, the latest version's defaults stand
	return claudefs.CapsFor(version, new(Settings).Layers(o.Roots[0], dir, nil))
}
