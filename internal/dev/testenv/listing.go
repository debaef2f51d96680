package testenv

import (
	"slices"

	"fleettop/fleet"
)

// Listing is the part of ls --json that tests look at. It is written out here so that they check its field names.
type Listing struct {
	Tokens   Tokens   `json:"tokens"`
	CostUSD  float64  `json:"cost_usd"`
	Damaged  int      `json:"damaged_lines"`
	Unpriced []string `json:"unpriced_models"`
	Sessions []ListedSession
	Agents   []ListedAgent
	Warnings []struct{ Kind fleet.WarningKind }
}

// Tokens is the counts in a Listing.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// ListedSession is a session in a Listing.
type ListedSession struct {
	ID, Title, Status string
	PID, Running      int
	Tokens            Tokens
	Refused           int `json:"refused_spawns"`
}

// ListedAgent is an agent in a Listing.
type ListedAgent struct {
	ID, Kind, Description string
	SessionID             string `json:"session_id"`
	ParentID              string `json:"parent_id"`
	RunID                 string `json:"workflow_id"`
	Depth                 int
	Status                fleet.Status
	Tokens                Tokens
	AtLeast               bool `json:"at_least"`
}

// List runs ls --json with more arguments.
func (e *Env) List(args ...string) Listing {
	e.t.Helper()
	return JSON[Listing](e, append([]string{"ls", "--json"}, args...)...)
}

// Agent is the first agent with a description, or the zero value.
func (l Listing) Agent(description string) ListedAgent {
	if i := slices.IndexFunc(l.Agents, func(a ListedAgent) bool { return a.Description == description }); i >= 0 {
		return l.Agents[i]
	}
	return ListedAgent{}
}

// Session is the first session with a title, or the zero value.
func (l Listing) Session(title string) ListedSession {
	if i := slices.IndexFunc(l.Sessions, func(s ListedSession) bool { return s.Title == title }); i >= 0 {
		return l.Sessions[i]
	}
	return ListedSession{}
}

// WaitStatus waits until the agent with a description is listed with a status, and returns it.
func (e *Env) WaitStatus(description string, status fleet.Status) (agent ListedAgent) {
	e.t.Helper()
	WaitFor(e.t, description+" to be "+string(status), func() bool {
		agent = e.List("--all").Agent(description)
		return agent.Status == status
	})
	return agent
}
