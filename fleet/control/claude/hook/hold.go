package hook

import (
	"context"
	"os"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/limit"
)

const (
	// HoldTimeout is the timeout given to Claude Code, which goes on as if there were no hook when it passes.
	HoldTimeout = 24 * time.Hour
	holdLimit   = HoldTimeout - time.Minute
	// stallLimit is how long an agent can be held outside a tool call. Claude Code gives up on a
	// workflow's agent after 3 minutes with no progress, and on any other after 10.
	stallLimit = 150 * time.Second
	// HoldPoll is how often a held call looks whether it may go on.
	HoldPoll = 200 * time.Millisecond
)

// await asks the gate until it no longer holds a request, or patience runs out.
func (h hook) await(ctx context.Context, request limit.Request, patience time.Duration) limit.Decision {
	since := time.Now().Round(0) // the wall clock, which goes on while the machine sleeps
	shell := os.Getppid()
	var last limit.Decision
	var release func()
	for {
		decision := h.gate.Ask(ctx, request, since)
		if decision.Answer == limit.Hold && patience == 0 {
			return decision
		}
		news := decision != last
		if last = decision; news && decision.Answer != limit.Go {
			h.LogDecision(fleet.RouteHook, request, decision)
		}
		// Nothing that the hook answers keeps an agent from starting, so a killed one is never answered.
		unstoppable := decision.Answer == limit.Refuse && h.call.Event == SubagentStart
		switch {
		case unstoppable && news:
			h.keepKilled(request, decision)
		case unstoppable:
		case decision.Answer != limit.Hold, time.Since(since) > patience:
			return decision
		}
		if release == nil && !decision.Brief {
			release = h.Store.Hold(request.Thread(), claude.RunOf(request.Lineage))
			defer release()
		}
		if !decision.Brief { // for a brief hold the guard has done the waiting
			claude.Sleep(ctx, HoldPoll)
		}
		if ctx.Err() != nil || os.Getppid() != shell || h.Gone() {
			return decision
		}
	}
}

// spareMainThread keeps a teammate's word from a main thread that may not send, and reports whether it
// waited until that could. No hook runs between such a message and the request that it leads to.
func (h hook) spareMainThread(ctx context.Context) (waited bool) {
	if h.pluginIsGate() || !claude.IsTeammate(h.call.AgentID) {
		return false
	}
	own := h.request(limit.Work)
	main := limit.Request{Act: limit.Work, Session: h.call.SessionID}
	shell := os.Getppid()
	began := time.Now()
	if h.gate.Ask(ctx, main, began).Answer == limit.Go {
		return false
	}
	defer h.Store.Hold(own.Thread(), "")()
	for ctx.Err() == nil && os.Getppid() == shell && !h.Gone() && time.Since(began) < holdLimit {
		if claude.Sleep(ctx, HoldPoll); h.gate.Ask(ctx, main, began).Answer == limit.Go {
			return true
		}
	}
	return false
}

// keepFromStarting kills an agent that a workflow starts while it is wrapped up. Nothing else keeps it from that.
func (h hook) keepFromStarting(ctx context.Context, request limit.Request) {
	request.Act = limit.Spawn
	if decision := h.gate.ByMarks(request); decision.WrapUp {
		h.keepKilled(request, decision)
		release := h.Store.Hold(request.Thread(), claude.RunOf(request.Lineage))
		defer release()
		h.passOnFindings(ctx, claude.RunOf(request.Lineage))
	}
}

// keepKilled marks an agent that only its session's freeze or a limit stops, or it would start when that is lifted.
func (h hook) keepKilled(request limit.Request, decision limit.Decision) {
	isKill := func(order limit.Order) bool { return order.Kind == fleet.MarkKill }
	if slices.ContainsFunc(h.Store.List(request.Session, h.Process.PID).Orders(request.Lineage), isKill) {
		return
	}
	h.Store.Fault("mark a late agent as killed", h.Store.Place(control.Mark{
		Kind: fleet.MarkKill, Target: request.Thread(), Stop: []string{request.Thread()},
		Owner:  fleet.Owner{Session: request.Session, Transcript: h.call.Transcript, Process: h.Process},
		Orders: []control.Order{{Reason: decision.Reason}},
	}))
}
