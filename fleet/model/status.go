package model

import (
	"cmp"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/warn"
	"fleettop/sessionfs/digest"
)

const (
	// hookGrace is how long a kill may take to reach a session that had no hook yet.
	hookGrace = 5 * time.Second
	// spokeGrace is how long an agent that an old version never marks as finished may be silent after a text.
	spokeGrace = 10 * time.Minute
)

// ending is an end, or none if its Status is empty.
type ending struct {
	fleet.Status
	at    int64
	error string
}

var statusOf = [...]fleet.Status{
	digest.Completed: fleet.Completed, digest.Failed: fleet.Failed, digest.Killed: fleet.Killed,
	digest.Abandoned: fleet.Orphaned,
	digest.Waits:     fleet.Running,
}

// judgeAgents gives each agent its status. Marks pass down the tree, and whether a parent is
// still at work depends on its children.
func (b *builder) judgeAgents() {
	for _, n := range b.nodes {
		marked := b.evidence.over(fleet.Node{Session: b.session, Agent: n.Agent})
		n.killedAt = marked.killedAt
		n.KillMarked = marked.killedAt != 0
		n.Pausing = marked.paused
		n.WrapUpBy = marked.wrapUpBy
		n.wrappedUp = marked.wrappedUp
		n.end = b.endOf(n)
	}
	for _, n := range slices.Backward(b.nodes) {
		b.judge(n)
		n.fillSpans()
	}
}

func (b *builder) gatherEnds() {
	b.ends = map[string][]digest.End{}
	add := func(file *digest.File) {
		if file.Transcript != nil {
			for _, end := range file.Transcript.Ends {
				b.ends[end.ID] = append(b.ends[end.ID], end)
			}
		}
	}
	for _, session := range b.related {
		for _, s := range session.main {
			add(s.File)
		}
		for _, file := range session.runs {
			add(file)
		}
	}
}

// reportedEnd returns the latest word from outside an agent that it ended, unless it has worked since.
func (b *builder) reportedEnd(n *node) ending {
	ends := b.ends[n.ID]
	spawn := n.spawn
	if spawn != nil && spawn.Outcome != 0 && (n.meta.Shape != "background" || spawn.Outcome != digest.Completed) {
		ends = append(slices.Clip(ends), digest.End{At: spawn.ResultAt, Outcome: spawn.Outcome, Error: spawn.Error})
	}
	prompt := slices.ContainsFunc(ends, func(end digest.End) bool { return !end.Late })
	var best ending
	for _, end := range ends {
		v := ending{statusOf[end.Outcome], cmp.Or(end.At, n.latest.Last), end.Error} // a journal has no times
		if v.at < n.latest.ActiveAt || end.Late && prompt {
			continue
		}
		// On a resume Claude Code calls all unread work unfinished, even what did finish.
		if best.Status == "" || best.Status == fleet.Orphaned || v.Status != fleet.Orphaned && v.at >= best.at {
			best = v
		}
	}
	return best
}

// endOf returns the end that the files show, leaving aside an agent's children.
func (b *builder) endOf(n *node) ending {
	thread := n.latest
	reported := b.reportedEnd(n)
	if n.waits = reported.Status == fleet.Running; n.waits {
		reported = ending{}
	}
	// Sending a session to the background interrupts its agents, and one that is paused writes nothing after that.
	inJob := b.state.process != nil && b.state.process.JobID != ""
	switch {
	case inJob && n.Pausing && !n.KillMarked && b.evidence.held[n.ID]:
		return ending{}
	case thread.Phase == digest.HookStopped, thread.Phase == digest.Interrupted:
		return ending{Status: fleet.Killed, at: thread.PhaseAt}
	case thread.Phase < digest.Replied && b.evidence.stopped[n.ID] > thread.ActiveAt:
		return ending{Status: fleet.Killed, at: b.evidence.stopped[n.ID]}
	case thread.Phase == digest.APIError && reported.Status != fleet.Killed:
		return ending{fleet.Failed, thread.PhaseAt, thread.Error}
	case reported.Status != "" && reported.Status != fleet.Orphaned:
		return reported
	case n.meta.StoppedByUser && len(thread.Spans) < 2 && len(n.sources) == 1:
		return ending{Status: fleet.Killed, at: thread.Last}
	case b.runEnd(n.RunID).Status == fleet.Killed && thread.Phase != digest.Replied:
		return ending{Status: fleet.Killed, at: thread.Last}
	}
	orphaned := reported.Status == fleet.Orphaned || !b.session.Live() || b.predatesProcess(thread.Last) ||
		n.parent != nil && n.parent.end.Status == fleet.Orphaned && n.parent.end.at >= thread.ActiveAt ||
		n.Kind == fleet.WorkflowAgent && b.runEnd(n.RunID).Status != ""
	if orphaned {
		return ending{Status: fleet.Orphaned, at: max(reported.at, thread.Last)}
	}
	return ending{}
}

// atRest reports whether an agent has ended its turn by its own file's account.
func (b *builder) atRest(n *node) bool {
	if n.latest.Phase != digest.Spoke {
		return n.latest.Phase == digest.Replied
	}
	// Nothing ever reports the end of Claude Code's own helpers, such as warm-ups and compactions.
	helper := n.spawn == nil && n.meta == digest.Meta{} && n.RunID == ""
	return helper || n.end.Status == "" && b.now-n.latest.Last > spokeGrace.Milliseconds() || n.Kind == fleet.Teammate
}

func (b *builder) judge(n *node) {
	working := 0
	unfinished := false
	var childEndedAt, unheardAt int64
	for _, child := range n.children {
		if !child.Status.Ended() {
			working++
		}
		unfinished = unfinished || child.Status == fleet.Orphaned
		childEndedAt = max(childEndedAt, child.end.at)
		if child.end.at > n.latest.HeardAt {
			unheardAt = max(unheardAt, child.end.at)
		}
	}
	rests := b.atRest(n)
	if n.end.Status == fleet.Orphaned && rests && !unfinished {
		n.end = ending{Status: fleet.Completed, at: n.latest.PhaseAt}
	}
	if n.end.Status == "" && rests {
		// A child that ends during its parent's last reply wakes it too.
		waking := unheardAt != 0 && b.now-max(unheardAt, n.latest.PhaseAt) < warn.WakeGrace.Milliseconds()
		sleeps := n.waits || n.Kind == fleet.Teammate
		n.Parked = working > 0 || waking || n.waits
		switch {
		// a teammate does not end by itself
		case n.wrappedUp && n.Kind == fleet.Teammate && !n.Parked && (!n.KillMarked || n.latest.PhaseAt < n.killedAt):
			n.end = ending{Status: fleet.Completed, at: n.latest.PhaseAt}
		// the gate lets nothing wake it
		case sleeps && working == 0 && n.KillMarked && b.session.Route != fleet.RouteNone:
			n.Parked = false
			n.end = ending{Status: fleet.Killed, at: max(n.killedAt, n.latest.PhaseAt)}
		case !n.Parked && !sleeps:
			n.end = ending{Status: fleet.Completed, at: max(n.latest.PhaseAt, childEndedAt)}
		}
	}
	if n.end.Status == "" && n.KillMarked && b.evidence.held[n.ID] { // it was woken, and the hook keeps it from asking
		n.Parked = false
		n.end = ending{Status: fleet.Killed, at: max(n.killedAt, n.latest.Last)}
	}

	if n.end.Status != "" {
		n.Status = n.end.Status
		n.Error = n.end.error
		n.Pausing = false
		n.WrapUpBy = time.Time{}
		if n.KillMarked && n.end.at >= n.killedAt && n.Status != fleet.Orphaned {
			n.Status = fleet.Killed
			if n.wrappedUp {
				n.Error = fleet.TooLateToReport
			}
		}
		n.Ended = cmp.Or(n.LastActive, timeOf(n.end.at))
		if n.Status == fleet.Killed || len(n.children) > 0 && n.Status == fleet.Completed {
			n.Ended = cmp.Or(timeOf(n.end.at), n.Ended)
		}
		return
	}

	n.Status = fleet.Running
	n.Now = b.session.Relative(doing(n.latest))
	if n.Parked {
		n.Now = waitsOn(max(working, 1))
	}
	if n.waits && working == 0 {
		n.Now = "waits on a background command"
	}
	n.HoldsSlot = n.Kind == fleet.Subagent && n.RunID == "" && !n.Parked
	switch {
	case n.KillMarked:
		n.Status, n.KillIgnored = fleet.Stopping, n.latest.RanAt > n.killedAt+hookGrace.Milliseconds()
	case n.Pausing && b.evidence.held[n.ID]:
		n.Status = fleet.Paused
	case rests && !n.Parked:
		n.Status = fleet.Idle
		n.Now = ""
	}
}

func (n *node) fillSpans() {
	for _, s := range n.sources {
		for _, span := range s.Thread.Spans {
			switch last := len(n.Spans) - 1; {
			case last >= 0 && n.Spans[last].End.IsZero(): // it went on in another file
				n.Spans[last].End = timeOf(span.End)
			case last < 0 || span.Start >= n.Spans[last].End.UnixMilli():
				n.Spans = append(n.Spans, fleet.Span{Start: timeOf(span.Start), End: timeOf(span.End)})
			}
		}
	}
	if last := len(n.Spans) - 1; last >= 0 && n.Spans[last].End.IsZero() {
		n.Spans[last].End = n.Ended
	}
}
