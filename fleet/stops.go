package fleet

// Stops follows the stops that an action has asked for, so that none is claimed before it is seen.
type Stops struct{ asked map[Ref]bool }

// StopProgress is how far those stops have come.
type StopProgress struct {
	Total   int    // those born under the kill included
	Left    int    // not yet seen to stop
	Awaited []Node // those of them that the snapshot has
	Ignored []Node // those of Awaited that have run tools since
}

// NewStops begins to follow an Outcome's Stopping.
func NewStops(refs []Ref) *Stops {
	stops := &Stops{asked: make(map[Ref]bool, len(refs))}
	for _, ref := range refs {
		stops.asked[ref] = true
	}
	return stops
}

// Check looks for the stops in a later snapshot.
func (s *Stops) Check(snapshot *Snapshot) StopProgress {
	var progress StopProgress
	found := 0
	check := func(node Node) (asked bool) {
		if !s.asked[node.Ref()] {
			return false
		}
		found++
		if !node.Stopped() {
			progress.Awaited = append(progress.Awaited, node)
			if node.IgnoresStop() {
				progress.Ignored = append(progress.Ignored, node)
			}
		}
		return true
	}
	for _, sweep := range snapshot.Sweeps {
		check(Node{Sweep: sweep})
	}
	for session := range snapshot.Live() {
		concerned := check(Node{Session: session})
		for _, run := range session.Runs {
			concerned = check(Node{Session: session, Run: run}) || concerned
		}
		for _, agent := range session.Agents { // one that is born later stands after one that was asked to stop
			node := Node{Session: session, Agent: agent}
			if concerned && agent.Status == Stopping {
				s.asked[node.Ref()] = true
			}
			concerned = check(node) || concerned
		}
	}
	progress.Total = len(s.asked)
	progress.Left = len(progress.Awaited)
	if snapshot.Loading { // the rest may only be unread
		progress.Left += progress.Total - found
	}
	return progress
}

// Stopped reports whether a node that was told to stop is seen to have. For a session with a person
// at it, that is when its main thread's turn has ended.
func (n Node) Stopped() bool {
	if !n.Live() || n.Session != nil && !n.Session.Live() {
		return true
	}
	if !n.IsSession() {
		return false
	}
	endsWhole := n.Session.SweepID != "" || n.Session.Process != nil && n.Session.Process.Unattended
	return !endsWhole && !n.Session.MainAtWork
}

// IgnoresStop reports whether the node has run tools since a mark should have stopped it.
func (n Node) IgnoresStop() bool {
	if n.Agent != nil {
		return n.Agent.KillIgnored && n.Live()
	}
	return n.IsSession() && n.Session.HaltIgnored
}
