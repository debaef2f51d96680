// Package hook is the command that Claude Code runs at tool calls and prompts: the gate where there is no plugin.
package hook

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
)

// The events at which the hook runs.
const (
	PreToolUse        = "PreToolUse"
	PostToolBatch     = "PostToolBatch"
	PostToolUse       = "PostToolUse"
	UserPromptSubmit  = "UserPromptSubmit"
	SubagentStart     = "SubagentStart"
	Stop              = "Stop"
	SubagentStop      = "SubagentStop"
	TeammateIdle      = "TeammateIdle"
	PreCompact        = "PreCompact"
	PermissionRequest = "PermissionRequest"
	SessionEnd        = "SessionEnd"
	SessionStart      = "SessionStart"
)

// stopTool is the tool by which the plugin stops agents, in the main thread's name.
const stopTool = "TaskStop"

// Call is what Claude Code tells the hook.
type Call struct {
	SessionID  string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Event      string          `json:"hook_event_name"`
	AgentID    string          `json:"agent_id"` // empty on the main thread
	AgentType  string          `json:"agent_type"`
	Model      string          `json:"model"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Prompt     string          `json:"prompt"`
	Trigger    string          `json:"trigger"`
	Source     string          `json:"source"`
	Response   json.RawMessage `json:"tool_response"`
	Driven     bool            `json:"stop_hook_active"` // a Stop hook has made this turn go on
}

// thread is the id of the agent or, for the main thread, the session.
func (c Call) thread() string {
	if c.AgentID == "" {
		return c.SessionID
	}
	return c.AgentID
}

// hook answers one call. It has no event before a model request, so it asks the gate at those that lead to one.
type hook struct {
	claude.Caller
	gate *gate.Gate
	call Call
}

// Serve answers the call on in, as the hook of the Claude Code process with this pid.
func Serve(ctx context.Context, store control.Store, pid int, in io.Reader, out io.Writer) error {
	var call Call
	if err := json.NewDecoder(in).Decode(&call); err != nil {
		return err
	}
	decided := answerHook(ctx, store, pid, call)
	if decided == (answer{}) {
		return nil
	}
	return json.NewEncoder(out).Encode(decided.reply(call.Event))
}

func answerHook(ctx context.Context, store control.Store, pid int, call Call) answer {
	h := hook{Caller: claude.NewCaller(store, pid), call: call}
	h.gate = gate.New(store, pid, limit.Asker{Process: h.Process}, nil)
	h.FollowMove(h.root(), call.SessionID)
	switch call.Event {
	case PermissionRequest:
		return h.atPermissionPrompt(ctx)
	case SessionEnd:
		store.Fault("note a /clear", store.BeginClear(h.Process, call.SessionID))
	case SessionStart:
		store.Fault("note a /clear", store.EndClear(h.Process, call.SessionID))
	case PreToolUse:
		h.gate.Upkeep(ctx)
		return h.beforeTool(ctx)
	case UserPromptSubmit:
		h.gate.Upkeep(ctx)
		store.TidyDaily()
		return h.beforePrompt(ctx)
	case PostToolBatch, SubagentStart:
		return h.beforeRequest(ctx)
	case Stop, SubagentStop:
		return h.atTurnEnd(ctx)
	case TeammateIdle:
		h.spareMainThread(ctx)
	case PreCompact:
		return h.beforeCompaction(ctx)
	case PostToolUse:
		return answer{Note: h.note(ctx)}
	}
	return answer{}
}

func (h hook) pluginIsGate() bool { return h.Store.HasPlugin(h.Process.PID) }

func (h hook) request(act limit.Act) limit.Request {
	return limit.Request{
		Act: act, Session: h.call.SessionID, Lineage: h.lineage(h.call.AgentID), Model: h.call.Model, Sweep: h.Sweep,
	}
}

func (h hook) lineage(agentID string) []string {
	marks := h.Store.List(h.call.SessionID, h.Process.PID)
	if agentID != "" && marks.Empty() && !h.Store.Guarded() {
		return []string{agentID}
	}
	return claude.LineageOf(h.call.Transcript, agentID, marks.Marked)
}

func (h hook) beforeTool(ctx context.Context) answer {
	if h.call.AgentID == "" && h.call.Tool == stopTool {
		return answer{}
	}
	if refusal := claude.Protect(h.Store, h.call.Tool, h.call.Input); refusal != "" {
		return answer{Deny: refusal}
	}
	request := h.request(claude.ActOf(h.call.Tool))
	switch decision := h.await(ctx, request, holdLimit); decision.Answer {
	case limit.Refuse, limit.Hold:
		return h.stop(ctx, request, decision)
	case limit.Deny:
		return answer{Deny: claude.DenialText(decision, h.call.Tool, h.call.AgentID)}
	case limit.Go:
	}
	if h.call.Tool == "SendMessage" && !request.OnMain() && h.spareMainThread(ctx) {
		return h.beforeTool(ctx) // it may have been killed meanwhile
	}
	if (h.call.Tool == "Agent" || h.call.Tool == "Task") && !h.pluginIsGate() {
		return answer{Deny: h.CountSpawn(h.call.Transcript)}
	}
	return answer{}
}

// beforeRequest stands before the request that follows a batch of tool calls, or an agent's start or waking.
func (h hook) beforeRequest(ctx context.Context) answer {
	if h.pluginIsGate() || !h.Store.Has(control.ArmedFlag) {
		return answer{Note: h.note(ctx)}
	}
	request := h.request(limit.Send)
	patience := holdLimit
	for began := time.Now(); h.call.AgentType == "workflow-subagent" && claude.RunOf(request.Lineage) == "" &&
		time.Since(began) < writeLag; {
		claude.Sleep(ctx, 20*time.Millisecond) // until its run's journal names it
		request = h.request(limit.Send)
	}
	if !request.OnMain() {
		patience = stallLimit
	}
	if h.call.Event == SubagentStart && h.call.AgentType == "workflow-subagent" {
		h.keepFromStarting(ctx, request)
	}
	switch decision := h.await(ctx, request, patience); {
	case decision.Answer == limit.Refuse, decision.Answer == limit.Hold && request.OnMain():
		if h.call.Event == PostToolBatch && !request.OnMain() {
			defer h.Store.NoteStopped(h.call.AgentID, h.Process)
		}
		return h.stop(ctx, request, decision)
	case decision.Answer == limit.Hold:
		h.Store.Debug().Info("letting one request go, to hold the agent at its next tool call", "thread",
			request.Thread())
	}
	return answer{Note: h.note(ctx)}
}

// atTurnEnd keeps another hook from making a stopped or paused thread go on.
func (h hook) atTurnEnd(ctx context.Context) answer {
	if h.pluginIsGate() {
		return answer{}
	}
	request := h.request(limit.Work)
	var patience time.Duration // a pause must not keep a finished agent or print run from its end
	switch {
	case !request.OnMain() && h.call.Driven:
		patience = stallLimit
	case request.OnMain() && (h.call.Driven || !h.Unattended()):
		patience = holdLimit
	}
	if decision := h.await(ctx, request, patience); decision.Answer == limit.Refuse {
		return answer{Stop: claude.StopText(decision.Reason)}
	}
	return answer{GoOn: h.messages()} // it would never read them otherwise
}

// beforeCompaction refuses the summary that a stopped thread would pay for. The user's own /compact lifts a halt,
// as a prompt does.
func (h hook) beforeCompaction(ctx context.Context) answer {
	if h.pluginIsGate() {
		return answer{}
	}
	if h.call.Trigger == "manual" {
		h.LiftHalts(h.call.SessionID)
	}
	if decision := h.gate.Ask(ctx, h.request(limit.Work), time.Now()); decision.Answer != limit.Go {
		return answer{Stop: claude.StopText(decision.Reason)}
	}
	return answer{}
}

func (h hook) stop(ctx context.Context, request limit.Request, decision limit.Decision) answer {
	if decision.Answer == limit.Hold {
		decision.Reason = "It was paused and not resumed in time."
	}
	h.EndIfUnattended(request, decision.Reason)
	h.spareMainThread(ctx) // a teammate that stops says so to the main thread
	return answer{Stop: claude.StopText(decision.Reason)}
}
