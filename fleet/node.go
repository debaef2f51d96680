package fleet

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// Node is anything that an id can name. Exactly one of Agent, Run and Sweep is set, or none for
// a session. Session is set for all but a sweep. The UI and the commands both describe one by its methods.
type Node struct {
	Session *Session
	Agent   *Agent
	Run     *Run
	Sweep   *Sweep
	Item    *SweepItem // what a session works on, where it is shown as a sweep's worker
}

// IsZero reports whether the node is nothing.
func (n Node) IsZero() bool { return n.Session == nil && n.Sweep == nil }

// IsSession reports whether the node is a session, and not something in one.
func (n Node) IsSession() bool { return n.Session != nil && n.Agent == nil && n.Run == nil }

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

// Origin is where the node runs.
func (n Node) Origin() Origin {
	if n.Sweep != nil {
		return n.Sweep.Origin
	}
	return n.Session.Origin
}

// Ref names the node.
func (n Node) Ref() Ref {
	if n.IsZero() {
		return Ref{}
	}
	ref := Ref{Origin: n.Origin(), ID: n.ID()}
	if n.Agent != nil && len(ref.ID) < UniqueIDLength {
		ref.Session = n.Session.ID
	}
	return ref
}

// Revision is that of the snapshot in which the node's session or sweep last changed.
func (n Node) Revision() Revision {
	switch {
	case n.Sweep != nil:
		return n.Sweep.Revision
	case n.Session != nil:
		return n.Session.Revision
	}
	return 0
}

// Thread is the node's conversation, or nil for a workflow run or a sweep.
func (n Node) Thread() *Thread {
	switch {
	case n.Agent != nil:
		return &n.Agent.Thread
	case n.IsSession():
		return &n.Session.Thread
	}
	return nil
}

// Name is what the node is called in a list.
func (n Node) Name() string {
	switch {
	case n.Sweep != nil:
		return cmp.Or(n.Sweep.Name, n.Sweep.ID)
	case n.Run != nil:
		return cmp.Or(n.Run.Name, n.Run.ID)
	case n.Agent != nil:
		return cmp.Or(n.Agent.Description, n.Agent.Type, n.Agent.ID)
	case n.Item != nil:
		return n.Item.Item
	}
	return cmp.Or(n.Session.Title, n.Session.ID)
}

// Project is the name of the node's folder.
func (n Node) Project() string {
	switch {
	case n.Sweep != nil:
		return filepath.Base(n.Sweep.Dir)
	case n.Session != nil:
		return n.Session.Project()
	}
	return ""
}

// Where is the node's project, after the name of its host if that is another machine.
func (n Node) Where() string {
	if n.IsZero() || n.Origin().Host == "" {
		return n.Project()
	}
	return n.Origin().Host + ":" + n.Project()
}

// Label says what the node is in a sentence, as in `agent "research providers"`.
func (n Node) Label() string {
	kind := "session"
	switch {
	case n.Sweep != nil:
		kind = "sweep"
	case n.Run != nil:
		kind = "workflow"
	case n.Agent != nil:
		kind = "agent"
	}
	if host := n.Ref().Host; host != "" {
		return fmt.Sprintf("%s %q on %s", kind, n.Name(), host)
	}
	return fmt.Sprintf("%s %q", kind, n.Name())
}

// Status is the node's status in a word. That of a worker which has ended is its item's.
func (n Node) Status() string {
	const pausing = "pausing" // a pause covers it, and it is not yet seen to be held
	switch {
	case n.Sweep != nil:
		return strings.ReplaceAll(string(n.Sweep.Status), "_", " ")
	case n.Run != nil && n.Run.Pausing && n.Run.Status == Running:
		return pausing
	case n.Run != nil:
		return string(n.Run.Status)
	case n.Agent != nil && n.Agent.Pausing && n.Agent.Status == Running:
		return pausing
	case n.Agent != nil && !n.Agent.WrapUpBy.IsZero() && n.Agent.Status == Running:
		return "reporting"
	case n.Agent != nil && n.Agent.CutOff():
		return "cut off"
	case n.Agent != nil:
		return string(n.Agent.Status)
	case n.Item != nil && n.Item.Status.Ended() && !n.Session.Live():
		return string(n.Item.Status)
	case n.Session.Held && n.Session.Live():
		return string(Paused)
	case n.Session.Pausing && n.Session.Status == SessionBusy:
		return pausing
	case n.Session.TurnEnd == nil || !n.Session.Live() || n.Session.Status == SessionWaiting:
	case n.Session.TurnEnd.Kind == NeedQuestion:
		return "asks"
	default:
		return string(n.Session.TurnEnd.Kind)
	}
	return string(n.Session.Status)
}

// Live reports whether the node itself has not ended.
func (n Node) Live() bool {
	switch {
	case n.Sweep != nil:
		return n.Sweep.Live()
	case n.Run != nil:
		return !n.Run.Status.Ended()
	case n.Agent != nil:
		return !n.Agent.Status.Ended()
	}
	return n.Session.Live()
}

// Spend is what the node and all under it have spent.
func (n Node) Spend() Spend {
	switch {
	case n.Sweep != nil:
		return Spend{USD: n.Sweep.CostUSD, SafeUSD: n.Sweep.CostUSD, Unpriced: n.Sweep.Unpriced}
	case n.Run != nil:
		return n.Run.Tree
	}
	return n.Thread().Tree
}

// Model is the short name of the model that the node runs on, if it has one.
func (n Node) Model() string {
	if thread := n.Thread(); thread != nil {
		return ShortModel(thread.Model)
	}
	if n.Sweep != nil {
		return ShortModel(n.Sweep.Model)
	}
	return ""
}

// Lifetime is when the node started and, if it has, ended.
func (n Node) Lifetime() Span {
	var span Span
	switch {
	case n.Sweep != nil:
		span = Span{n.Sweep.Started, n.Sweep.Ended}
	case n.Run != nil:
		span = Span{n.Run.Started, n.Run.Ended}
	case n.Agent != nil:
		span = Span{n.Agent.Started, cmp.Or(n.Agent.Ended, n.Agent.LastActive)}
	default:
		span = Span{n.Session.Started, n.Session.TreeLastActive}
	}
	if n.Live() {
		span.End = time.Time{}
	} else if span.End.IsZero() {
		span.End = span.Start
	}
	return span
}

// Age is how long the node has run, or ran. It reports false if its start is not known.
func (n Node) Age(now time.Time) (time.Duration, bool) {
	life := n.Lifetime()
	return life.Closed(now).Length(), !life.Start.IsZero()
}
