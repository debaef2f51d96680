package claudefile

import "encoding/json"

// Thread writes one transcript: a session's main thread or an agent's.
type Thread struct {
	AgentID string // empty for the main thread
	Path    string

	session *Session
	last    *string
}

func (t *Thread) add(r Record) Record {
	r = t.stamp(r)
	appendLine(t.session, t.Path, r)
	return r
}

// Raw writes a record that has no method of its own. fields are the members of a JSON object.
func (t *Thread) Raw(kind, fields string) {
	common := JSON(t.stamp(Record{Type: kind}))
	appendLine(t.session, t.Path, json.RawMessage("{"+fields+","+string(common[1:])))
}

// stamp adds what every record has.
func (t *Thread) stamp(r Record) Record {
	s := t.session
	r.ParentUUID = t.last
	r.UUID = NewUUID()
	r.Timestamp = s.timestamp()
	r.IsSidechain = t.AgentID != ""
	r.AgentID = t.AgentID
	r.Cwd = s.Cwd
	r.SessionID = s.ID
	r.Version = s.Version
	t.last = new(r.UUID) // a pointer into r would keep every earlier record alive
	return r
}

func (t *Thread) addUser(content, outcome json.RawMessage) Record {
	return t.add(Record{Type: "user", Message: &Message{Role: "user", Content: content}, ToolUseResult: outcome})
}

// Prompt writes a message from the user or from the agent's parent.
func (t *Thread) Prompt(text string) { t.addUser(JSON(text), nil) }

// Reply writes one response, a line for each of its blocks, and returns the last line.
func (t *Thread) Reply(model string, usage Usage, text string, calls ...Call) (last Record) {
	var blocks []block
	if text != "" {
		blocks = append(blocks, block{Type: "text", Text: text})
	}
	message := Message{ID: newAPIID("msg"), Role: "assistant", Model: model, StopReason: "end_turn", Usage: &usage}
	for _, call := range calls {
		blocks = append(blocks, block{Type: "tool_use", ID: call.ID, Name: call.Tool, Input: call.Input})
		message.StopReason = "tool_use"
	}
	request := newAPIID("req")
	for _, b := range blocks {
		message.Content = JSON([]block{b})
		last = t.add(Record{Type: "assistant", Message: &message, RequestID: request})
	}
	return last
}

// Result writes what a tool returned.
func (t *Thread) Result(call Call, text string) Record { return t.result(call, text, nil) }

func (t *Thread) result(call Call, text string, outcome json.RawMessage) Record {
	return t.addUser(JSON([]block{{Type: "tool_result", CallID: call.ID, Content: text}}), outcome)
}

// Failure writes that a tool failed or was refused.
func (t *Thread) Failure(call Call, text string) {
	t.addUser(JSON([]block{{Type: "tool_result", CallID: call.ID, Content: text, IsError: true}}), JSON("Error: "+text))
}

// APIError writes the reply that Claude Code makes up when a request fails for good.
func (t *Thread) APIError(text string) Record {
	return t.add(Record{Type: "assistant", IsAPIError: true, Message: &Message{
		ID: NewUUID(), Role: "assistant", Model: "<synthetic>", StopReason: "stop_sequence",
		Content: JSON([]block{{Type: "text", Text: text}}), Usage: &Usage{},
	}})
}

// Interrupted writes that the thread was cut short.
func (t *Thread) Interrupted() Record {
	return t.addUser(JSON([]block{{Type: "text", Text: "[Request interrupted by user]"}}), nil)
}

// StoppedByHook writes that a hook's answer to an event ended the thread.
func (t *Thread) StoppedByHook(event string, call Call, reason string) {
	t.add(Record{Type: "attachment", Attachment: &attachment{
		Type: "hook_stopped_continuation", Message: reason, HookName: event + ":" + call.Tool, CallID: call.ID,
		HookEvent: event,
	}})
}
