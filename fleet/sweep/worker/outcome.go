package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"time"

	"fleettop/internal/plainjson"
)

// Ending is how a worker ended.
type Ending int

// The endings.
const (
	Answered   Ending = iota
	OutOfMoney        // it reached --max-budget-usd
	OutOfTurns        // it reached --max-turns
	Unfinished        // it ended without the answer that was asked for, and can be asked again
	Throttled         // a rate limit
	Passing           // a fault that may be gone in a while
	Refused           // a fault that this item would meet again
	Fatal             // a fault that every item would meet
)

// Outcome is what came of a run.
type Outcome struct {
	Ending   Ending
	Result   json.RawMessage // a string, or the structured output
	Error    string          // in Claude Code's own words, where it gave any
	ResetsAt time.Time       // when a spent quota comes back

	ReportedUSD float64 // Claude Code's own total
}

var errUnfenced = errors.New("hooks are off in Claude Code, and edit workers need one to keep them in their worktrees; " +
	"remove disableAllHooks or allowManagedHooksOnly from its settings")

func (s *stream) outcome(exit error, request Request) Outcome {
	result := s.result
	var exited *exec.ExitError
	switch {
	case s.unfenced():
		return Outcome{Ending: Fatal, Error: errUnfenced.Error()}
	case result == nil || (exit != nil && !result.IsError && request.Depth > 0): // it may have been waiting for its agents
		text := "Claude Code ended without a result: " + s.stderr.Explain(cmp.Or(exit, errors.New("exit status 0")))
		signalled := errors.As(exit, &exited) && (exited.ExitCode() < 0 || exited.ExitCode() > 128)
		if s.init == nil && result == nil && !signalled { // it refused its arguments, or cannot run at all
			return Outcome{Ending: Fatal, Error: text}
		}
		return Outcome{Ending: Passing, Error: text}
	case result.IsError || result.Subtype != "success":
		return s.failure()
	case result.TerminalReason != "" && result.TerminalReason != "completed":
		return Outcome{Ending: Unfinished, Error: strings.TrimSpace("the worker was cut short (" + result.TerminalReason + ") " + result.Result)}
	case request.Schema == "":
		return Outcome{Result: quote(result.Result)}
	case len(result.Structured) == 0 || string(result.Structured) == "null":
		return Outcome{Ending: Unfinished, Error: "the worker gave no structured result; it said: " + result.Result}
	}
	return Outcome{Result: result.Structured}
}

func (s *stream) failure() Outcome {
	result := s.result
	out := Outcome{Ending: Refused, Error: cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype)}
	switch status := result.APIStatus; {
	case result.Subtype == "error_max_budget_usd":
		out.Ending = OutOfMoney
	case result.Subtype == "error_max_turns":
		out.Ending = OutOfTurns
	case s.quotaOut && (s.fault == "rate_limit" || status == 429):
		out.Ending, out.ResetsAt = Fatal, s.resetsAt
	case s.fault == "authentication_failed", s.fault == "billing_error", s.fault == "model_not_found", status == 401,
		status == 400 && strings.Contains(result.Result, "API usage limits"): // a key's monthly limit; the text says when it resets
		out.Ending = Fatal
	case status == 429:
		out.Ending = Throttled
	case s.fault == "rate_limit", s.fault == "server_error", s.fault == "overloaded", status == 408, status >= 500,
		status == 0 && result.TerminalReason == "api_error" && (s.fault == "" || s.fault == "unknown"), // no connection
		result.Subtype == "error_during_execution":
		out.Ending = Passing
	}
	return out
}

func quote(text string) json.RawMessage {
	quoted, _ := plainjson.Marshal(text) // strings always encode
	return quoted
}
