package hook

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/limit"
	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
)

const (
	// answerPoll is how often a waiting hook looks for the user's answer.
	answerPoll = 100 * time.Millisecond
	// showPatience is how long Claude Code may take to say that its own dialog is up.
	showPatience = 5 * time.Second
)

// atPermissionPrompt waits for the user to answer in fleettop, for as long as that keeps nothing from them.
func (h hook) atPermissionPrompt(ctx context.Context) answer {
	prompt := claudefs.DescribeCall(h.call.Tool, h.call.Input)
	prompt.Thread = h.call.thread()
	prompt.At = time.Now()
	h.Store.Fault("note a permission prompt", h.Store.NotePrompt(prompt))
	if h.overwrites() && prompt.Body != "" {
		prompt.Body = "This replaces all of a file that exists.\n" + prompt.Body
	}
	prompt.Hidden = !h.showsDialogMeanwhile()
	if prompt.Body == "" || h.Sweep != "" || h.Unattended() || prompt.Hidden && !h.Store.Attended() {
		return answer{}
	}
	request, closePrompt, err := h.Store.OpenPrompt(prompt)
	defer closePrompt()
	if err != nil {
		h.Store.Fault("offer a prompt for an answer", err)
		return answer{}
	}
	stillAsks := h.stillAsks(prompt)
	for shell := os.Getppid(); ctx.Err() == nil && os.Getppid() == shell && !h.Gone() && stillAsks(); {
		for _, letter := range h.Store.Collect(request) {
			h.Store.Fault("note an answer", h.Store.ForgetPrompt(prompt.Thread))
			return h.verdictIn(letter)
		}
		switch decision := h.gate.ByMarks(h.request(limit.Tool)); {
		case decision.Answer == limit.Refuse:
			return denial(claude.StopText(decision.Reason))
		case decision.WrapUp:
			return denial(claude.WrapUpText(decision.Reason))
		}
		claude.Sleep(ctx, answerPoll)
	}
	if prompt.Hidden { // only now does Claude Code ask
		prompt.Hidden = false
		prompt.At = time.Now()
		h.Store.Fault("note a permission prompt", h.Store.NotePrompt(prompt))
	}
	return answer{}
}

func (h hook) overwrites() bool {
	var write struct {
		Path string `json:"file_path"`
	}
	return h.call.Tool == "Write" && json.Unmarshal(h.call.Input, &write) == nil && rawfile.Exists(write.Path)
}

// showsDialogMeanwhile reports whether Claude Code is known to ask its user while the hook waits.
// It does for a main thread in a terminal, and not for an agent.
func (h hook) showsDialogMeanwhile() bool {
	registered := claudefs.ReadRegistration(h.root(), h.Process.PID)
	return h.call.AgentID == "" && registered.Entrypoint == "cli" &&
		claudefs.ParseVersion(registered.Version) >= claudefs.Release(2, 1, 219)
}

// stillAsks returns the test of whether to wait on. An answer in Claude Code does not end the hook.
func (h hook) stillAsks(prompt fleet.Prompt) func() bool {
	shown := false
	return func() bool {
		waited := time.Since(prompt.At)
		if prompt.Hidden {
			return waited < holdLimit && h.Store.Attended()
		}
		switch fleet.SessionStatus(claudefs.ReadRegistration(h.root(), h.Process.PID).Status) {
		case fleet.SessionWaiting:
			shown = true
		case "": // it is being rewritten
		default:
			return !shown && waited < showPatience
		}
		return waited < holdLimit
	}
}

func denial(message string) answer {
	return answer{Verdict: &verdict{Behavior: "deny", Message: message}}
}

func (h hook) verdictIn(letter control.Letter) answer {
	if !letter.Allow {
		return denial(letter.Text)
	}
	// Without its input, Claude Code would still ask about a tool that is itself a question, such as a plan.
	allowed := &verdict{Behavior: "allow", Input: h.call.Input}
	if len(letter.Answers) > 0 {
		var err error
		if allowed.Input, err = claudefs.WithAnswers(h.call.Input, letter.Answers); err != nil {
			h.Store.Fault("answer a question", err)
			return answer{}
		}
	}
	return answer{Verdict: allowed}
}
