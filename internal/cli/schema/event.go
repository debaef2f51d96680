package schema

import (
	"time"

	"fleettop/fleet"
)

// Event is one line of events.
type Event struct {
	Schema   int            `json:"schema"`
	At       time.Time      `json:"at"`
	Type     string         `json:"type"`
	ID       string         `json:"id,omitempty"`
	Host     string         `json:"host,omitempty"`
	Status   string         `json:"status,omitempty"`
	Previous string         `json:"previous,omitempty"`
	Session  *Session       `json:"session,omitempty"`
	Agent    *Agent         `json:"agent,omitempty"`
	Workflow *Workflow      `json:"workflow,omitempty"`
	Sweep    *SweepProgress `json:"sweep,omitempty"`
	Warning  *Warning       `json:"warning,omitempty"`
	Spend    *Spend         `json:"spend,omitempty"`
	Action   *Action        `json:"action,omitempty"`
	Link     *Host          `json:"link,omitempty"`
}

// SweepProgress is a sweep in an Event.
type SweepProgress struct {
	ID        string            `json:"id"`
	Status    fleet.SweepStatus `json:"status"`
	Wave      int               `json:"wave"`
	Total     int               `json:"total"`
	Succeeded int               `json:"succeeded"`
	Unchanged int               `json:"unchanged"`
	Failed    int               `json:"failed"`
	CostUSD   float64           `json:"cost_usd"`
}

// Action is an entry of the log in an Event.
type Action struct {
	By      string           `json:"by"`
	Action  fleet.ActionKind `json:"action"`
	Target  string           `json:"target"`
	Reason  string           `json:"reason"`
	Outcome string           `json:"outcome"`
}
