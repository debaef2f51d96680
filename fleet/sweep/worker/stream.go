package worker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"fleettop/fleet/sweep/child"
	"fleettop/internal/humanize"
)

const hookProof = "fleettop-fence"

// message is the part that matters of a line of stream-json.
type message struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`

	Tools      []string `json:"tools"` // init
	MCPServers []struct {
		Name   string `json:"name"`
		Status string `json:"status"`
	} `json:"mcp_servers"`
	Stderr string `json:"stderr"` // hook_response

	Error  string `json:"error"` // assistant, api_retry
	Parent string `json:"parent_tool_use_id"`
	Quota  struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`

	taskEvent

	Denials []denial `json:"permission_denials"` // result
	Agents  struct {
		Killed struct {
			ByParent int `json:"parent"`
		} `json:"killed"`
	} `json:"subagent_stats"`
	IsError        bool            `json:"is_error"` // result
	Result         string          `json:"result"`
	Structured     json.RawMessage `json:"structured_output"`
	Errors         []string        `json:"errors"`
	TotalUSD       float64         `json:"total_cost_usd"`
	APIStatus      int             `json:"api_error_status"`
	TerminalReason string          `json:"terminal_reason"`
}

// denial is a tool call that was refused.
type denial struct {
	Tool  string `json:"tool_name"`
	Input struct {
		Command string `json:"command"`
		File    string `json:"file_path"`
		Path    string `json:"path"`
		URL     string `json:"url"`
	} `json:"tool_input"`
}

func (d denial) String() string {
	const most = 120
	return strings.TrimSpace(
		d.Tool + " " + humanize.Gist(cmp.Or(d.Input.Command, d.Input.File, d.Input.Path, d.Input.URL), most))
}

// stream takes in a worker's standard output.
type stream struct {
	fenced    bool
	throttled func()
	changed   func()

	partial      []byte
	stderr       child.Tail
	hooksOn      bool
	init         *message
	result       *message // the last: background agents wake a worker after its first
	fault        string   // the kind of the main thread's last API error
	tasks        tasks
	denials      []string
	resting      bool // its last word is a result
	lingered     bool // it was ended for resting too long beside commands of its own
	sandboxFault string
	quotaOut     bool
	resetsAt     time.Time
}

func (s *stream) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		line, after, whole := bytes.Cut(rest, []byte{'\n'})
		s.partial = append(s.partial, line...)
		rest = after
		if whole {
			var m message
			_ = json.Unmarshal(s.partial, &m) // keeps the fields that fit; wrappers print other things too
			s.sandboxFault = cmp.Or(s.sandboxFault, sandboxFaultIn(s.partial))
			s.partial = nil
			s.take(&m)
			s.changed()
		}
	}
	return len(data), nil
}

func (s *stream) take(m *message) {
	switch {
	case m.Type == "result":
		// A worker that is woken after its answer need not give it again.
		if s.result != nil && !m.IsError && len(m.Structured) == 0 {
			m.Structured = s.result.Structured
		}
		s.result = m
		s.resting = true
		for _, refused := range m.Denials {
			if !slices.Contains(s.denials, refused.String()) {
				s.denials = append(s.denials, refused.String())
			}
		}
	case m.Type == "assistant" && m.Parent == "":
		s.fault = m.Error
		s.resting = false
		s.tasks.unheard = ""
	case m.TaskID != "":
		s.tasks.take(m.Subtype, m.taskEvent)
	case m.Type == "rate_limit_event":
		s.quotaOut = m.Quota.Status == "rejected"
		s.resetsAt = time.Time{}
		if m.Quota.ResetsAt > 0 {
			s.resetsAt = time.Unix(m.Quota.ResetsAt, 0)
		}
	case m.Subtype == "init":
		s.init = m
		s.resting = false
	case m.Subtype == "hook_response":
		s.hooksOn = s.hooksOn || strings.Contains(m.Stderr, hookProof)
	}
	if (m.Error == "rate_limit" || m.Error == "overloaded" || m.APIStatus == 429 || m.APIStatus == 529) &&
		s.throttled != nil {
		s.throttled()
	}
}

// sandboxFaultIn finds, in a line with a command's result, the words of a sandbox that could not be set up.
func sandboxFaultIn(line []byte) string {
	for _, program := range []string{"bwrap: ", "apply-seccomp: "} {
		if _, rest, found := bytes.Cut(line, []byte(`"content":"Exit code 1\n`+program)); found {
			fault, _, _ := bytes.Cut(rest, []byte(`"`))
			return program + string(fault)
		}
	}
	return ""
}

// lingering reports whether the worker has answered, and stays only for its background commands.
func (s *stream) lingering() bool {
	return s.resting && s.tasks.running(false) > 0 && s.tasks.running(true) == 0
}

// unfenced reports whether a worker that must be fenced in has started without its hooks.
func (s *stream) unfenced() bool { return s.fenced && s.init != nil && !s.hooksOn }
