package worker

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"fleettop/fleet/sweep/child"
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

	IsError        bool            `json:"is_error"` // result
	Result         string          `json:"result"`
	Structured     json.RawMessage `json:"structured_output"`
	Errors         []string        `json:"errors"`
	TotalUSD       float64         `json:"total_cost_usd"`
	APIStatus      int             `json:"api_error_status"`
	TerminalReason string          `json:"terminal_reason"`
}

// stream takes in a worker's standard output.
type stream struct {
	fenced    bool
	throttled func()
	changed   func()

	partial  []byte
	stderr   child.Tail
	hooksOn  bool
	init     *message
	result   *message // the last: background agents wake a worker after its first
	fault    string   // the kind of the main thread's last API error
	quotaOut bool
	resetsAt time.Time
}

func (s *stream) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		line, after, whole := bytes.Cut(rest, []byte{'\n'})
		s.partial, rest = append(s.partial, line...), after
		if whole {
			var m message
			_ = json.Unmarshal(s.partial, &m) // keeps the fields that fit; wrappers print other things too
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
	case m.Type == "assistant" && m.Parent == "":
		s.fault = m.Error
	case m.Type == "rate_limit_event":
		s.quotaOut, s.resetsAt = m.Quota.Status == "rejected", time.Time{}
		if m.Quota.ResetsAt > 0 {
			s.resetsAt = time.Unix(m.Quota.ResetsAt, 0)
		}
	case m.Subtype == "init":
		s.init = m
	case m.Subtype == "hook_response":
		s.hooksOn = s.hooksOn || strings.Contains(m.Stderr, hookProof)
	}
	if (m.Error == "rate_limit" || m.Error == "overloaded" || m.APIStatus == 429 || m.APIStatus == 529) && s.throttled != nil {
		s.throttled()
	}
}

// unfenced reports whether a worker that must be fenced in has started without its hooks.
func (s *stream) unfenced() bool { return s.fenced && s.init != nil && !s.hooksOn }
