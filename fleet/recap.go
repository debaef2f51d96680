package fleet

import (
	"cmp"
	"slices"
	"time"
)

// Recap is what has happened since a time.
type Recap struct {
	Since  time.Time
	Spend  Spend
	Events []Event // stops first, then failures, then the rest; each newest first
}

// EventKind is what became of some work.
type EventKind string

// The kinds of event.
const (
	EventStopped  EventKind = "stopped"
	EventFailed   EventKind = "failed"
	EventFinished EventKind = "finished"
)

// EventKinds lists them, gravest first.
func EventKinds() []EventKind { return []EventKind{EventStopped, EventFailed, EventFinished} }

// Event is one line of a Recap. Its text is raw.
type Event struct {
	Kind  EventKind
	At    time.Time
	Node  Node   // zero for a limit on everything
	By    string // the budget or the rule that stopped it
	Text  string
	Spend Spend // of the node, since the recap's start
}

// Count is the number of events of a kind.
func (r Recap) Count(kind EventKind) (count int) {
	for _, event := range r.Events {
		if event.Kind == kind {
			count++
		}
	}
	return count
}

// Recap sums up what has finished, failed or been stopped by a limit since a time.
func (s *Snapshot) Recap(since time.Time) Recap {
	recap := Recap{Since: since, Spend: s.SpendSince(since)}
	add := func(event Event) {
		if event.At.After(since) {
			event.Spend = event.Node.spendSince(since)
			recap.Events = append(recap.Events, event)
		}
	}
	for _, session := range s.Sessions {
		if session.SweepID != "" || session.TreeLastActive.Before(since) {
			continue
		}
		if end := session.TurnEnd; end != nil {
			add(end.event(Node{Session: session}))
		}
		for _, run := range session.Runs {
			if run.Status == Failed {
				add(Event{Kind: EventFailed, At: run.Ended, Node: Node{Session: session, Run: run}, Text: run.Error})
			}
		}
		for _, agent := range session.Agents {
			if agent.Error == TooLateToReport {
				node := Node{Session: session, Agent: agent}
				add(Event{Kind: EventStopped, At: agent.Ended, Node: node, By: "wrap-up", Text: agent.Error})
			} else if agent.RunID == "" && (agent.Status == Failed || agent.CutOff()) {
				add(Event{
					Kind: EventFailed, At: agent.Ended, Node: Node{Session: session, Agent: agent}, Text: agent.Error,
				})
			}
		}
	}
	for _, sweep := range s.Sweeps {
		if need, ended := sweep.Outcome(); ended {
			add(need.event(Node{Sweep: sweep}))
		}
	}
	for _, entry := range s.Control.Log {
		if entry.Fired() && entry.Action != ActionKind(ThenWarn) && entry.At.After(since) {
			node, _ := s.Find(entry.Ref())
			if entry.Target == BudgetDay {
				node = Node{}
			}
			text := OnHost(entry.Host, entry.Outcome)
			add(Event{Kind: EventStopped, At: entry.At, Node: node, By: entry.By, Text: text})
		}
	}
	slices.SortStableFunc(recap.Events, func(a, b Event) int {
		return cmp.Or(slices.Index(EventKinds(), a.Kind)-slices.Index(EventKinds(), b.Kind), b.At.Compare(a.At))
	})
	return recap
}

func (n *Need) event(node Node) Event {
	event := Event{Kind: EventFinished, At: n.Since, Node: node, Text: n.Text}
	if n.Kind == NeedFailed {
		event.Kind = EventFailed
	}
	return event
}

func (n Node) spendSince(since time.Time) (sum Spend) {
	switch {
	case n.IsZero():
	case n.Sweep != nil:
		return n.Spend()
	case n.IsSession():
		return n.Session.SpendSince(since)
	default:
		for _, agent := range n.Agents() {
			sum.Add(agent.OwnSpendSince(since))
		}
	}
	return sum
}

// AwaySince is where a recap starts for a user who last touched a UI at some time, or never.
func AwaySince(lastVisit, now time.Time) time.Time {
	const firstRecap = 12 * time.Hour
	return cmp.Or(lastVisit, now.Add(-firstRecap))
}
