package inspect

import (
	"slices"

	"fleettop/fleet"
)

// selection is what a command was asked about: sessions, or one agent or workflow run in one.
type selection []fleet.Node

// Choose returns what an id names or, without one, the live sessions or all of them.
func Choose(snapshot *fleet.Snapshot, ids []string, all bool) (selection, error) {
	keep := func(s *fleet.Session) bool { return all || s.Live() }
	if len(ids) > 0 {
		node, err := snapshot.Find(fleet.ParseRef(ids[0]))
		if err != nil {
			return nil, err
		} else if node.Sweep == nil {
			return selection{node}, nil
		}
		keep = func(s *fleet.Session) bool { return s.SweepID == node.Sweep.ID && s.Origin == node.Sweep.Origin }
	}
	var chosen selection
	for _, session := range snapshot.Sessions {
		if keep(session) {
			chosen = append(chosen, fleet.Node{Session: session})
		}
	}
	return chosen, nil
}

func (s selection) total() fleet.Spend {
	var sum fleet.Spend
	for _, node := range s {
		sum.Add(node.Spend())
	}
	return sum
}

func (s selection) agentCount() int {
	count := 0
	for _, node := range s {
		count += len(node.Agents())
	}
	return count
}

func (s selection) warnings() []fleet.Warning {
	var warnings []fleet.Warning
	for _, node := range s {
		covered := map[string]bool{}
		if len(node.Session.Warnings) > 0 {
			for _, agent := range node.Agents() {
				covered[agent.ID] = true
			}
		}
		for _, w := range node.Session.Warnings {
			isCovered := func(id string) bool { return covered[id] }
			if node.ID() == w.SessionID || slices.ContainsFunc(w.AgentIDs, isCovered) {
				warnings = append(warnings, w)
			}
		}
	}
	return warnings
}
