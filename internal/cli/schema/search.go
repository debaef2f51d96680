package schema

import (
	"time"

	"fleettop/fleet"
)

// Hits is what search prints.
type Hits struct {
	Schema int   `json:"schema"`
	Hits   []Hit `json:"hits"`
	More   bool  `json:"more"`
}

// Hit is one prompt, reply or tool call.
type Hit struct {
	SessionID string     `json:"session_id"`
	AgentID   *string    `json:"agent_id"`
	At        *time.Time `json:"at"`
	Cwd       string     `json:"cwd"`
	In        string     `json:"in"`
	Text      string     `json:"text"`
	Host      *string    `json:"host"`
}

// NewHits describes a search that is done.
func NewHits(search *fleet.Search) Hits {
	describe := func(hit fleet.Hit) Hit {
		return Hit{
			hit.SessionID, OrNull(hit.AgentID), timeOrNull(hit.At), hit.Folder, hit.Where(), hit.Text,
			OrNull(hit.Thread.Host),
		}
	}
	return Hits{Version, each(search.Hits, describe), search.More}
}
