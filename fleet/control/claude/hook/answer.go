package hook

// answer is what the hook has decided. The zero value lets Claude Code go on as if there were no hook.
type answer struct {
	Stop string // why the thread must stop
	Deny string // why this one tool call is refused
	Note string // something that the thread should know
}

type reply struct {
	Continue   *bool        `json:"continue,omitempty"`
	StopReason string       `json:"stopReason,omitempty"`
	Decision   string       `json:"decision,omitempty"`
	Reason     string       `json:"reason,omitempty"`
	Specific   *replyDetail `json:"hookSpecificOutput,omitempty"`
}

type replyDetail struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

// reply stops a tool call both ways: a denial alone makes an agent try again, and a stop alone still runs the tool.
func (a answer) reply(event string) reply {
	var r reply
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
