package scriptedapi

import (
	"crypto/rand"
	"encoding/json"
)

type message struct {
	ID         string  `json:"id"`
	Type       string  `json:"type"`
	Role       string  `json:"role"`
	Model      string  `json:"model"`
	Content    []block `json:"content"`
	StopReason *string `json:"stop_reason"`
	Usage      Usage   `json:"usage"`
}

type block struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type event struct {
	Type    string   `json:"type"`
	Message *message `json:"message,omitempty"`
	Index   *int     `json:"index,omitempty"`
	Block   *block   `json:"content_block,omitempty"`
	Delta   *delta   `json:"delta,omitempty"`
	Usage   *Usage   `json:"usage,omitempty"`
	Error   *Error   `json:"error,omitempty"`
}

type delta struct {
	Type        string  `json:"type,omitempty"`
	Text        *string `json:"text,omitempty"`
	PartialJSON string  `json:"partial_json,omitempty"`
	StopReason  *string `json:"stop_reason,omitempty"`
}

func newID(kind string) string { return kind + "_01" + rand.Text()[:22] }

func newMessage(model string, reply Reply) message {
	m := message{
		ID: newID("msg"), Type: "message", Role: "assistant", Model: model,
		Content: []block{}, StopReason: new("end_turn"), Usage: reply.Usage,
	}
	if m.Usage == (Usage{}) {
		m.Usage = DefaultUsage
	}
	if reply.Text != "" {
		m.Content = append(m.Content, block{Type: "text", Text: &reply.Text})
	}
	for _, call := range reply.Calls {
		m.Content = append(m.Content, block{Type: "tool_use", ID: newID("toolu"), Name: call.Name, Input: call.Input})
		m.StopReason = new("tool_use")
	}
	return m
}

// opening starts a stream. As with the real API, its output count is not yet the final one.
func (m message) opening() event {
	m.Content = []block{}
	m.StopReason = nil
	m.Usage.Output = 1
	return event{Type: "message_start", Message: &m}
}

// rest is everything in the stream after its opening.
func (m message) rest() []event {
	var events []event
	for i, b := range m.Content {
		var d delta
		if b.Text != nil {
			d = delta{Type: "text_delta", Text: b.Text}
			b.Text = new("")
		} else {
			d = delta{Type: "input_json_delta", PartialJSON: string(b.Input)}
			b.Input = json.RawMessage("{}")
		}
		events = append(events,
			event{Type: "content_block_start", Index: &i, Block: &b},
			event{Type: "content_block_delta", Index: &i, Delta: &d},
			event{Type: "content_block_stop", Index: &i})
	}
	return append(events,
		event{Type: "message_delta", Delta: &delta{StopReason: m.StopReason}, Usage: &m.Usage},
		event{Type: "message_stop"})
}
