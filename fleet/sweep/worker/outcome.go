package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"fleettop/fleet/sweep/spec"
	"fleettop/internal/humanize"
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
	OutOfQuota        // the plan has none left for now
	Fatal             // a fault that every item would meet
)

// Outcome is what came of a run.
type Outcome struct {
	Ending   Ending
	Result   json.RawMessage // a string, or the structured output
	Error    string          // in Claude Code's own words, where it gave any
	ResetsAt time.Time       // when a spent quota comes back

	Notes     []string // for a reviewer
	Lingered  bool     // it answered and left commands running, which were ended
	LostAgent bool     // so its session would wait for an answer that never comes

	ReportedUSD float64 // Claude Code's own total
}

var errUnfenced = errors.New("hooks are off in Claude Code, and these workers need one to hold them to the plan; " +
	"remove disableAllHooks or allowManagedHooksOnly from its settings")

func (s *stream) outcome(exit error, request Request) Outcome {
	result := s.result
	var exited *exec.ExitError
	switch {
	case s.unfenced():
		return Outcome{Ending: Fatal, Error: errUnfenced.Error()}
	case request.sandboxFailed(s):
		return Outcome{Ending: Fatal, Error: noSandbox(s.sandboxFault).Error()}
		// it may have been waiting for its agents
	case result == nil || (exit != nil && !result.IsError && request.Depth > 0 && !s.lingered):
		text := "Claude Code ended without a result: " + s.stderr.Explain(cmp.Or(exit, errors.New("exit status 0")))
		signalled := errors.As(exit, &exited) && (exited.ExitCode() < 0 || exited.ExitCode() > 128)
		if s.init == nil && result == nil && !signalled { // it refused its arguments, or cannot run at all
			return Outcome{Ending: Fatal, Error: text}
		}
		return Outcome{Ending: Passing, Error: text}
	case result.IsError || result.Subtype != "success":
		return s.failure()
	case result.TerminalReason != "" && result.TerminalReason != "completed":
		return Outcome{
			Ending: Unfinished,
			Error:  strings.TrimSpace("the worker was cut short (" + result.TerminalReason + ") " + result.Result),
		}
	case s.lostAgent() != "" && request.BudgetUSD > 0 && result.TotalUSD >= request.BudgetUSD:
		return Outcome{Ending: OutOfMoney, Error: s.lostAgent()}
	case s.lostAgent() != "":
		return Outcome{Ending: Unfinished, Error: s.lostAgent() + "; the worker said: " + result.Result}
	case s.tasks.unheard != "":
		return Outcome{
			Ending: Passing, Error: fmt.Sprintf("the worker ended before it heard from its agent %q", s.tasks.unheard),
		}
	case request.Schema == "" && request.Preset != spec.Edit && strings.TrimSpace(result.Result) == "":
		return Outcome{Ending: Unfinished, Error: "the worker ended with no answer"}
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
		out.Ending = OutOfQuota
		out.ResetsAt = s.resetsAt
	case concernsAccount(s.fault, status, result.Result):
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

// concernsAccount reports whether an API error is about the account or the model, and so no item's own.
func concernsAccount(kind string, status int, text string) bool {
	kinds := []string{
		"authentication_failed", "billing_error", "model_not_found",
		"oauth_org_not_allowed", "cloud_credential_error", "account_on_hold", "verification_required",
	}
	phrases := []string{"api usage limits", "organization has been disabled", "disabled organization", "credit balance"}
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(text), phrase) }
	return slices.Contains(kinds, kind) || status == 401 || status == 402 ||
		(status == 400 || status == 403) && slices.ContainsFunc(phrases, says)
}

func (s *stream) stoppedOnPurpose() int {
	if s.result == nil {
		return 0
	}
	return s.result.Agents.Killed.ByParent
}

func (s *stream) lostAgent() string { return s.tasks.unfinished(s.stoppedOnPurpose()) }

func (s *stream) notes() (notes []string) {
	if len(s.denials) > 0 {
		notes = append(notes, "refused tool calls: "+humanize.Some(s.denials))
	}
	if stopped := s.stoppedOnPurpose(); stopped > 0 {
		notes = append(notes, "the worker stopped "+humanize.Plural(stopped, "agent")+" of its own")
	}
	if s.lingered {
		notes = append(notes, "the worker left a command running, which was ended")
	}
	return notes
}

func quote(text string) json.RawMessage {
	quoted, _ := plainjson.Marshal(text) // strings always encode
	return quoted
}
