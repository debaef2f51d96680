package fleet

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// LastSweep stands for the newest sweep wherever an id goes.
const LastSweep = "last"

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

// Session returns the session with a full id at an origin, or nil.
func (s *Snapshot) Session(origin Origin, id string) *Session {
	for _, session := range s.Sessions {
		if session.ID == id && session.Origin == origin {
			return session
		}
	}
	return nil
}

// Find returns the one node whose id is the ref's, or else starts with it, or else that has it for a name.
func (s *Snapshot) Find(ref Ref) (Node, error) {
	ref, located := s.Qualify(ref)
	isThere := func(origin Origin) bool { return !located || origin.Host == ref.Host }
	var whole, begun []Node
	for node := range s.Nodes() {
		id := node.ID()
		if !startsWith(id, ref.ID) || !isThere(node.Origin()) || !ref.admits(node) {
			continue
		}
		switch {
		case id != ref.ID:
			begun = append(begun, node)
		case node.Ref().Session == "" && (located || len(s.Hosts) == 0):
			return node, nil
		case !slices.ContainsFunc(whole, func(other Node) bool { return other.Ref() == node.Ref() }):
			whole = append(whole, node)
		}
	}
	matches := whole
	if len(matches) == 0 {
		matches = begun
	}
	if len(matches) == 0 {
		matches = s.named(ref, isThere)
	}
	switch len(matches) {
	case 0:
		const format = "no session, agent, workflow run or sweep has an id that starts with %q; " +
			"`fleettop ls --all` lists the ids"
		return Node{}, NotFound.With(fmt.Sprintf(format, ref))
	case 1:
		return matches[0], nil
	}
	return Node{}, ambiguity(ref, matches)
}

func startsWith(id, start string) bool {
	return start != "" && len(id) >= len(start) && strings.EqualFold(id[:len(start)], start)
}

// admits reports whether a node is of the provider and in the session that the ref says.
func (r Ref) admits(node Node) bool {
	if r.Provider != "" && node.Origin().Provider != r.Provider {
		return false
	}
	return r.Session == "" || node.Agent != nil && startsWith(node.Session.ID, r.Session)
}

// named returns the sessions and sweeps with a title, a project or a name. Live ones hide the rest.
func (s *Snapshot) named(ref Ref, isThere func(Origin) bool) (matches []Node) {
	if ref.Provider != "" || ref.ID == "" { // only a person gives a name
		return nil
	}
	name := Ref{ID: ref.ID, Session: ref.Session}.String()
	for _, sweep := range s.Sweeps {
		if isThere(sweep.Origin) && name == LastSweep {
			return []Node{{Sweep: sweep}}
		} else if isThere(sweep.Origin) && strings.EqualFold(sweep.Name, name) {
			matches = append(matches, Node{Sweep: sweep})
		}
	}
	for _, session := range s.Sessions {
		isNamed := strings.EqualFold(session.Title, name) || strings.EqualFold(session.Project(), name)
		if isNamed && isThere(session.Origin) && session.SweepID == "" {
			matches = append(matches, Node{Session: session})
		}
	}
	if slices.ContainsFunc(matches, Node.Live) {
		return slices.DeleteFunc(matches, func(node Node) bool { return !node.Live() })
	}
	return matches
}

// Project is the name of a session's folder.
func (s *Session) Project() string {
	if s.Cwd == "" {
		return ""
	}
	return filepath.Base(s.Cwd)
}

func ambiguity(ref Ref, matches []Node) error {
	const shown = 8
	var text strings.Builder
	fmt.Fprintf(&text, "%q is ambiguous: it could be any of %d; name it as listed", ref, len(matches))
	for _, node := range matches[:min(shown, len(matches))] {
		fmt.Fprintf(&text, "\n  %s  %s", node.Ref(), node.Label())
	}
	return Ambiguous.With(text.String())
}
