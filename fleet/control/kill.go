package control

import (
	"slices"

	"fleettop/fleet"
)

// KillPlan is the marks that stop a node's agents, and what they are expected to stop.
type KillPlan struct {
	Marks    []Mark
	Stopping []string // agents and workflow runs
	Agents   int
	Runs     int
	Asking   bool // an agent waits on the user
}

// PlanKill marks an agent or a run or, for a session, each one directly under its main thread.
// Those that have ended are marked too, since a message could revive them.
func PlanKill(node fleet.Node, order Order) KillPlan {
	var plan KillPlan
	owner := OwnerOf(node.Session)
	add := func(target, parent string, stop []string, tops ...*fleet.Agent) {
		for _, top := range tops {
			for agent := range top.Subtree() {
				if !agent.Status.Ended() {
					stop, plan.Stopping = append(stop, agent.ID), append(plan.Stopping, agent.ID)
					plan.Agents++
					plan.Asking = plan.Asking || agent.Status == fleet.Waiting
				}
			}
		}
		mark := Mark{Kind: fleet.MarkKill, Target: target, Owner: owner, Parent: parent, Stop: stop, Orders: []Order{order}}
		plan.Marks = append(plan.Marks, mark)
	}
	agents, runs := node.Session.Children, node.Session.Runs
	if node.Agent != nil {
		agents, runs = []*fleet.Agent{node.Agent}, nil
	} else if node.Run != nil {
		agents, runs = nil, []*fleet.Run{node.Run}
	}
	for _, run := range runs {
		var task []string
		if !run.Status.Ended() {
			plan.Stopping = append(plan.Stopping, run.ID)
			plan.Runs++
			if run.TaskID != "" {
				task = []string{run.TaskID}
			}
		}
		add(run.ID, "", task, run.Children...)
	}
	for _, agent := range agents {
		add(agent.ID, agent.ParentID, nil, agent)
	}
	// What is spending is marked first.
	slices.SortStableFunc(plan.Marks, func(a, b Mark) int { return min(1, len(b.Stop)) - min(1, len(a.Stop)) })
	return plan
}

// MarksOn returns a mark on a node. A session gets one for each process that runs it, since a mark
// follows its process and some end with it.
func MarksOn(node fleet.Node, kind fleet.MarkKind, order Order) []Mark {
	mark := Mark{Kind: kind, Target: node.ID(), Owner: OwnerOf(node.Session), Orders: []Order{order}}
	marks := []Mark{mark}
	if node.IsSession() {
		for _, other := range node.Session.Others {
			mark.Owner.Process, mark.Owner.Started = other.ProcessID, other.Started
			marks = append(marks, mark)
		}
	}
	return marks
}
