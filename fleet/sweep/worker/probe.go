package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Probe asks Claude Code which tools a request's worker would get. It starts the MCP servers,
// and checks the schema and that a fence would hold. It sends only a local command, which
// spends nothing.
func Probe(ctx context.Context, request Request) (tools []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request.Message, request.MaxTurns = "/cost", 1
	args := append(request.Args(), "--no-session-persistence")
	out, err := request.run(ctx, args, func(s *stream) bool { return s.init != nil })
	switch {
	case out.unfenced():
		return nil, errUnfenced
	case out.init == nil:
		return nil, errors.New("Claude Code did not start: " + out.stderr.Explain(cmp.Or(ctx.Err(), err, errors.New("it printed nothing"))))
	}
	for _, server := range out.init.MCPServers {
		if server.Status != "connected" {
			return nil, fmt.Errorf("the MCP server %q did not connect (%s); check its entry in %s", server.Name, server.Status, request.MCPConfig)
		}
	}
	if at := slices.Index(out.init.Tools, "Task"); at >= 0 {
		out.init.Tools[at] = "Agent" // the name that the model sees
	}
	return out.init.Tools, nil
}
