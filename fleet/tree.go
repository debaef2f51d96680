package fleet

import "slices"

// A session's agents are one list in which each is followed by its descendants. So a snapshot holds
// every agent once, and a subtree is a part of that list.

// TreePlace is where an agent stands in its session's Agents.
type TreePlace struct {
	Index       int
	ParentIndex int // -1 under the main thread or a workflow run
	Descendants int
}

// AddAgent puts an agent under a parent, or under none, after those that are there already. It is for
// whoever builds the session, and is quickest when parents and their subtrees are added in order.
func (s *Session) AddAgent(agent, parent *Agent) {
	agent.TreePlace = TreePlace{Index: len(s.Agents), ParentIndex: -1}
	agent.Depth = 1
	if parent != nil {
		agent.TreePlace = TreePlace{Index: parent.Index + parent.Descendants + 1, ParentIndex: parent.Index}
		agent.Depth = parent.Depth + 1
		agent.ParentID = parent.ID
		agent.RunID = parent.RunID
	}
	for _, later := range s.Agents[agent.Index:] {
		later.Index++
		if later.ParentIndex >= agent.Index {
			later.ParentIndex++
		}
	}
	s.Agents = slices.Insert(s.Agents, agent.Index, agent)
	for above := parent; above != nil; above = s.Parent(above) {
		above.Descendants++
	}
}

// Parent returns the agent that an agent stands under, or nil.
func (s *Session) Parent(agent *Agent) *Agent {
	if agent.ParentIndex < 0 {
		return nil
	}
	return s.Agents[agent.ParentIndex]
}

// WorkflowRun returns the workflow run that the node is or belongs to, or nil.
func (n Node) WorkflowRun() *Run {
	if n.Agent == nil {
		return n.Run
	}
	for _, run := range n.Session.Runs {
		if run.ID == n.Agent.RunID {
			return run
		}
	}
	return nil
}

// Agents returns the agents that the node covers, itself among them, parents first.
func (n Node) Agents() []*Agent {
	switch {
	case n.Sweep != nil:
		return nil
	case n.Agent != nil:
		return slices.Clip(n.Session.Agents[n.Agent.Index : n.Agent.Index+n.Agent.Descendants+1])
	case n.Run != nil:
		elsewhere := func(agent *Agent) bool { return agent.RunID != n.Run.ID }
		return slices.DeleteFunc(slices.Clone(n.Session.Agents), elsewhere)
	}
	return n.Session.Agents
}

// Children returns what stands directly under the node: a session's workflow runs, and then agents, oldest first.
func (n Node) Children() (children []Node) {
	if n.Sweep != nil {
		return nil
	}
	below := n.Session.Agents
	var runID string
	switch {
	case n.Agent != nil:
		below = n.Agents()[1:]
		runID = n.Agent.RunID
	case n.Run != nil:
		runID = n.Run.ID
	default:
		for _, run := range n.Session.Runs {
			children = append(children, Node{Session: n.Session, Run: run})
		}
	}
	for i := 0; i < len(below); i += below[i].Descendants + 1 {
		if below[i].RunID == runID {
			children = append(children, Node{Session: n.Session, Agent: below[i]})
		}
	}
	return children
}

// Workers returns the sessions of a sweep that are among some, each with its item, oldest first.
func (s *Sweep) Workers(among []*Session) (workers []Node) {
	items := make(map[string]*SweepItem, len(s.Items))
	for i := range s.Items {
		items[s.Items[i].SessionID] = &s.Items[i]
	}
	for _, session := range among {
		if session.SweepID == s.ID && session.Origin == s.Origin {
			workers = append(workers, Node{Session: session, Item: items[session.ID]})
		}
	}
	slices.SortStableFunc(workers, func(a, b Node) int { return a.Session.Started.Compare(b.Session.Started) })
	return workers
}
