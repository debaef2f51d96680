package fleet

import "strings"

// Provider is the agent CLI that runs a session.
type Provider string

// Claude is Claude Code.
const Claude Provider = "claude"

// Origin is where a session or a sweep runs. An id is unique only within one.
type Origin struct {
	Host     string // empty for this machine
	Provider Provider
}

// Ref names a session, an agent, a workflow run or a sweep from one snapshot to the next. One that a
// person typed may lack its Provider, and have only the start of its ids.
type Ref struct {
	Origin
	ID string
	// Session is set only for an agent whose id is too short to be unique. Any other can move to
	// another session, as at a /clear.
	Session string
}

// UniqueIDLength is the length from which an agent's id is the same agent wherever it appears.
// The seven digits of old versions do repeat by chance.
const UniqueIDLength = 16

// ParseRef reads what a person typed: an id, or SESSION/AGENT.
func ParseRef(text string) Ref {
	if session, agent, both := strings.Cut(text, "/"); both && session != "" && agent != "" {
		return Ref{Session: session, ID: agent}
	}
	return Ref{ID: text}
}

// ParseRefs is ParseRef for each text.
func ParseRefs(texts []string) []Ref {
	refs := make([]Ref, len(texts))
	for i, text := range texts {
		refs[i] = ParseRef(text)
	}
	return refs
}

// String is the text that a person would type.
func (r Ref) String() string {
	text := r.ID
	if r.Session != "" {
		text = r.Session + "/" + text
	}
	if r.Host != "" {
		text = r.Host + ":" + text
	}
	return text
}

// Short is String with the ShortID.
func (r Ref) Short() string { return Ref{Origin: r.Origin, ID: ShortID(r.ID)}.String() }

// ShortID is as much of a session's id as tells it from the rest. Other ids come back whole.
func ShortID(id string) string {
	const firstGroup = 8 // of a UUID
	if strings.IndexByte(id, '-') == firstGroup {
		return id[:firstGroup]
	}
	return id
}
