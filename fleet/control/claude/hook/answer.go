package hook

import "encoding/json"

// answer is what the hook has decided. The zero value lets Claude Code go on as if there were no hook.
type answer struct {
	Stop    string   // why the thread must stop
	Deny    string   // why this one tool call is refused
	Note    string   // something that the thread should know
	GoOn    string   // the same, for one that is about to end its turn
	Verdict *verdict // on a permission prompt
}

type verdict struct {
	Behavior string          `json:"behavior"`
	Message  string          `json:"message,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
}

type reply struct {
	Continue   *bool        `json:"continue,omitempty"`
	StopReason string       `json:"stopReason,omitempty"`
	Decision   string       `json:"decision,omitempty"`
	Reason     string       `json:"reason,omitempty"`
	Specific   *replyDetail `json:"hookSpecificOutput,omitempty"`
}

type replyDetail struct {
	Event    string   `json:"hookEventName"`
	Decision string   `json:"permissionDecision,omitempty"`
	Reason   string   `json:"permissionDecisionReason,omitempty"`
	Context  string   `json:"additionalContext,omitempty"`
	Verdict  *verdict `json:"decision,omitempty"`
}

// reply stops a tool call both ways: a denial alone makes an agent try again, and a stop alone still runs the tool.
func (a answer) reply(event string) reply {
	var r reply
	switch {
	case a.Verdict != nil:
		return reply{Specific: &replyDetail{Event: event, Verdict: a.Verdict}}
	case a.GoOn != "":
		return reply{Decision: "block", Reason: a.GoOn}
	}
	if a.Stop != "" && (event == UserPromptSubmit || event == PreCompact) {
		return reply{Decision: "block", Reason: a.Stop}
	} else if a.Stop != "" {
		r.Continue = new(false)
		r.StopReason = a.Stop
	}
	if event == PreToolUse {
		r.Specific = &replyDetail{Event: event, Decision: "deny", Reason: a.Stop + a.Deny}
	} else if a.Note != "" {
		r.Specific = &replyDetail{Event: event, Context: a.Note}
	}
	return r
}
