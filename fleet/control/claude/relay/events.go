package relay

import (
	"encoding/json"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/limit"
)

// event is a message from the plugin. Its parts are in Claude Code's own shapes.
type event struct {
	Session string `json:"session"`
	Resting bool   `json:"resting"` // the main thread has no turn under way
	Agent   string `json:"agent"`   // empty on the main thread
	Model   string `json:"model"`
	Began   int64  `json:"began"` // of a request or a tool call, in Unix milliseconds
	More    bool   `json:"more"`  // a response calls tools, so another request follows

	Tokens *struct {
		Model      string `json:"model"`
		Input      int64  `json:"input_tokens"`
		Output     int64  `json:"output_tokens"`
		CacheRead  int64  `json:"cache_read_input_tokens"`
		CacheWrite int64  `json:"cache_creation_input_tokens"`
		Written1h  int64  `json:"ephemeral_1h_input_tokens"`
	} `json:"tokens"`
	Usage *struct {
		StartedAt float64 `json:"startedAt"`
		Cost      *struct {
			USD float64 `json:"usd"`
		} `json:"cost"`
		RateLimits []control.Quota `json:"rateLimits"`
	} `json:"usage"`
	Caps *control.ReportedCaps `json:"caps"`

	Run      string          `json:"run"`    // of a spawn, the workflow run that makes it
	Resume   string          `json:"resume"` // of a spawn, the agent that exists and is being woken
	Ticket   string          `json:"ticket"` // stands for a new agent, from its spawn to its first request
	Tool     string          `json:"tool"`
	Input    json.RawMessage `json:"input"`
	Origin   string          `json:"origin"`   // of a prompt or a compaction
	Commands []string        `json:"commands"` // that the main thread is waiting for
	Reason   string          `json:"reason"`   // of a session's end, or why a message was not delivered
	Letter   string          `json:"letter"`
}

func (e event) thread() string {
	if e.Agent == "" {
		return e.Session
	}
	return e.Agent
}

func (e event) began() time.Time { return time.UnixMilli(e.Began) }

// pluginAnswer is the relay's answer to an event. The zero value lets Claude Code go on.
type pluginAnswer struct {
	Hold   bool   `json:"hold,omitempty"`   // ask again
	Refuse string `json:"refuse,omitempty"` // what to say in place of going on
	Notice string `json:"notice,omitempty"` // with a hold that will not end by itself, why
	Pass   int64  `json:"pass,omitempty"`   // for how many milliseconds the thread's next request need not ask
}

// noteSession follows the process from one session to the next.
func (r *relay) noteSession(e event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.leaving != "" && r.leaving != e.Session {
		r.Store.Fault("note a /clear", r.Store.RecordClear(fleet.Clear{From: r.leaving, To: e.Session}))
		r.leaving = ""
	}
	if r.followed != e.Session {
		r.FollowMove(r.root, e.Session)
		r.followed = e.Session
	}
	if r.report.Session != e.Session || r.report.Resting != e.Resting {
		r.report.Session = e.Session
		r.report.Resting = e.Resting
		r.saveSoon()
	}
}

// request describes an act of a thread.
func (r *relay) request(act limit.Act, session, agent string) limit.Request {
	request := limit.Request{Act: act, Session: session, Sweep: r.Sweep}
	if agent == "" {
		return request
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lineages[agent] == nil {
		r.lineages[agent] = claude.LineageOf(r.transcript(session), agent, func(string) bool { return true })
	}
	request.Lineage = r.lineages[agent]
	return request
}
