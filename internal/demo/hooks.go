package demo

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"

	"fleettop/internal/demo/claudefile"
)

// hookEvent is what Claude Code sends to a hook.
type hookEvent struct {
	Name       string          `json:"hook_event_name"`
	SessionID  string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Cwd        string          `json:"cwd"`
	AgentID    string          `json:"agent_id,omitempty"`
	Tool       string          `json:"tool_name,omitempty"`
	Input      json.RawMessage `json:"tool_input,omitempty"`
	CallID     string          `json:"tool_use_id,omitempty"`
}

// hookReply is what a hook answers. No output leaves it zero.
type hookReply struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Specific   struct {
		Decision string `json:"permissionDecision"`
		Reason   string `json:"permissionDecisionReason"`
	} `json:"hookSpecificOutput"`
}

func (r hookReply) stops() bool  { return r.Continue != nil && !*r.Continue }
func (r hookReply) denies() bool { return r.Specific.Decision == "deny" }

// hookCommands reads a settings file for the commands that want an event. The simulation runs them as
// Claude Code would, so it obeys fleettop only through the hook that fleettop really installed.
func hookCommands(settingsPath string, event hookEvent) []string {
	var settings struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct{ Command string }
		}
	}
	content, err := os.ReadFile(settingsPath)
	if err != nil || json.Unmarshal(content, &settings) != nil {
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

func runHooks(commands []string, event hookEvent) (reply hookReply) {
	for _, command := range commands {
		cmd := exec.Command("/bin/sh", "-c", command)
		cmd.Stdin = bytes.NewReader(claudefile.JSON(event))
		if out, err := cmd.Output(); err == nil {
			_ = json.Unmarshal(out, &reply) // any other output is not a decision
		}
	}
	return reply
}
