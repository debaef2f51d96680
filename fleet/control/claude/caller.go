// Package claude reaches into running Claude Code sessions: the hook and the plugin that put the
// gate before their requests, and the installer of those two.
package claude

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
	"fleettop/internal/proc"
	claudefs "fleettop/sessionfs/claude"
)

// Caller is the Claude Code process that has started this one, as its hook or its relay.
type Caller struct {
	Store   control.Store
	Process fleet.ProcessID
	Sweep   string
}

// NewCaller returns the Claude Code process with a pid, as the gate knows it.
func NewCaller(store control.Store, pid int) Caller {
	process, _ := proc.Of(pid) // without it, marks are still found by the session's id
	c := Caller{Store: store, Process: process}
	if sweep := os.Getenv(fleet.SweepVariable); sweep != "" {
		// What a worker's own commands start inherits the variable, and has no runner.
		if environ, _ := proc.Environ(pid); !ByAgent(environ) {
			c.Sweep = sweep
		}
	}
	return c
}

// StartedBy returns the session whose command started the process, if that is a print run.
func (c Caller) StartedBy() (starter gate.Starter) {
	environ, _ := proc.Environ(c.Process.PID)
	if starter.Session = ToolSession(environ); starter.Session == "" || !c.Unattended() {
		return gate.Starter{}
	}
	for _, variable := range environ {
		if pid, ok := strings.CutPrefix(variable, "CLAUDE_PID="); ok {
			starter.PID, _ = strconv.Atoi(pid) // without it, the session's id still finds its marks
		}
	}
	return starter
}

// ByAgent reports whether an environment is that of a command which an agent's tool call runs.
func ByAgent(environ []string) bool { return ToolSession(environ) != "" }

// Unattended reports whether a script waits for the process, and no person sits at it.
func (c Caller) Unattended() bool {
	commandLine, _ := proc.Cmdline(c.Process.PID)
	return Unattended(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), commandLine)
}

// Unattended tells a print run or an SDK's session by how it was started. An editor also passes
// --print, but keeps the input open for its user.
func Unattended(entrypoint string, commandLine []string) bool {
	prints := slices.Contains(commandLine, "-p") || slices.Contains(commandLine, "--print")
	streams := slices.ContainsFunc(commandLine, func(word string) bool {
		return strings.HasPrefix(word, "--input-format")
	})
	return strings.HasPrefix(entrypoint, "sdk-") || prints && !streams
}

// EndPrintRun ends an unattended session with SIGTERM. Every gentler way to stop one can leave it
// with exit status 0, which its script would take for success.
func EndPrintRun(process fleet.ProcessID, started time.Time, reason string) error {
	if proc.Check(process, started) == proc.Alive {
		proc.Tell(process.PID, StopText(reason)+"\n")
	}
	return proc.Signal(process, started, syscall.SIGTERM)
}

// exitPatience is how long a refusal is kept from a print run that has been told to end.
const exitPatience = 10 * time.Second

// EndIfUnattended ends a print run whose main thread is refused, and returns only if it lives on.
func (c Caller) EndIfUnattended(request limit.Request, reason string) {
	if !request.OnMain() || !c.Unattended() {
		return
	}
	if c.Store.FirstToEnd(c.Process) { // a run that is ending stops its relay, and the plugin asks a new one
		c.Store.Debug().Info("ending a print run", "session", request.Session, "reason", reason)
		if err := EndPrintRun(c.Process, time.Time{}, reason); err != nil {
			c.Store.Fault("end a print run", err)
			return
		}
	}
	for began := time.Now(); time.Since(began) < exitPatience && !c.Gone(); {
		time.Sleep(20 * time.Millisecond)
	}
}

// Gone reports whether the process is proved to have ended.
func (c Caller) Gone() bool { return proc.Check(c.Process, time.Time{}) == proc.Gone }

// FollowMove takes over the marks and the budget of the session that was sent to the background as this one.
func (c Caller) FollowMove(root, sessionID string) {
	if from := claudefs.MovedFrom(root, sessionID); from != "" {
		owner := fleet.Owner{
			Session: sessionID, Transcript: claudefs.FindTranscript(root, sessionID), Process: c.Process,
		}
		c.Store.Fault("follow a session to the background", c.Store.RecordMove(from, owner))
	}
}

// Halts returns the halts that a person has put on the session.
func (c Caller) Halts(sessionID string) []control.Mark {
	return slices.DeleteFunc(c.Store.List(sessionID, c.Process.PID).Over(nil), func(mark control.Mark) bool {
		return mark.Kind != fleet.MarkHalt || !slices.ContainsFunc(mark.Orders, control.Order.ByPerson)
	})
}

// LiftHalts takes away those halts, as a prompt that the user types does.
func (c Caller) LiftHalts(sessionID string) {
	halts := c.Halts(sessionID)
	if len(halts) == 0 {
		return
	}
	err := c.Store.Lift(func(mark control.Mark, order control.Order) bool {
		return order.ByPerson() && slices.ContainsFunc(halts, mark.Same)
	})
	c.Store.Fault("lift a halt", err)
	if err == nil {
		c.Store.Record(fleet.LogEntry{
			By: "user", Action: fleet.ActResume, Target: sessionID, Reason: "typed a prompt there",
			Outcome: "the halt is lifted",
		})
	}
}

// LogDecision notes in the debug log what was not simply let through.
func (c Caller) LogDecision(route fleet.Route, request limit.Request, decision limit.Decision) {
	c.Store.Debug().Info(string(decision.Answer), "route", route, "act", request.Act,
		"session", request.Session, "thread", request.Thread(), "reason", decision.Reason)
}

// LineageOf returns an agent, its ancestors and its workflow run: all whose marks and budgets cover it.
func LineageOf(transcript, agentID string, matters func(id string) bool) []string {
	if agentID == "" {
		return nil
	}
	lineage := claudefs.ReadLineage(transcript, agentID, matters)
	switch {
	case len(lineage.Agents) == 0: // an id that can name no file
		return []string{agentID}
	case lineage.Run != "":
		return append(lineage.Agents, lineage.Run)
	}
	return lineage.Agents
}

// IsRun tells a workflow run by its id.
func IsRun(id string) bool { return strings.HasPrefix(id, "wf_") }

// RunOf returns the workflow run that ends a lineage, if one does.
func RunOf(lineage []string) string {
	if last := len(lineage) - 1; last > 0 && IsRun(lineage[last]) {
		return lineage[last]
	}
	return ""
}

// StopText is what a stopped thread is told.
func StopText(reason string) string { return claudefs.StopText + " " + reason }

// FrozenText is what a thread is told when a freeze refuses its spawn.
func FrozenText(reason string) string {
	return "fleettop: spawning is frozen. " + reason +
		" Do not retry, and do not start or resume agents in any other way."
}

// WrapUpText is what an agent is told in place of going on.
func WrapUpText(reason string) string {
	return claudefs.WrapUpText + " " + reason + " Call no more tools and start no agents. " +
		"If agents of yours are still at work, end your turn: their reports will come to you. " +
		"Then reply with all that you and they have found so far, what was changed, and what is left undone."
}

// DenialText is what a thread is told of a denied call. It is empty if that call is how the thread reports.
func DenialText(decision limit.Decision, tool, agentID string) string {
	switch {
	case !decision.WrapUp:
		return FrozenText(decision.Reason)
	case tool == "SendMessage" && IsTeammate(agentID):
		return ""
	}
	return WrapUpText(decision.Reason)
}

// IsTeammate tells a teammate by its id, which has its name and a hyphen.
func IsTeammate(agentID string) bool { return strings.Contains(agentID, "-") }

// MessageText is how an agent is given the user's words.
func MessageText(words string) string {
	return "The user, who is watching through fleettop, sent you this message. Act on it:\n" + words
}

// CountSpawn says why a spawn is one too many for the rules, or "" if it is not.
func (c Caller) CountSpawn(transcript string) string {
	reason, refused := c.Store.CountSpawn(c.Process, func() int { return len(claudefs.ListAgents(transcript)) })
	if !refused {
		return ""
	}
	return FrozenText(reason)
}

// ActOf says what a call of a tool is, to the gate.
func ActOf(tool string) limit.Act {
	switch tool {
	case "Agent", "Task", "Workflow", "SendMessage": // a message revives an agent that has ended
		return limit.Spawn
	case "StructuredOutput", "SubagentHandback": // they hand in a result
		return limit.Work
	}
	return limit.Tool
}

// Sleep waits for a while, or until the context ends.
func Sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
