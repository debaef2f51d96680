package control

import (
	"slices"
	"time"

	"fleettop/fleet"
)

// KillPlan is the marks that stop a node's agents, and what they are expected to stop.
type KillPlan struct {
	Marks    []Mark
	Stopping []fleet.Ref // agents and workflow runs
	Agents   int
	Runs     int
	Asking   bool // an agent waits on the user
}

// PlanKill marks an agent or a run or, for a session, each one directly under its main thread.
// Those that have ended are marked too, since a message could revive them.
func PlanKill(node fleet.Node, order Order) KillPlan {
	var plan KillPlan
	tops := []fleet.Node{node}
	if node.IsSession() {
		tops = node.Children()
	}
	for _, top := range tops {
		plan.add(top, order)
	}
	// What is spending is marked first.
	slices.SortStableFunc(plan.Marks, func(a, b Mark) int { return min(1, len(b.Stop)) - min(1, len(a.Stop)) })
	return plan
}

// PlanWrapUp is PlanKill for a kill that waits for a deadline, until which the agents may only report.
func PlanWrapUp(node fleet.Node, order Order, deadline time.Time) KillPlan {
	order.Until = deadline.UnixMilli()
	plan := PlanKill(node, order)
	for i := range plan.Marks {
		plan.Marks[i].Kind = fleet.MarkWrapUp
	}
	return plan
}

func (p *KillPlan) add(top fleet.Node, order Order) {
	mark := Mark{Kind: fleet.MarkKill, Target: top.ID(), Owner: top.Session.Owner(), Orders: []Order{order}}
	if top.Agent != nil {
		mark.Parent = top.Agent.ParentID
	} else if top.Live() {
		p.Stopping = append(p.Stopping, top.Ref())
		p.Runs++
		if top.Run.TaskID != "" {
			mark.Stop = []string{top.Run.TaskID}
		}
	}
	for _, agent := range top.Agents() {
		if agent.Status.Ended() {
			continue
		}
		mark.Stop = append(mark.Stop, agent.ID)
		p.Stopping = append(p.Stopping, fleet.Node{Session: top.Session, Agent: agent}.Ref())
		p.Agents++
		p.Asking = p.Asking || agent.Status == fleet.Waiting
	}
	p.Marks = append(p.Marks, mark)
}

// MarksOn returns a mark on a node. A session gets one for each process that runs it, since a mark
// follows its process and some end with it.
func MarksOn(node fleet.Node, kind fleet.MarkKind, order Order) []Mark {
	mark := Mark{Kind: kind, Target: node.ID(), Owner: node.Session.Owner(), Orders: []Order{order}}
	marks := []Mark{mark}
	if node.IsSession() {
		for _, other := range node.Session.Others {
			mark.Owner.Process = other.ProcessID
			mark.Owner.Started = other.Started
			marks = append(marks, mark)
		}
	}
	return marks
}
