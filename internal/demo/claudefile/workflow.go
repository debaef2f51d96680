package claudefile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Workflow writes the files of one workflow run.
type Workflow struct {
	TaskID string
	Call   Call // the call that starts it

	session *Session
	id      string
	name    string
	script  string
	phases  []phase
	started time.Time
	agents  int
}

type phase struct {
	Title string `json:"title"`
}

type journalEntry struct {
	Type    string `json:"type"`
	AgentID string `json:"agentId,omitempty"`
	Label   string `json:"label,omitempty"`
	Phase   string `json:"phase,omitempty"`
	Result  string `json:"result,omitempty"`
}

// NewWorkflow prepares a run and the call that will start it.
func (s *Session) NewWorkflow(name string, phases ...string) *Workflow {
	w := &Workflow{session: s, TaskID: "w" + randomHex(8), id: "wf_" + randomHex(8) + "-" + randomHex(3), name: name}
	for _, title := range phases {
		w.phases = append(w.phases, phase{title})
	}
	w.script = fmt.Sprintf("export const meta = {name:'%s',phases:[{title:'%s'}]}\n",
		name, strings.Join(phases, "'},{title:'"))
	w.Call = NewCall("Workflow", Input{Script: w.script})
	return w
}

func (w *Workflow) dir() string { return filepath.Join(w.session.base, "subagents", "workflows", w.id) }

func (w *Workflow) journal(entry journalEntry) {
	appendLine(w.session, filepath.Join(w.dir(), "journal.jsonl"), entry)
}

// Launch starts the run.
func (w *Workflow) Launch() {
	s := w.session
	w.started = s.Now()
	script := filepath.Join(s.base, "workflows", "scripts", w.name+"-"+w.id+".js")
	s.err = cmp.Or(s.err, os.MkdirAll(filepath.Dir(script), 0o700), os.WriteFile(script, []byte(w.script), 0o600))
	s.Main.result(w.Call, "Workflow launched in background. Task ID: "+w.TaskID+"\nRun ID: "+w.id, JSON(struct {
		Status     string `json:"status"`
		TaskID     string `json:"taskId"`
		TaskType   string `json:"taskType"`
		Name       string `json:"workflowName"`
		RunID      string `json:"runId"`
		Dir        string `json:"transcriptDir"`
		ScriptPath string `json:"scriptPath"`
	}{"async_launched", w.TaskID, "local_workflow", w.name, w.id, w.dir(), script}))
	w.journal(journalEntry{Type: "launched"})
}

// Start starts one of the run's agents.
func (w *Workflow) Start(phase, label, prompt string) *Thread {
	w.agents++
	agent := w.session.newAgent(w.dir(), newAgentID(), agentMeta{
		Type: "workflow-subagent", Description: label, Phase: phase, Depth: 1, Shape: "foreground", InWorkflow: true,
	}, prompt)
	w.journal(journalEntry{Type: "started", AgentID: agent.AgentID, Label: label, Phase: phase})
	return agent
}

// Finish records an agent's result.
func (w *Workflow) Finish(agent *Thread, result string) {
	w.journal(journalEntry{Type: "result", AgentID: agent.AgentID, Result: result})
}

// Complete ends the run.
func (w *Workflow) Complete() {
	s := w.session
	rewrite(s, filepath.Join(s.base, "workflows", w.id+".json"), struct {
		RunID     string  `json:"runId"`
		Timestamp string  `json:"timestamp"`
		TaskID    string  `json:"taskId"`
		Agents    int     `json:"agentCount"`
		Duration  int64   `json:"durationMs"`
		Name      string  `json:"workflowName"`
		Status    string  `json:"status"`
		StartTime int64   `json:"startTime"`
		Phases    []phase `json:"phases"`
	}{
		w.id, s.timestamp(), w.TaskID, w.agents, s.Now().Sub(w.started).Milliseconds(), w.name, "completed",
		w.started.UnixMilli(), w.phases,
	})
}
