package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/humanize"
)

const killedByUser = "The user killed it."

// kill is the marks that stop a node's agents, and what they are expected to stop.
type kill struct {
	marks    []control.Mark
	stopping []string // agents and workflow runs
	agents   int
	runs     int
	asking   bool // an agent waits on the user
}

// killOf marks an agent or a run or, for a session, each one directly under its main thread.
// Those that have ended are marked too, since a message could revive them.
func killOf(node fleet.Node, order control.Order) kill {
	var k kill
	host := control.HostOf(node.Session)
	add := func(target, parent string, stop []string, tops ...*fleet.Agent) {
		below := map[string][]string{}
		for _, top := range tops {
			for agent := range top.Subtree() {
				if !agent.Status.Ended() {
					stop, k.stopping = append(stop, agent.ID), append(k.stopping, agent.ID)
					k.agents++
					k.asking = k.asking || agent.Status == fleet.Waiting
					if agent != top {
						below[agent.ParentID] = append(below[agent.ParentID], agent.ID)
					}
				}
			}
		}
		k.marks = append(k.marks, control.Mark{Kind: fleet.MarkKill, Target: target, Host: host, Parent: parent, Stop: stop, Below: below, Orders: []control.Order{order}})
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
			task, k.stopping = addNew(nil, run.TaskID), append(k.stopping, run.ID)
			k.runs++
		}
		add(run.ID, "", task, run.Children...)
	}
	for _, agent := range agents {
		add(agent.ID, agent.ParentID, nil, agent)
	}
	// What is spending is marked first.
	slices.SortStableFunc(k.marks, func(a, b control.Mark) int { return min(1, len(b.Stop)) - min(1, len(a.Stop)) })
	return k
}

func (k kill) size() string {
	if k.runs > 0 {
		return humanize.Plural(k.agents, "running agent") + " and " + humanize.Plural(k.runs, "workflow")
	}
	return humanize.Plural(k.agents, "running agent")
}

func markOn(node fleet.Node, kind fleet.MarkKind, order control.Order) control.Mark {
	return control.Mark{Kind: kind, Target: node.ID(), Host: control.HostOf(node.Session), Orders: []control.Order{order}}
}

func frozenByUser(id string) control.Order {
	return control.Order{Reason: fmt.Sprintf("The user ordered this, and can lift the freeze with `fleettop unfreeze %s`.", fleet.ShortID(id))}
}

func (p planner) killStep(node fleet.Node) (step, error) {
	if !node.Session.Live() {
		return step{}, fmt.Errorf("there is nothing to kill: the session of %s has ended", node.Label())
	}
	k := killOf(node, control.Order{Reason: killedByUser})
	freeze := p.action.Freeze || p.action.Kind == fleet.ActKillAll
	var question, frozen string
	idle := isSession(node) && len(k.stopping) == 0
	switch {
	case idle && !freeze:
		return step{take: says(node.Label() + " has no running agent; `fleettop kill --process` ends the session itself")}, nil
	case isSession(node):
		question = fmt.Sprintf("Kill the %s of %s", k.size(), node.Label())
	default:
		question = fmt.Sprintf("Kill %s with all under it (%s)", node.Label(), k.size())
	}
	if freeze {
		order := frozenByUser(node.Session.ID)
		order.KillsAll = isSession(node)
		k.marks = slices.Insert(k.marks, 0, markOn(fleet.Node{Session: node.Session}, fleet.MarkFreeze, order))
		question, frozen = question+" and freeze the session", "; spawning is frozen"
	}
	if idle {
		question = "No agent is running. Freeze " + node.Label()
	}
	s := step{ask: true, question: question + "?", roots: []string{node.Session.Root}}
	route, warning := routeOf(node.Session)
	s.notes = addNew(nil, warning)
	if warning == "" && !idle {
		s.notes = routeNotes(route, k)
	}
	s.take = func(context.Context) (fleet.Outcome, error) {
		if err := p.installer.Place(k.marks...); err != nil {
			return fleet.Outcome{}, err
		}
		if route == fleet.RouteNone {
			return fleet.Outcome{}, errors.New("the kill did not take. " + warning)
		}
		message := fmt.Sprintf("%s: stopping %s by the %s%s", node.Label(), k.size(), route, frozen)
		if idle {
			message = node.Label() + ": no agent is running" + frozen
		}
		return fleet.Outcome{Message: message, Stopping: k.stopping}, nil
	}
	return s, nil
}

func routeNotes(route fleet.Route, k kill) []string {
	if route == fleet.RoutePlugin {
		return []string{"By the plugin: replies and commands under way are cut at once."}
	}
	notes := []string{"By the hook: each agent stops at its next tool call. A reply or a command under way runs to its end."}
	if k.asking {
		notes = append(notes, "An agent that waits on a permission prompt is past the hook: answer No in Claude Code, or its call still runs.")
	}
	if k.runs > 0 {
		notes = append(notes, "The hook cannot keep a workflow from starting agents: each new one stops at its first tool call. "+
			"Ending the session (E, or `fleettop kill --process`) stops it for good.")
	}
	return notes
}

// killAllSteps kills and freezes every live session, or ends it, and stops every sweep.
func (p planner) killAllSteps() ([]step, error) {
	var steps []step
	for node := range everythingLive(p.snapshot) {
		plan := p.killStep
		if node.Sweep != nil {
			plan = p.sweepStep
		} else if p.action.Process {
			plan = p.endProcessStep
		}
		s, err := plan(node)
		if err != nil { // one session that cannot be reached must not spare the rest
			s = step{notes: []string{err.Error()}, take: func(context.Context) (fleet.Outcome, error) { return fleet.Outcome{}, err }}
		}
		s.target = node.ID()
		steps = append(steps, s)
	}
	if len(steps) == 0 {
		steps = []step{{take: says("nothing is running")}}
	}
	return steps, nil
}

// everythingLive yields the live sessions that are not workers, and then the live sweeps.
func everythingLive(snapshot *fleet.Snapshot) iter.Seq[fleet.Node] {
	return func(yield func(fleet.Node) bool) {
		for session := range snapshot.Live() {
			if session.SweepID == "" && !yield(fleet.Node{Session: session}) {
				return
			}
		}
		for _, sweep := range snapshot.Sweeps {
			if sweep.Live() && !yield(fleet.Node{Sweep: sweep}) {
				return
			}
		}
	}
}

func (p planner) killAllQuestion() string {
	var agents, sessions, sweeps int
	for node := range everythingLive(p.snapshot) {
		if node.Sweep != nil {
			sweeps++
		} else {
			sessions, agents = sessions+1, agents+node.Session.Active
		}
	}
	return fmt.Sprintf("Kill %s, freeze %s and stop %s?",
		humanize.Plural(agents, "running agent"), humanize.Plural(sessions, "session"), humanize.Plural(sweeps, "sweep"))
}
