package cli

import (
	"time"

	"fleettop/fleet"
)

// listing is the JSON of ls. docs/json.md describes it, and scripts depend on its names.
type listing struct {
	Schema         int             `json:"schema"`
	CostUSD        float64         `json:"cost_usd"`
	Tokens         fleet.Tokens    `json:"tokens"`
	AtLeast        bool            `json:"at_least"`
	DamagedLines   int             `json:"damaged_lines"`
	UnpricedModels []string        `json:"unpriced_models"`
	Sessions       []sessionJSON   `json:"sessions"`
	Agents         []agentJSON     `json:"agents"`
	Workflows      []workflowJSON  `json:"workflows"`
	Warnings       []fleet.Warning `json:"warnings"`
	Budgets        []budgetJSON    `json:"budgets"`
	Quota          []quotaJSON     `json:"quota"`
}

const schemaVersion = 1

type threadJSON struct {
	Model        string       `json:"model"`
	Now          string       `json:"now"`
	Tokens       fleet.Tokens `json:"tokens"`
	CostUSD      float64      `json:"cost_usd"`
	TreeCostUSD  float64      `json:"tree_cost_usd"`
	AtLeast      bool         `json:"at_least"`
	Unpriced     bool         `json:"unpriced"`
	StartedAt    *time.Time   `json:"started_at"`
	LastActiveAt *time.Time   `json:"last_active_at"`
}

type sessionJSON struct {
	ID      string              `json:"id"`
	Title   string              `json:"title"`
	Cwd     string              `json:"cwd"`
	Version string              `json:"version"`
	Status  fleet.SessionStatus `json:"status"`
	PID     *int                `json:"pid"`
	threadJSON
	ReportedCostUSD *float64     `json:"reported_cost_usd"`
	Running         int          `json:"running"`
	Spawned         int          `json:"spawned"`
	Depth           int          `json:"depth"`
	RefusedSpawns   int          `json:"refused_spawns"`
	Caps            capsJSON     `json:"caps"`
	ForkedFrom      *string      `json:"forked_from"`
	SweepID         *string      `json:"sweep_id"`
	Route           *fleet.Route `json:"route"`
	Frozen          bool         `json:"frozen"`
	Paused          bool         `json:"paused"`
	Halted          bool         `json:"halted"`
	Unreachable     *string      `json:"unreachable"`
}

type capsJSON struct {
	Concurrency fleet.Cap           `json:"concurrency"`
	Depth       fleet.Cap           `json:"depth"`
	PerSession  fleet.Cap           `json:"per_session"`
	BudgetUSD   fleet.Cap           `json:"budget_usd"`
	AgentModel  fleet.ModelOverride `json:"agent_model"`
}

type agentJSON struct {
	ID          string          `json:"id"`
	SessionID   string          `json:"session_id"`
	ParentID    *string         `json:"parent_id"`
	Depth       int             `json:"depth"`
	Kind        fleet.AgentKind `json:"kind"`
	Type        string          `json:"type"`
	Description string          `json:"description"`
	Status      fleet.Status    `json:"status"`
	threadJSON
	EndedAt     *time.Time `json:"ended_at"`
	Error       *string    `json:"error"`
	WorkflowID  *string    `json:"workflow_id"`
	Phase       *string    `json:"phase"`
	Parked      bool       `json:"parked"`
	KillIgnored bool       `json:"kill_ignored"`
}

type workflowJSON struct {
	ID          string        `json:"id"`
	SessionID   string        `json:"session_id"`
	Name        string        `json:"name"`
	Status      fleet.Status  `json:"status"`
	Running     int           `json:"running"`
	Spawned     int           `json:"spawned"`
	TreeCostUSD float64       `json:"tree_cost_usd"`
	Phases      []fleet.Phase `json:"phases"`
	Caps        struct {
		Concurrency fleet.Cap `json:"concurrency"`
		Total       fleet.Cap `json:"total"`
	} `json:"caps"`
}

type budgetJSON struct {
	Target   string             `json:"target"`
	LimitUSD float64            `json:"limit_usd"`
	SpentUSD float64            `json:"spent_usd"`
	Then     fleet.BudgetAction `json:"then"`
	Source   string             `json:"source"`
	Fired    bool               `json:"fired"`
}

type quotaJSON struct {
	Kind        string    `json:"kind"`
	PercentUsed float64   `json:"percent_used"`
	ResetsAt    time.Time `json:"resets_at"`
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func timeOrNull(at time.Time) *time.Time { return orNull(at.UTC()) }

// neverNull makes a list that is written as [] when it is empty.
func neverNull[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func newListing(snapshot *fleet.Snapshot, chosen selection) listing {
	total := chosen.total()
	l := listing{
		Schema: schemaVersion, CostUSD: total.USD, Tokens: total.Tokens, AtLeast: total.AtLeast,
		DamagedLines: snapshot.DamagedLines(), UnpricedModels: neverNull(snapshot.Unpriced),
		Sessions: make([]sessionJSON, 0, len(chosen)), Agents: make([]agentJSON, 0, chosen.agentCount()),
		Workflows: []workflowJSON{}, Warnings: neverNull(chosen.warnings()), Budgets: []budgetJSON{}, Quota: []quotaJSON{},
	}
	for _, node := range chosen {
		l.Sessions = append(l.Sessions, newSessionJSON(node.Session))
		for _, run := range node.Session.Runs {
			if node.Agent == nil && (node.Run == nil || node.Run == run) {
				l.Workflows = append(l.Workflows, newWorkflowJSON(run))
			}
		}
		for _, agent := range agentsUnder(node) {
			l.Agents = append(l.Agents, newAgentJSON(agent))
		}
	}
	for _, b := range snapshot.Control.Budgets {
		l.Budgets = append(l.Budgets, budgetJSON{b.Target, b.LimitUSD, b.SpentUSD, b.Then, b.Source, b.Fired})
	}
	for _, q := range snapshot.Control.Quota {
		l.Quota = append(l.Quota, quotaJSON{q.Kind, q.PercentUsed, q.ResetsAt.UTC()})
	}
	return l
}

func newThreadJSON(t *fleet.Thread) threadJSON {
	return threadJSON{
		Model: t.Model, Now: t.Now, Tokens: t.Own.Tokens, CostUSD: t.Own.USD, TreeCostUSD: t.Tree.USD,
		AtLeast: t.Own.AtLeast, Unpriced: t.Tree.Unpriced, StartedAt: timeOrNull(t.Started), LastActiveAt: timeOrNull(t.LastActive),
	}
}

func newCapsJSON(c fleet.Caps) capsJSON {
	return capsJSON{c.Concurrency, c.Depth, c.PerSession, c.BudgetUSD, c.AgentModel}
}

func newSessionJSON(s *fleet.Session) sessionJSON {
	session := sessionJSON{
		ID: s.ID, Title: s.Title, Cwd: s.Cwd, Version: s.Version, Status: s.Status, threadJSON: newThreadJSON(&s.Thread),
		ReportedCostUSD: s.ReportedCostUSD, Running: s.Running, Spawned: len(s.Agents), Depth: s.Depth,
		RefusedSpawns: s.RefusedSpawns, Caps: newCapsJSON(s.Caps), ForkedFrom: orNull(s.ForkedFrom), SweepID: orNull(s.SweepID),
		Route: orNull(s.Route), Frozen: s.Frozen, Paused: s.Pausing,
		Halted: s.Halted, Unreachable: orNull(s.Unreachable),
	}
	if s.Process != nil {
		session.PID = &s.Process.PID
	}
	return session
}

func newAgentJSON(a *fleet.Agent) agentJSON {
	return agentJSON{
		ID: a.ID, SessionID: a.SessionID, ParentID: orNull(a.ParentID), Depth: a.Depth, Kind: a.Kind, Type: a.Type,
		Description: a.Description, Status: a.Status, threadJSON: newThreadJSON(&a.Thread), EndedAt: timeOrNull(a.Ended),
		Error: orNull(a.Error), WorkflowID: orNull(a.RunID), Phase: orNull(a.Phase), Parked: a.Parked, KillIgnored: a.KillIgnored,
	}
}

func newWorkflowJSON(r *fleet.Run) workflowJSON {
	workflow := workflowJSON{
		ID: r.ID, SessionID: r.SessionID, Name: r.Name, Status: r.Status, Running: r.Running, Spawned: len(r.Children),
		TreeCostUSD: r.Tree.USD, Phases: neverNull(r.Phases),
	}
	workflow.Caps.Concurrency, workflow.Caps.Total = r.Concurrency, r.Total
	return workflow
}
