// Package tree turns a snapshot into the rows of the Fleet view: folded, filtered and sorted.
package tree

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
)

// Row is one line of the tree: a node, or a Group that stands for ended siblings.
type Row struct {
	fleet.Node
	Group    *Group
	Key      string           // names the row from one snapshot to the next
	Item     string           // what a sweep's worker works on
	Outcome  fleet.ItemStatus // of that item
	Parent   *Row
	Depth    int
	Last     bool // among its siblings
	Foldable bool
	Folded   bool
	Context  bool // it fails the filter, and is listed for a descendant that passes
	Warnings []*fleet.Warning

	children []*Row
	live     bool // it, or something under it, has not ended
	pinned   bool // it, or something under it, is kept out of groups
}

// Status is the node's, but for a worker that has ended it is that of its item.
func (r *Row) Status() string {
	if r.Outcome.Ended() && !r.Session.Live() {
		return string(r.Outcome)
	}
	return Status(r.Node)
}

// Group sums up ended siblings and everything under them.
type Group struct {
	Spend  fleet.Spend
	Counts map[string]int // by status
}

// Project is the name of a session's folder.
func Project(s *fleet.Session) string {
	if s.Cwd == "" {
		return ""
	}
	return filepath.Base(s.Cwd)
}

// Name is what a node is called on screen.
func Name(n fleet.Node) string {
	switch {
	case n.Sweep != nil:
		return cmp.Or(n.Sweep.Name, n.Sweep.ID)
	case n.Run != nil:
		return cmp.Or(n.Run.Name, n.Run.ID)
	case n.Agent != nil:
		return cmp.Or(n.Agent.Description, n.Agent.Type, n.Agent.ID)
	}
	return cmp.Or(n.Session.Title, n.Session.ID)
}

// Status is a node's status in a word.
func Status(n fleet.Node) string {
	switch {
	case n.Sweep != nil:
		return strings.ReplaceAll(string(n.Sweep.Status), "_", " ")
	case n.Run != nil:
		return pausing(string(n.Run.Status), n.Run.Pausing && n.Run.Status == fleet.Running)
	case n.Agent != nil:
		return pausing(string(n.Agent.Status), n.Agent.Pausing && n.Agent.Status == fleet.Running)
	case n.Session.Held && n.Session.Live():
		return string(fleet.Paused)
	}
	return pausing(string(n.Session.Status), n.Session.Pausing && n.Session.Status == fleet.SessionBusy)
}

func pausing(status string, notHeldYet bool) string {
	if notHeldYet {
		return "pausing"
	}
	return status
}

// Live reports whether the node itself has not ended.
func Live(n fleet.Node) bool {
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

// Spend is what a node and all under it have spent.
func Spend(n fleet.Node) fleet.Spend {
	switch {
	case n.Sweep != nil:
		return fleet.Spend{USD: n.Sweep.CostUSD, SafeUSD: n.Sweep.CostUSD, Unpriced: n.Sweep.Unpriced}
	case n.Run != nil:
		return n.Run.Tree
	}
	return n.Thread().Tree
}

// Lifetime is when a node started and, if it has, ended.
func Lifetime(n fleet.Node) fleet.Span {
	var span fleet.Span
	switch {
	case n.Sweep != nil:
		span = fleet.Span{Start: n.Sweep.Started, End: n.Sweep.Ended}
	case n.Run != nil:
		span = fleet.Span{Start: n.Run.Started, End: n.Run.Ended}
	case n.Agent != nil:
		span = fleet.Span{Start: n.Agent.Started, End: cmp.Or(n.Agent.Ended, n.Agent.LastActive)}
	default:
		span = fleet.Span{Start: n.Session.Started, End: n.Session.TreeLastActive}
	}
	if Live(n) {
		span.End = time.Time{}
	} else if span.End.IsZero() {
		span.End = span.Start
	}
	return span
}

// Model is the short name of the model that a node runs on, if it has one.
func Model(n fleet.Node) string {
	if thread := n.Thread(); thread != nil {
		return fleet.ShortModel(thread.Model)
	}
	if n.Sweep != nil {
		return fleet.ShortModel(n.Sweep.Model)
	}
	return ""
}

// Cost writes a spend, marked if it is a lower bound or unknown.
func Cost(s fleet.Spend) string { return humanize.Cost(s.USD, s.Unpriced, s.AtLeast) }
