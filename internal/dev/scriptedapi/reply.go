package scriptedapi

import (
	"encoding/json"
	"time"
)

// Reply is a script's answer: text, tool calls, or an error.
type Reply struct {
	Text    string
	Calls   []ToolCall
	Usage   Usage           // the zero value stands for DefaultUsage
	Delay   time.Duration   // how long the stream stays open before its content
	Until   <-chan struct{} // if set, the stream also stays open until this closes
	Headers map[string]string
	Err     *Error // if set, an HTTP error is sent in place of a message
	Cut     bool   // drop the connection in place of sending the content
}

// Error is an API error, such as 429 rate_limit_error or 529 overloaded_error.
type Error struct {
	Status  int    `json:"-"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

// Usage is the token count of one response.
type Usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// DefaultUsage is served when a reply names none.
var DefaultUsage = Usage{Input: 100, Output: 20}

// ToolCall asks Claude Code to run a tool.
type ToolCall struct {
	Name  string
	Input json.RawMessage
}

// Say is a reply that ends the turn with text.
func Say(text string) Reply { return Reply{Text: text} }

// Use is a reply that calls tools.
func Use(calls ...ToolCall) Reply { return Reply{Calls: calls} }

// Fail is a reply that is an HTTP error.
func Fail(status int, errorType, message string) Reply {
	return Reply{Err: &Error{Status: status, Type: errorType, Message: message}}
}

// After returns the reply with a delay.
func (r Reply) After(delay time.Duration) Reply {
	r.Delay = delay
	return r
}

// Tool is a call of any tool, with an input that marshals to its arguments.
func Tool[Input any](name string, input Input) ToolCall {
	return ToolCall{Name: name, Input: mustMarshal(input)}
}

// Bash is a call that runs a shell command.
func Bash(command string) ToolCall {
	return Tool("Bash", map[string]string{"command": command})
}

// Read is a call that reads a file.
func Read(path string) ToolCall {
	return Tool("Read", map[string]string{"file_path": path})
}

// Spawn is a call that starts a general-purpose agent in the background.
func Spawn(description, prompt string) ToolCall { return agentCall(description, prompt, true) }

// SpawnForeground is a call that starts a general-purpose agent and waits for it.
func SpawnForeground(description, prompt string) ToolCall {
	return agentCall(description, prompt, false)
}

func agentCall(description, prompt string, background bool) ToolCall {
	return Tool("Agent", struct {
		Description string `json:"description"`
		Prompt      string `json:"prompt"`
		Type        string `json:"subagent_type"`
		Background  bool   `json:"run_in_background"`
	}{description, prompt, "general-purpose", background})
}

// mustMarshal panics on a value that has no JSON form, which is a fault in the script.
func mustMarshal[T any](value T) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
