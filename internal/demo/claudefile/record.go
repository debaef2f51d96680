package claudefile

import "encoding/json"

// Record is one line of a conversation.
type Record struct {
	ParentUUID    *string         `json:"parentUuid"`
	IsSidechain   bool            `json:"isSidechain"`
	AgentID       string          `json:"agentId,omitempty"`
	Message       *Message        `json:"message,omitempty"`
	Attachment    *attachment     `json:"attachment,omitempty"`
	RequestID     string          `json:"requestId,omitempty"`
	Type          string          `json:"type"`
	UUID          string          `json:"uuid"`
	Timestamp     string          `json:"timestamp"`
	ToolUseResult json.RawMessage `json:"toolUseResult,omitempty"`
	IsAPIError    bool            `json:"isApiErrorMessage,omitempty"`
	Cwd           string          `json:"cwd"`
	SessionID     string          `json:"sessionId"`
	Version       string          `json:"version"`
}

// Message is what the user, a tool or the model said.
type Message struct {
	ID         string          `json:"id,omitempty"`
	Role       string          `json:"role"`
	Model      string          `json:"model,omitempty"`
	Content    json.RawMessage `json:"content"` // a string, or a list of blocks
	StopReason string          `json:"stop_reason,omitempty"`
	Usage      *Usage          `json:"usage,omitempty"`
}

// Usage is the token count of a response. It converts to and from fleet.Tokens.
type Usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text,omitempty"`
	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	CallID  string          `json:"tool_use_id,omitempty"`
	Content string          `json:"content,omitempty"`
	IsError bool            `json:"is_error,omitempty"`
}

type attachment struct {
	Type      string `json:"type"`
	Message   string `json:"message"`
	HookName  string `json:"hookName"`
	CallID    string `json:"toolUseID"`
	HookEvent string `json:"hookEvent"`
}

// Call is a call of a tool.
type Call struct {
	ID    string
	Tool  string
	Input json.RawMessage
}

// Input holds the arguments of the built-in tools.
type Input struct {
	Description string `json:"description,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
	AgentType   string `json:"subagent_type,omitempty"`
	Background  bool   `json:"run_in_background,omitempty"`
	Command     string `json:"command,omitempty"`
	FilePath    string `json:"file_path,omitempty"`
	Pattern     string `json:"pattern,omitempty"`
	Path        string `json:"path,omitempty"`
	Query       string `json:"query,omitempty"`
	URL         string `json:"url,omitempty"`
	Script      string `json:"script,omitempty"`
}

// NewCall returns a call with an id of its own.
func NewCall[In Input | json.RawMessage](tool string, input In) Call {
	return Call{ID: newAPIID("toolu"), Tool: tool, Input: JSON(input)}
}
