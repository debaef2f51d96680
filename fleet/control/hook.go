package control

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"fleettop/fleet"
	"fleettop/sessionfs"
)

// The events at which the hook runs.
const (
	PreToolUse        = "PreToolUse"
	PostToolBatch     = "PostToolBatch"
	PostToolUse       = "PostToolUse"
	UserPromptSubmit  = "UserPromptSubmit"
	SubagentStart     = "SubagentStart"
	PermissionRequest = "PermissionRequest"
)

// stopTool is the tool by which the plugin stops agents, in the main thread's name.
const stopTool = "TaskStop"

// Call is what Claude Code tells the hook.
type Call struct {
	Caller
	Event    string          `json:"hook_event_name"`
	AgentID  string          `json:"agent_id"` // empty on the main thread
	Tool     string          `json:"tool_name"`
	Prompt   string          `json:"prompt"`
	Response json.RawMessage `json:"tool_response"`
}

// thread is the id of the agent or, for the main thread, the session.
func (c Call) thread() string {
	if c.AgentID == "" {
		return c.SessionID
	}
	return c.AgentID
}

// Verdict is the hook's answer. The zero value lets Claude Code go on as if there were no hook.
type Verdict struct {
	Stop string // why the thread must stop
	Deny string // why this one tool call is refused
	Note string // something that the thread should know
}

// ServeHook answers the call on in, as the hook of the Claude Code process with this pid.
func (s Store) ServeHook(ctx context.Context, pid int, in io.Reader, out io.Writer) error {
	var call Call
	if err := json.NewDecoder(in).Decode(&call); err != nil {
		return err
	}
	call.PID = pid
	s.upkeep(ctx, call.Event)
	verdict := s.Decide(ctx, call)
	if verdict == (Verdict{}) {
		return nil
	}
	return json.NewEncoder(out).Encode(verdict.reply(call.Event))
}

// Decide applies the marks to a call. While a pause covers a tool call it blocks, until ctx ends at the latest.
func (s Store) Decide(ctx context.Context, call Call) Verdict {
	switch call.Event {
	case PreToolUse:
		return s.beforeTool(ctx, call)
	case PermissionRequest:
		_ = writeRecord(s.path(askingDir, fileName(call.thread())), question{call.thread(), call.Tool, time.Now()})
		return Verdict{}
	}
	marks := s.list(call.Caller)
	if call.Event == PostToolBatch {
		if reason, stopped := marks.stopped(marks.lineage(call.AgentID)); stopped {
			return stop(reason)
		}
	}
	return Verdict{Note: marks.note(call)}
}

func (s Store) beforeTool(ctx context.Context, call Call) Verdict {
	if call.AgentID == "" && call.Tool == stopTool {
		return Verdict{}
	}
	hold := holder{store: s, call: call}
	defer hold.release()
	marks := s.list(call.Caller)
	lineage := marks.lineage(call.AgentID)
	for ; ; marks = s.list(call.Caller) {
		if reason, stopped := marks.stopped(lineage); stopped {
			marks.outlastChildren(ctx, lineage)
			return stop(reason)
		}
		if _, paused := marks.covering(fleet.MarkPause, lineage); !paused {
			break
		}
		if !hold.wait(ctx) {
			return stop("It was paused and not resumed in time.")
		}
	}
	switch call.Tool {
	case "Agent", "Task":
		return Verdict{Deny: s.refuseSpawn(marks, lineage, true)}
	case "Workflow", "SendMessage": // a message revives an agent that has ended
		return Verdict{Deny: s.refuseSpawn(marks, lineage, false)}
	}
	return Verdict{}
}

// refuseSpawn says why the thread with this lineage may start no agent, or "" if it may.
func (s Store) refuseSpawn(marks listing, lineage []string, count bool) string {
	freeze, refused := marks.covering(fleet.MarkFreeze, lineage)
	reason := freeze.Reason()
	if !refused && count {
		reason, refused = s.countSpawn(marks.caller)
	}
	if !refused {
		return ""
	}
	return "fleettop: spawning is frozen. " + reason + " Do not retry, and do not start or resume agents in any other way."
}

func stop(reason string) Verdict { return Verdict{Stop: sessionfs.StopText + " " + reason} }

type reply struct {
	Continue   *bool        `json:"continue,omitempty"`
	StopReason string       `json:"stopReason,omitempty"`
	Specific   *replyDetail `json:"hookSpecificOutput,omitempty"`
}

type replyDetail struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

// reply stops a tool call both ways: a denial alone makes an agent try again, and a stop alone still runs the tool.
func (v Verdict) reply(event string) reply {
	var r reply
	if v.Stop != "" {
		r.Continue, r.StopReason = new(false), v.Stop
	}
	if event == PreToolUse {
		r.Specific = &replyDetail{Event: event, Decision: "deny", Reason: v.Stop + v.Deny}
	} else if v.Note != "" {
		r.Specific = &replyDetail{Event: event, Context: v.Note}
	}
	return r
}
