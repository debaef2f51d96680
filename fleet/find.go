package fleet

import (
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Node is anything that an id can name. Exactly one of Agent, Run and Sweep is set, or none for
// a session. Session is set for all but a sweep.
type Node struct {
	Session *Session
	Agent   *Agent
	Run     *Run
	Sweep   *Sweep
}

// ID is the node's full id.
func (n Node) ID() string {
	switch {
	case n.Sweep != nil:
		return n.Sweep.ID
	case n.Run != nil:
		return n.Run.ID
	case n.Agent != nil:
		return n.Agent.ID
	}
	return n.Session.ID
}

// IsSession reports whether the node is a session, and not something in one.
func (n Node) IsSession() bool { return n.Sweep == nil && n.Agent == nil && n.Run == nil }

// Stopped reports whether a node that was told to stop is seen to have. For a session with a person
// at it, that is when its main thread's turn has ended.
func (n Node) Stopped() bool {
	switch {
	case n.Sweep != nil:
		return !n.Sweep.Live()
	case !n.Session.Live():
		return true
	case n.Run != nil:
		return n.Run.Status.Ended()
	case n.Agent != nil:
		return n.Agent.Status.Ended()
	}
	endsWhole := n.Session.SweepID != "" || n.Session.Process != nil && n.Session.Process.Unattended
	return !endsWhole && !n.Session.MainAtWork
}

// IgnoresStop reports whether the node has run tools since a mark should have stopped it.
func (n Node) IgnoresStop() bool {
	if n.Agent != nil {
		return n.Agent.KillIgnored && !n.Agent.Status.Ended()
	}
	return n.IsSession() && n.Session.HaltIgnored
}

// Thread is the node's conversation, or nil for a workflow run or a sweep.
func (n Node) Thread() *Thread {
	switch {
	case n.Agent != nil:
		return &n.Agent.Thread
	case n.Run == nil && n.Sweep == nil:
		return &n.Session.Thread
	}
	return nil
}

// Label says what the node is, as in `agent "research providers"`.
func (n Node) Label() string {
	switch {
	case n.Sweep != nil:
		return fmt.Sprintf("sweep %q", n.Sweep.Name)
	case n.Run != nil:
		return fmt.Sprintf("workflow %q", n.Run.Name)
	case n.Agent != nil:
		return fmt.Sprintf("agent %q", n.Agent.Description)
	}
	return fmt.Sprintf("session %q", n.Session.Title)
}

// Nodes yields every sweep, session, workflow run and agent, the live sessions' before the rest.
func (s *Snapshot) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, sweep := range s.Sweeps {
			if !yield(Node{Sweep: sweep}) {
				return
			}
		}
		for _, session := range s.Sessions {
			if !yield(Node{Session: session}) {
				return
			}
			for _, run := range session.Runs {
				if !yield(Node{Session: session, Run: run}) {
					return
				}
			}
			for _, agent := range session.Agents {
				if !yield(Node{Session: session, Agent: agent}) {
					return
				}
			}
		}
	}
}

// ShortID is as much of a session's id as tells it from the rest. Other ids come back whole.
func ShortID(id string) string {
	const firstGroup = 8 // of a UUID
	if strings.IndexByte(id, '-') == firstGroup {
		return id[:firstGroup]
	}
	return id
}

// ErrUnknownID is wrapped by the error of Find when nothing matches.
var ErrUnknownID = errors.New("no session, agent, workflow run or sweep has an id that starts with")

// Find returns the one node whose id is, or else starts with, prefix.
func (s *Snapshot) Find(prefix string) (Node, error) {
	var matches []Node
	for node := range s.Nodes() {
		id := node.ID()
		if id == prefix {
			return node, nil
		}
		if prefix != "" && len(id) >= len(prefix) && strings.EqualFold(id[:len(prefix)], prefix) {
			matches = append(matches, node)
		}
	}
	switch len(matches) {
	case 0:
		return Node{}, fmt.Errorf("%w %q; `fleettop ls --all` lists the ids", ErrUnknownID, prefix)
	case 1:
		return matches[0], nil
	}
	const shown = 8
	var list strings.Builder
	for _, node := range matches[:min(shown, len(matches))] {
		fmt.Fprintf(&list, "\n  %s  %s", node.ID(), node.Label())
	}
	return Node{}, fmt.Errorf("%q is ambiguous: %d ids start with it; give more of the id%s", prefix, len(matches), list.String())
}
