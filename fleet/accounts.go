package fleet

// ClearChain gives, by a session's id, the session that it followed at a /clear.
type ClearChain map[string]string

// Account returns the first of the sessions that /clear has joined to this one.
func (c ClearChain) Account(sessionID string) string {
	for range len(c) { // a damaged record could make a circle
		earlier := c[sessionID]
		if earlier == "" {
			break
		}
		sessionID = earlier
	}
	return sessionID
}

// Accounts gives the one figure of spend that a limit counts, and that is shown against it. It
// differs from a node's Tree where a /clear or a /resume has spread its work over several sessions.
type Accounts struct {
	bySession map[Ref]Spend  // by Session.Account
	byRun     map[Ref]Spend  // by the run's id
	leftBy    map[Ref][]Node // by agent, its children that stand in another session
}

// beside names something on the session's host.
func (s *Session) beside(id string) Ref { return Ref{Origin: Origin{Host: s.Host}, ID: id} }

// Accounts adds up the sessions that work has passed between.
func (s *Snapshot) Accounts() Accounts {
	a := Accounts{map[Ref]Spend{}, map[Ref]Spend{}, map[Ref][]Node{}}
	add := func(sums map[Ref]Spend, key Ref, spend Spend) {
		sum := sums[key]
		sum.Add(spend)
		sums[key] = sum
	}
	for _, session := range s.Sessions {
		if !session.Linked {
			continue
		}
		add(a.bySession, session.beside(session.Account), session.Own)
		for _, agent := range session.Agents {
			switch {
			case agent.ParentID != "":
				continue
			case agent.SpawnedBy != "":
				parent := session.beside(agent.SpawnedBy)
				a.leftBy[parent] = append(a.leftBy[parent], Node{Session: session, Agent: agent})
			}
			add(a.bySession, session.beside(agent.Account), agent.Tree)
			if agent.RunID != "" {
				add(a.byRun, session.beside(agent.RunID), agent.Tree)
			}
		}
	}
	return a
}

// OfAccount is the spend of the sessions of this machine with an Account, if they are Linked.
func (a Accounts) OfAccount(account string) Spend { return a.bySession[Ref{ID: account}] }

// Of is the whole spend of a session, a workflow run or an agent, with all that it started.
func (a Accounts) Of(node Node) Spend {
	switch {
	case node.Agent != nil:
		return a.ofAgent(node, map[*Agent]bool{})
	case node.Run != nil && node.Session.Linked:
		return a.byRun[node.Session.beside(node.Run.ID)]
	case node.Run != nil:
		return node.Run.Tree
	case node.Session.Linked:
		return a.bySession[node.Session.beside(node.Session.Account)]
	}
	return node.Session.Tree
}

func (a Accounts) ofAgent(top Node, counted map[*Agent]bool) Spend {
	sum := top.Agent.Tree
	if len(a.leftBy) == 0 {
		return sum
	}
	counted[top.Agent] = true // damaged meta files can name parents in a circle
	for _, agent := range top.Agents() {
		for _, left := range a.leftBy[top.Session.beside(agent.ID)] {
			if !counted[left.Agent] {
				sum.Add(a.ofAgent(left, counted))
			}
		}
	}
	return sum
}
