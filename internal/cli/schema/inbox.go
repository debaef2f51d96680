package schema

import (
	"time"

	"fleettop/fleet"
)

// Inbox is what inbox prints.
type Inbox struct {
	Schema int         `json:"schema"`
	Items  []InboxItem `json:"items"`
	Away   Away        `json:"away"`
}

// InboxItem is one thing that waits for the user.
type InboxItem struct {
	ID        string         `json:"id"`
	Kind      fleet.NeedKind `json:"kind"`
	Host      *string        `json:"host"`
	SessionID *string        `json:"session_id"`
	AgentID   *string        `json:"agent_id"`
	SweepID   *string        `json:"sweep_id"`
	Since     time.Time      `json:"since"`
	Text      string         `json:"text"`
	Project   string         `json:"project"`
	Call      *string        `json:"call"`
	Questions []Question     `json:"questions"`
	Closed    *string        `json:"closed"`
}

// Question is one with options.
type Question struct {
	Text     string   `json:"text"`
	Multiple bool     `json:"multiple"`
	Options  []string `json:"options"`
}

// Away is what has happened since a time.
type Away struct {
	Since   time.Time   `json:"since"`
	CostUSD float64     `json:"cost_usd"`
	Events  []AwayEvent `json:"events"`
}

// AwayEvent is one thing that finished, failed or was stopped.
type AwayEvent struct {
	Kind    fleet.EventKind `json:"kind"`
	At      time.Time       `json:"at"`
	ID      *string         `json:"id"`
	By      *string         `json:"by"`
	Text    string          `json:"text"`
	CostUSD float64         `json:"cost_usd"`
}

// NewInbox describes items and a recap.
func NewInbox(items []fleet.InboxItem, recap fleet.Recap) Inbox {
	events := each(recap.Events, func(e fleet.Event) AwayEvent {
		return AwayEvent{e.Kind, e.At.UTC(), OrNull(e.Node.Ref().ID), OrNull(e.By), e.Text, e.Spend.USD}
	})
	return Inbox{Version, each(items, newInboxItem), Away{recap.Since.UTC(), recap.Spend.USD, events}}
}

func newInboxItem(item fleet.InboxItem) InboxItem {
	shown := InboxItem{
		ID: item.ID, Kind: item.Kind, AgentID: OrNull(item.AgentID), Since: item.Since.UTC(), Text: item.Text,
		Host:    OrNull(item.Node.Origin().Host),
		Project: item.Project(), Questions: []Question{}, Closed: OrNull(item.WhyClosed()),
	}
	if item.Node.Sweep != nil {
		shown.SweepID = &item.Node.Sweep.ID
	} else {
		shown.SessionID = &item.Node.Session.ID
	}
	if item.Blocks() {
		shown.Call = OrNull(item.Prompt.Body)
		shown.Questions = each(item.Prompt.Questions, func(q fleet.Question) Question {
			return Question{q.Text, q.Multiple, each(q.Options, func(o fleet.Option) string { return o.Label })}
		})
	}
	return shown
}
