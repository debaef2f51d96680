package standin

import (
	"encoding/json"
	"fmt"
	"io"

	"fleettop/internal/demo/claudefile"
)

// input is one line of standard input: a prompt or a control request.
type input struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id"`
	Request   struct{ Subtype string }
	Message   struct{ Content json.RawMessage }
}

func readInput(in io.Reader) <-chan input {
	inbox := make(chan input)
	go func() {
		defer close(inbox)
		for decoder := json.NewDecoder(in); ; {
			var line input
			if decoder.Decode(&line) != nil {
				return
			}
			inbox <- line
		}
	}()
	return inbox
}

// prompt is the text of a message, which is a string or a list of blocks.
func (i input) prompt() (text string) {
	var blocks []struct{ Text string }
	if json.Unmarshal(i.Message.Content, &text) != nil && json.Unmarshal(i.Message.Content, &blocks) == nil {
		for _, block := range blocks {
			text += block.Text
		}
	}
	return text
}

type initEvent struct {
	Type      string   `json:"type"`
	Subtype   string   `json:"subtype"`
	Cwd       string   `json:"cwd"`
	SessionID string   `json:"session_id"`
	Tools     []string `json:"tools"`
	Model     string   `json:"model"`
	Version   string   `json:"claude_code_version"`
}

type hookEvent struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	SessionID string `json:"session_id"`
	Stderr    string `json:"stderr,omitempty"`
}

type messageEvent struct {
	Type      string              `json:"type"`
	Message   *claudefile.Message `json:"message"`
	ParentID  *string             `json:"parent_tool_use_id"`
	SessionID string              `json:"session_id"`
	Error     string              `json:"error,omitempty"`
	Status    int                 `json:"api_error_status,omitempty"`
}

type resultEvent struct {
	Type       string          `json:"type"`
	Subtype    string          `json:"subtype"`
	SessionID  string          `json:"session_id"`
	IsError    bool            `json:"is_error"`
	Reason     string          `json:"terminal_reason"`
	Status     int             `json:"api_error_status,omitempty"`
	Result     string          `json:"result,omitempty"`
	Structured json.RawMessage `json:"structured_output,omitempty"`
	Errors     []string        `json:"errors,omitempty"`
	CostUSD    float64         `json:"total_cost_usd"`
}

func cutShort(subtype, reason, why string) *resultEvent {
	return &resultEvent{Subtype: subtype, Reason: reason, IsError: true, Errors: []string{why}}
}

func emit[Event initEvent | hookEvent | messageEvent | resultEvent](out io.Writer, event Event) {
	fmt.Fprintf(out, "%s\n", claudefile.JSON(event))
}

func acknowledge(out io.Writer, request input) {
	fmt.Fprintf(out, `{"type":"control_response","response":{"subtype":"success","request_id":%s}}`+"\n",
		claudefile.JSON(request.RequestID))
}
