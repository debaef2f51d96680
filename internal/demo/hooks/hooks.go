// Package hooks runs the command hooks of a settings file as Claude Code does. The demo obeys
// fleettop only through them, and so only through the hook that fleettop really installed.
package hooks

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"

	"fleettop/internal/demo/claudefile"
)

// Event is what Claude Code sends to a hook.
type Event struct {
	Name       string          `json:"hook_event_name"`
	SessionID  string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Cwd        string          `json:"cwd"`
	AgentID    string          `json:"agent_id,omitempty"`
	Tool       string          `json:"tool_name,omitempty"`
	Input      json.RawMessage `json:"tool_input,omitempty"`
	CallID     string          `json:"tool_use_id,omitempty"`
}

// Reply is what a hook answers. No output leaves it zero.
type Reply struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Specific   struct {
		Decision string                             `json:"permissionDecision"`
		Reason   string                             `json:"permissionDecisionReason"`
		Context  string                             `json:"additionalContext"`
		Verdict  struct{ Behavior, Message string } `json:"decision"` // on a permission prompt
	} `json:"hookSpecificOutput"`
	Stderr string `json:"-"`
}

// Stops reports whether the thread must end.
func (r Reply) Stops() bool { return r.Continue != nil && !*r.Continue }

// Denies reports whether the tool call is refused.
func (r Reply) Denies() bool { return r.Specific.Decision == "deny" }

// Commands returns the commands that the content of a settings file has for an event.
func Commands(content []byte, event Event) []string {
	var settings struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct{ Command string }
		}
	}
	if json.Unmarshal(content, &settings) != nil {
		return nil
	}
	var commands []string
	for _, group := range settings.Hooks[event.Name] {
		if group.Matcher != "" && group.Matcher != "*" {
			if matches, _ := regexp.MatchString("^(?:"+group.Matcher+")$", event.Tool); !matches {
				continue
			}
		}
		for _, hook := range group.Hooks {
			commands = append(commands, hook.Command)
		}
	}
	return commands
}

// Run runs commands for an event, and gathers their answers.
func Run(commands []string, event Event) (reply Reply) {
	var stderr strings.Builder
	for _, command := range commands {
		cmd := exec.Command("/bin/sh", "-c", command)
		cmd.Stdin = bytes.NewReader(claudefile.JSON(event))
		cmd.Stderr = &stderr
		if out, err := cmd.Output(); err == nil {
			_ = json.Unmarshal(out, &reply) // any other output is not a decision
		}
	}
	reply.Stderr = stderr.String()
	return reply
}
