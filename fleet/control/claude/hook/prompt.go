package hook

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/fleet/control/claude"
	"fleettop/fleet/limit"
	claudefs "fleettop/sessionfs/claude"
)

const (
	// writeLag is how long after the hook starts Claude Code may write of the same event.
	writeLag    = 300 * time.Millisecond
	scheduleLag = 2 * time.Second
)

// beforePrompt stands before the request that a prompt or a wake-up leads to.
func (h hook) beforePrompt(ctx context.Context) answer {
	if !h.pluginIsGate() {
		if halts := h.Halts(h.call.SessionID); len(halts) > 0 && h.typedSince(ctx, halts[0].Renewed) {
			h.LiftHalts(h.call.SessionID)
		}
		request := h.request(limit.Send)
		h.gate.Starter = h.StartedBy()
		request.First = h.Sweep != "" || h.gate.Starter.Session != ""
		request.Joins = true
		if decision := h.await(ctx, request, holdLimit); decision.Answer != limit.Go {
			h.keepResult()
			return h.stop(ctx, request, decision)
		}
	}
	missed, err := h.Store.TakeMissedNews(h.call.SessionID)
	h.Store.Fault("read what a session missed", err)
	if missed != "" {
		missed = "These notifications came while fleettop had this session stopped:\n" + missed
	}
	return answer{Note: strings.TrimSpace(missed + h.note(ctx))}
}

// keepResult saves an agent's answer from being lost with the wake-up that carries it.
func (h hook) keepResult() {
	prompt := h.call.Prompt
	if strings.HasPrefix(prompt, "<task-notification>") && strings.Contains(prompt, "<result>") &&
		h.stoppedAmong(endedTasks(h.call)) == nil {
		h.Store.Fault("keep an agent's result", h.Store.KeepMissedNews(h.call.SessionID, prompt))
	}
}

// typedSince reports whether the prompt is one that a person has typed since a time.
func (h hook) typedSince(ctx context.Context, since time.Time) bool {
	if h.Unattended() || isWakeUp(h.call.Prompt) {
		return false
	}
	if h.call.Source != "" { // only later versions say
		return h.call.Source == "user" || h.call.Source == "sdk"
	}
	for began := time.Now(); ; claude.Sleep(ctx, 20*time.Millisecond) {
		prompting := claudefs.ReadPrompting(h.root(), h.Process.PID)
		scheduled := prompting.ScheduledAt > prompting.TypedAt &&
			time.Since(time.UnixMilli(prompting.ScheduledAt)) < scheduleLag
		switch {
		case scheduled:
			return false
		case !prompting.Recorded, prompting.TypedAt >= since.UnixMilli():
			return true
		case time.Since(began) > writeLag:
			return false
		}
	}
}

func (h hook) root() string { return filepath.Join(h.call.Transcript, "..", "..", "..") }

// isWakeUp tells the prompts that Claude Code writes itself by how they begin.
func isWakeUp(prompt string) bool {
	starts := []string{
		"<task-notification>", "<cross-session-message", "<teammate-message", "<agent-message", "<channel ",
		"Another Claude session sent a message",
	}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(prompt, start) })
}
