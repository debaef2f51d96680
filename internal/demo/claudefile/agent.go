package claudefile

import "path/filepath"

type agentMeta struct {
	Type        string `json:"agentType"`
	Description string `json:"description"`
	CallID      string `json:"toolUseId,omitempty"`
	ParentID    string `json:"parentAgentId,omitempty"`
	Phase       string `json:"workflowPhase,omitempty"`
	Depth       int    `json:"spawnDepth"`
	Shape       string `json:"requestShape"`
	InWorkflow  bool   `json:"inWorkflowRun,omitempty"`
}

func newAgentID() string { return "a" + randomHex(16) }

func (s *Session) newAgent(dir, id string, meta agentMeta, prompt string) *Thread {
	base := filepath.Join(dir, "agent-"+id)
	rewrite(s, base+".meta.json", meta)
	agent := &Thread{session: s, AgentID: id, Path: base + ".jsonl"}
	agent.Prompt(prompt)
	return agent
}

// Spawn starts the background agent that a call of the Agent tool, with this input, asked for.
func (t *Thread) Spawn(call Call, input Input, depth int) *Thread {
	agent := t.StartAgent(newAgentID(), call, input, depth, "background")
	t.Launched(call, input, agent)
	return agent
}

// StartAgent writes the files of an agent, in the shape "background" or "foreground", and leaves the call open.
func (t *Thread) StartAgent(id string, call Call, input Input, depth int, shape string) *Thread {
	meta := agentMeta{
		Type: input.AgentType, Description: input.Description, CallID: call.ID, ParentID: t.AgentID,
		Depth: depth, Shape: shape,
	}
	return t.session.newAgent(filepath.Join(t.session.base, "subagents"), id, meta, input.Prompt)
}

// Launched answers the call that started a background agent.
func (t *Thread) Launched(call Call, input Input, agent *Thread) {
	t.result(call, "Async agent launched successfully.\nagentId: "+agent.AgentID, JSON(struct {
		Async       bool   `json:"isAsync"`
		Status      string `json:"status"`
		AgentID     string `json:"agentId"`
		Description string `json:"description"`
	}{true, "async_launched", agent.AgentID, input.Description}))
}
