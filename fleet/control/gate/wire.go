package gate

import (
	"time"

	"fleettop/fleet"
	"fleettop/fleet/limit"
)

// The paths on which the guard answers.
const (
	AdmitPath  = "/admit"  // Admission
	UpdatePath = "/update" // Update
	PingPath   = "/ping"   // nothing
	ApplyPath  = "/apply"  // nothing; it answers once it has applied the limits as they now are
)

// Poll is the longest that the guard keeps a request waiting before it answers that it is still held.
const Poll = time.Second

// Sender heads a message to the guard.
type Sender struct {
	Asker limit.Asker `json:"asker"`
	Guard string      `json:"guard,omitempty"` // the guard that knows this asker's requests and meters
}

// Admission asks the guard to decide on a request.
type Admission struct {
	Sender
	Request limit.Request `json:"request"`
	Orders  []limit.Order `json:"orders,omitempty"`
	Since   time.Time     `json:"since"` // when it was first asked
}

// Update tells the guard what the plugin has seen.
type Update struct {
	Sender
	Meters  []*fleet.Meter  `json:"meters,omitempty"`
	Costs   []limit.Cost    `json:"costs,omitempty"`
	Threads []string        `json:"threads,omitempty"` // all that have a request under way
	Flying  []limit.Request `json:"flying,omitempty"`  // those of which the guard does not know that they are sent
	Next    *limit.Request  `json:"next,omitempty"`    // one that is to follow, for which it asks a pass
}

// Reply is the guard's answer to any message.
type Reply struct {
	Revision int    `json:"revision"`
	Guard    string `json:"guard"`
	// nothing was done: the sender must first tell this guard all that it knows
	UnknownSender bool           `json:"stranger,omitempty"`
	Decision      limit.Decision `json:"verdict"`
	Pass          bool           `json:"pass,omitempty"` // for an Update's Next
}
