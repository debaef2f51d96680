package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"fleettop/fleet/sweep/spec"
)

// Probe asks Claude Code which tools a request's worker would get. It starts the MCP servers,
// and checks the schema and that a fence would hold. It sends only a local command, which
// spends nothing.
func Probe(ctx context.Context, request Request) (tools []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if request.Sandbox != nil {
		if err := tryBubblewrap(ctx); err != nil {
			return nil, err
		}
	}
	request.Message = "/cost"
	request.MaxTurns = 1
	args := append(request.Args(), "--no-session-persistence")
	out, err := request.run(ctx, args, func(s *stream) bool { return s.init != nil })
	switch {
	case out.unfenced():
		return nil, errUnfenced
	case out.init == nil && request.Sandbox != nil &&
		strings.Contains(strings.ToLower(out.stderr.String()+out.errors()), "sandbox"):
		return nil, noSandbox(cmp.Or(out.errors(), out.stderr.String()))
	case out.init == nil:
		return nil, errors.New("Claude Code did not start: " +
			out.stderr.Explain(cmp.Or(ctx.Err(), err, errors.New("it printed nothing"))))
	}
	for _, server := range out.init.MCPServers {
		if server.Status != "connected" {
			return nil, fmt.Errorf("the MCP server %q did not connect (%s); check its entry in %s",
				server.Name, server.Status, request.MCPConfig)
		}
	}
	if at := slices.Index(out.init.Tools, "Task"); at >= 0 {
		out.init.Tools[at] = "Agent" // the name that the model sees
	}
	return out.init.Tools, nil
}

func (s *stream) errors() string {
	if s.result == nil {
		return ""
	}
	return strings.Join(s.result.Errors, "; ")
}

func noSandbox(cause string) error {
	return spec.Errorf("sandbox",
		"workers' commands need Claude Code's sandbox, which cannot start. On Linux install bubblewrap and socat, "+
			"or give --sandbox off to run them with none. The cause: %s", cause)
}

// tryBubblewrap finds a system that forbids it, where Claude Code would start and each command would fail.
func tryBubblewrap(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, "bwrap", "--ro-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc",
		"/proc", "true")
	if output, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrNotFound) && ctx.Err() == nil {
		return noSandbox(strings.TrimSpace(string(output)))
	}
	return nil
}
