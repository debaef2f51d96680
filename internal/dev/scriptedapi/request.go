package scriptedapi

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// Request is one call to the Messages API, reduced to what a script decides on.
type Request struct {
	SessionID string
	AgentID   string // empty on a session's main thread
	ParentID  string // empty unless another agent spawned this one
	Model     string
	Tools     []string     // the tools offered; a side call, such as a title, offers none
	Prompt    string       // the first user message, without Claude Code's reminders
	Turn      int          // replies in the conversation so far
	Latest    string       // all text since the last reply, with reminders and notifications
	Results   []ToolResult // tool results since the last reply
	Body      []byte

	stream bool
}

// ToolResult is what a tool call came back with.
type ToolResult struct {
	Text    string
	IsError bool
}

// Offers reports whether the model may call the named tool.
func (r Request) Offers(tool string) bool { return slices.Contains(r.Tools, tool) }

// IsSide reports whether this is a call that leaves no line in a transcript.
func (r Request) IsSide() bool { return len(r.Tools) == 0 }

type requestBody struct {
	Model    string
	Stream   bool
	Tools    []struct{ Name string }
	Messages []struct {
		Role    string
		Content content
	}
}

type contentBlock struct {
	Type    string
	Text    string
	Content content
	IsError bool `json:"is_error"`
}

// content is a list of blocks, which the API also accepts as a bare string.
type content []contentBlock

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]contentBlock)(c))
}

func (c content) text() string {
	var parts []string
	for _, block := range c {
		if block.Type == "text" {
			parts = append(parts, block.Text)
		}
	}
	return strings.Join(parts, "\n")
}

func parseRequest(header http.Header, raw []byte) (Request, error) {
	var body requestBody
	if err := json.Unmarshal(raw, &body); err != nil {
		return Request{}, err
	}
	r := Request{
		SessionID: header.Get("X-Claude-Code-Session-Id"),
		AgentID:   header.Get("X-Claude-Code-Agent-Id"),
		ParentID:  header.Get("X-Claude-Code-Parent-Agent-Id"),
		Model:     body.Model,
		Body:      raw,
		stream:    body.Stream,
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	var latest content
	for _, message := range body.Messages {
		if message.Role == "assistant" {
			r.Turn++
			latest = nil
			continue
		}
		if r.Prompt == "" && message.Role == "user" {
			r.Prompt = withoutReminders(message.Content.text())
		}
		latest = append(latest, message.Content...)
	}
	r.Latest = latest.text()
	for _, block := range latest {
		if block.Type == "tool_result" {
			result := ToolResult{Text: block.Content.text(), IsError: block.IsError}
			r.Results = append(r.Results, result)
			r.Latest += "\n" + result.Text
		}
	}
	return r, nil
}

func withoutReminders(text string) string {
	var kept strings.Builder
	for text != "" {
		before, reminder, _ := strings.Cut(text, "<system-reminder>")
		kept.WriteString(before)
		_, text, _ = strings.Cut(reminder, "</system-reminder>")
	}
	return strings.TrimSpace(kept.String())
}
