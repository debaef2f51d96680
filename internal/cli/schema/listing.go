package schema

import (
	"time"

	"fleettop/fleet"
)

// Listing is the JSON of ls.
type Listing struct {
	Schema         int        `json:"schema"`
	CostUSD        float64    `json:"cost_usd"`
	Tokens         Tokens     `json:"tokens"`
	AtLeast        bool       `json:"at_least"`
	DamagedLines   int        `json:"damaged_lines"`
	UnpricedModels []string   `json:"unpriced_models"`
	Sessions       []Session  `json:"sessions"`
	Agents         []Agent    `json:"agents"`
	Workflows      []Workflow `json:"workflows"`
	Warnings       []Warning  `json:"warnings"`
	Budgets        []Budget   `json:"budgets"`
	Quota          []Quota    `json:"quota"`
	Hosts          []Host     `json:"hosts"`
}

// Thread is what a Session and an Agent have in common.
type Thread struct {
	Model        string     `json:"model"`
	Now          string     `json:"now"`
	Tokens       Tokens     `json:"tokens"`
	CostUSD      float64    `json:"cost_usd"`
	TreeCostUSD  float64    `json:"tree_cost_usd"`
	AtLeast      bool       `json:"at_least"`
	Unpriced     bool       `json:"unpriced"`
	StartedAt    *time.Time `json:"started_at"`
	LastActiveAt *time.Time `json:"last_active_at"`
}

// Session is a session in a Listing.
type Session struct {
	ID       string              `json:"id"`
	Host     *string             `json:"host"`
	Provider fleet.Provider      `json:"provider"`
	Title    string              `json:"title"`
	Cwd      string              `json:"cwd"`
	Version  string              `json:"version"`
	Status   fleet.SessionStatus `json:"status"`
	PID      *int                `json:"pid"`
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
	Error           *string      `json:"error"`
	LastReply       *string      `json:"last_reply"`
}

// Caps is Claude Code's limits on a session.
type Caps struct {
	Concurrency Cap           `json:"concurrency"`
	Depth       Cap           `json:"depth"`
	PerSession  Cap           `json:"per_session"`
	BudgetUSD   Cap           `json:"budget_usd"`
	AgentModel  ModelOverride `json:"agent_model"`
}

// Agent is an agent in a Listing.
type Agent struct {
	ID          string          `json:"id"`
	SessionID   string          `json:"session_id"`
	Host        *string         `json:"host"`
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
	WrapUpBy    *time.Time `json:"wrap_up_by"`
}

// Workflow is a workflow run in a Listing.
type Workflow struct {
	ID          string       `json:"id"`
	SessionID   string       `json:"session_id"`
	Host        *string      `json:"host"`
	Name        string       `json:"name"`
	Status      fleet.Status `json:"status"`
	Running     int          `json:"running"`
	Spawned     int          `json:"spawned"`
	Failed      int          `json:"failed"`
	Error       *string      `json:"error"`
	TreeCostUSD float64      `json:"tree_cost_usd"`
	Phases      []Phase      `json:"phases"`
	Caps        struct {
		Concurrency Cap `json:"concurrency"`
		Total       Cap `json:"total"`
	} `json:"caps"`
}

// Budget is a limit on spend in a Listing.
type Budget struct {
	Target   string             `json:"target"`
	LimitUSD float64            `json:"limit_usd"`
	SpentUSD float64            `json:"spent_usd"`
	Then     fleet.BudgetAction `json:"then"`
	Source   string             `json:"source"`
	Fired    bool               `json:"fired"`
	Host     *string            `json:"host"`
}

// Quota is one of a subscription's windows.
type Quota struct {
	Kind        string    `json:"kind"`
	PercentUsed float64   `json:"percent_used"`
	ResetsAt    time.Time `json:"resets_at"`
	Host        *string   `json:"host"`
}

func newThread(t *fleet.Thread) Thread {
	return Thread{
		Model: t.Model, Now: t.Now, Tokens: Tokens(t.Own.Tokens), CostUSD: t.Own.USD, TreeCostUSD: t.Tree.USD,
		AtLeast: t.Own.AtLeast, Unpriced: t.Tree.Unpriced, StartedAt: timeOrNull(t.Started),
		LastActiveAt: timeOrNull(t.LastActive),
	}
}

// NewCaps describes caps.
func NewCaps(c fleet.Caps) Caps {
	return Caps{Cap(c.Concurrency), Cap(c.Depth), Cap(c.PerSession), Cap(c.BudgetUSD), ModelOverride(c.AgentModel)}
}

// NewSession describes a session.
func NewSession(s *fleet.Session) Session {
	session := Session{
		ID: s.ID, Title: s.Title, Cwd: s.Cwd, Version: s.Version, Status: s.Status, Thread: newThread(&s.Thread),
		ReportedCostUSD: s.ReportedCostUSD, Running: s.Running, Spawned: len(s.Agents), Depth: s.Depth,
		RefusedSpawns: s.RefusedSpawns, Caps: NewCaps(s.Caps), ForkedFrom: OrNull(s.ForkedFrom),
		SweepID: OrNull(s.SweepID), Host: OrNull(s.Host), Provider: s.Provider,
		Route: OrNull(s.Route), Frozen: s.Frozen, Paused: s.Pausing,
		Halted: s.Halted, Unreachable: OrNull(s.Unreachable), Error: OrNull(s.Error),
		LastReply: OrNull(s.LastReply),
	}
	if s.Process != nil {
		session.PID = &s.Process.PID
	}
	return session
}

// NewAgent describes an agent.
func NewAgent(host string, a *fleet.Agent) Agent {
	return Agent{
		Host: OrNull(host),
		ID:   a.ID, SessionID: a.SessionID, ParentID: OrNull(a.ParentID), Depth: a.Depth, Kind: a.Kind, Type: a.Type,
		Description: a.Description, Status: a.Status, Thread: newThread(&a.Thread), EndedAt: timeOrNull(a.Ended),
		Error: OrNull(a.Error), WorkflowID: OrNull(a.RunID), Phase: OrNull(a.Phase), Parked: a.Parked,
		KillIgnored: a.KillIgnored, WrapUpBy: timeOrNull(a.WrapUpBy),
	}
}

// NewWorkflow describes a workflow run.
func NewWorkflow(host string, r *fleet.Run) Workflow {
	workflow := Workflow{
		ID: r.ID, SessionID: r.SessionID, Name: r.Name, Status: r.Status, Running: r.Running, Spawned: r.Spawned,
		Failed: r.Failed, Error: OrNull(r.Error), Host: OrNull(host),
		TreeCostUSD: r.Tree.USD, Phases: each(r.Phases, func(p fleet.Phase) Phase { return Phase(p) }),
	}
	workflow.Caps.Concurrency = Cap(r.Concurrency)
	workflow.Caps.Total = Cap(r.Total)
	return workflow
}

// NewListing returns a listing that has no session yet.
func NewListing(snapshot *fleet.Snapshot, total fleet.Spend, warnings []fleet.Warning) Listing {
	return Listing{
		Schema:         Version,
		CostUSD:        total.USD,
		Tokens:         Tokens(total.Tokens),
		AtLeast:        total.AtLeast || len(snapshot.HostsThatAre(fleet.HostConnected)) < len(snapshot.Hosts),
		DamagedLines:   snapshot.DamagedLines(),
		UnpricedModels: NeverNull(snapshot.Unpriced),
		Sessions:       []Session{},
		Agents:         []Agent{},
		Workflows:      []Workflow{},
		Warnings:       each(warnings, func(w fleet.Warning) Warning { return Warning(w) }),
		Budgets: each(snapshot.Control.Budgets, func(b fleet.Limit) Budget {
			return Budget{b.Target, b.Max, b.Used, b.Then, b.By, b.Fired, OrNull(b.Host)}
		}),
		Quota: each(snapshot.Control.Quota, func(q fleet.QuotaWindow) Quota {
			return Quota{q.Kind, q.PercentUsed, q.ResetsAt.UTC(), OrNull(q.Host)}
		}),
		Hosts: each(snapshot.Hosts, NewHost),
	}
}

// Add lists a node with its session, and with all that it covers.
func (l *Listing) Add(node fleet.Node) {
	l.Sessions = append(l.Sessions, NewSession(node.Session))
	for _, run := range node.Session.Runs {
		if node.IsSession() || node.Run == run {
			l.Workflows = append(l.Workflows, NewWorkflow(node.Session.Host, run))
		}
	}
	for _, agent := range node.Agents() {
		l.Agents = append(l.Agents, NewAgent(node.Session.Host, agent))
	}
}
