package schema

import (
	"time"

	"fleettop/fleet"
)

// Listing is the JSON of ls. docs/json.md describes it, and scripts depend on its names.
type Listing struct {
	Schema         int             `json:"schema"`
	CostUSD        float64         `json:"cost_usd"`
	Tokens         fleet.Tokens    `json:"tokens"`
	AtLeast        bool            `json:"at_least"`
	DamagedLines   int             `json:"damaged_lines"`
	UnpricedModels []string        `json:"unpriced_models"`
	Sessions       []Session       `json:"sessions"`
	Agents         []Agent         `json:"agents"`
	Workflows      []Workflow      `json:"workflows"`
	Warnings       []fleet.Warning `json:"warnings"`
	Budgets        []Budget        `json:"budgets"`
	Quota          []Quota         `json:"quota"`
}

type Thread struct {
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

type Session struct {
	ID      string              `json:"id"`
	Title   string              `json:"title"`
	Cwd     string              `json:"cwd"`
	Version string              `json:"version"`
	Status  fleet.SessionStatus `json:"status"`
	PID     *int                `json:"pid"`
	Thread
	ReportedCostUSD *float64     `json:"reported_cost_usd"`
	Running         int          `json:"running"`
	Spawned         int          `json:"spawned"`
	Depth           int          `json:"depth"`
	RefusedSpawns   int          `json:"refused_spawns"`
	Caps            Caps         `json:"caps"`
	ForkedFrom      *string      `json:"forked_from"`
	SweepID         *string      `json:"sweep_id"`
	Route           *fleet.Route `json:"route"`
	Frozen          bool         `json:"frozen"`
	Paused          bool         `json:"paused"`
	Halted          bool         `json:"halted"`
	Unreachable     *string      `json:"unreachable"`
}

type Caps struct {
	Concurrency fleet.Cap           `json:"concurrency"`
	Depth       fleet.Cap           `json:"depth"`
	PerSession  fleet.Cap           `json:"per_session"`
	BudgetUSD   fleet.Cap           `json:"budget_usd"`
	AgentModel  fleet.ModelOverride `json:"agent_model"`
}

type Agent struct {
	ID          string          `json:"id"`
	SessionID   string          `json:"session_id"`
	ParentID    *string         `json:"parent_id"`
	Depth       int             `json:"depth"`
	Kind        fleet.AgentKind `json:"kind"`
	Type        string          `json:"type"`
	Description string          `json:"description"`
	Status      fleet.Status    `json:"status"`
	Thread
	EndedAt     *time.Time `json:"ended_at"`
	Error       *string    `json:"error"`
	WorkflowID  *string    `json:"workflow_id"`
	Phase       *string    `json:"phase"`
	Parked      bool       `json:"parked"`
	KillIgnored bool       `json:"kill_ignored"`
}

type Workflow struct {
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

type Budget struct {
	Target   string             `json:"target"`
	LimitUSD float64            `json:"limit_usd"`
	SpentUSD float64            `json:"spent_usd"`
	Then     fleet.BudgetAction `json:"then"`
	Source   string             `json:"source"`
	Fired    bool               `json:"fired"`
}

type Quota struct {
	Kind        string    `json:"kind"`
	PercentUsed float64   `json:"percent_used"`
	ResetsAt    time.Time `json:"resets_at"`
}

func newThread(t *fleet.Thread) Thread {
	return Thread{
		Model: t.Model, Now: t.Now, Tokens: t.Own.Tokens, CostUSD: t.Own.USD, TreeCostUSD: t.Tree.USD,
		AtLeast: t.Own.AtLeast, Unpriced: t.Tree.Unpriced, StartedAt: timeOrNull(t.Started), LastActiveAt: timeOrNull(t.LastActive),
	}
}

func NewCaps(c fleet.Caps) Caps {
	return Caps{c.Concurrency, c.Depth, c.PerSession, c.BudgetUSD, c.AgentModel}
}

func NewSession(s *fleet.Session) Session {
	session := Session{
		ID: s.ID, Title: s.Title, Cwd: s.Cwd, Version: s.Version, Status: s.Status, Thread: newThread(&s.Thread),
		ReportedCostUSD: s.ReportedCostUSD, Running: s.Running, Spawned: len(s.Agents), Depth: s.Depth,
		RefusedSpawns: s.RefusedSpawns, Caps: NewCaps(s.Caps), ForkedFrom: OrNull(s.ForkedFrom), SweepID: OrNull(s.SweepID),
		Route: OrNull(s.Route), Frozen: s.Frozen, Paused: s.Pausing,
		Halted: s.Halted, Unreachable: OrNull(s.Unreachable),
	}
	if s.Process != nil {
		session.PID = &s.Process.PID
	}
	return session
}

func NewAgent(a *fleet.Agent) Agent {
	return Agent{
		ID: a.ID, SessionID: a.SessionID, ParentID: OrNull(a.ParentID), Depth: a.Depth, Kind: a.Kind, Type: a.Type,
		Description: a.Description, Status: a.Status, Thread: newThread(&a.Thread), EndedAt: timeOrNull(a.Ended),
		Error: OrNull(a.Error), WorkflowID: OrNull(a.RunID), Phase: OrNull(a.Phase), Parked: a.Parked, KillIgnored: a.KillIgnored,
	}
}

func NewWorkflow(r *fleet.Run) Workflow {
	workflow := Workflow{
		ID: r.ID, SessionID: r.SessionID, Name: r.Name, Status: r.Status, Running: r.Running, Spawned: len(r.Children),
		TreeCostUSD: r.Tree.USD, Phases: NeverNull(r.Phases),
	}
	workflow.Caps.Concurrency, workflow.Caps.Total = r.Concurrency, r.Total
	return workflow
}
