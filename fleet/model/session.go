package model

import (
	"cmp"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// builder makes one Session from its state.
type builder struct {
	*Model
	state   *sessionState
	session *fleet.Session
	now     int64

	main    conversation
	facts   digest.SessionFacts
	related []*sessionState // this session, and those that its agents came from
	nodes   []*node         // its agents, oldest first

	ownSpawns []spawnSite
	allSpawns []spawnSite // those of the sessions linked to it too
	ends      map[string][]digest.End
	runs      map[string]*runRecord
	runAgents map[string][]*fleet.Agent // by run, those that its script started
}

func (m *Model) build(state *sessionState, now time.Time) *fleet.Session {
	b := builder{Model: m, state: state, now: now.UnixMilli(), related: []*sessionState{state}}
	state.volatile = false
	state.spendingTaken = false
	state.unpriced = nil
	state.cuts = nil
	b.session = &fleet.Session{
		Thread: fleet.Thread{ID: state.id}, SweepID: m.workers[state.id], Status: fleet.SessionEnded,
	}
	b.session.Provider = fleet.Claude
	b.main = newConversation(state.main)
	b.gatherAgents()
	alive := state.process != nil && state.process.Liveness == proc.Alive
	blank := b.main.latest == nil || b.main.latest.Last == 0 && len(b.main.latest.Responses) == 0
	if (!alive || m.loading) && len(b.nodes) == 0 && blank && !state.hasUnsavedSpend() {
		return nil // nothing has happened in it, or nothing of it has been read
	}

	b.fillThread(&b.session.Thread, b.main)
	b.describe()
	b.findStatus()
	b.readMarks()
	b.linkAgents()
	b.gatherEnds()
	b.gatherRuns()
	b.judgeAgents()
	b.buildRuns()
	b.findAccounts()
	b.addUnwritten()
	b.addUp()
	b.findCaps()
	b.findTurnEnd()
	if b.session.Live() {
		b.findPrompts()
		b.listTurnEnd()
		b.session.Warnings = state.warnings.Find(b.forWarnings(), b.ledger.Prices(), now)
		state.volatile = state.volatile || b.session.Active > 0 || b.session.Status == fleet.SessionBusy ||
			len(b.session.Warnings) > 0
	}
	return b.session
}

// describe fills in what names the session.
func (b *builder) describe() {
	s, opening := b.session, ""
	sources := b.main.sources
	if len(sources) == 0 && len(b.nodes) > 0 { // its own file is lost
		sources = b.nodes[0].sources
	}
	for _, source := range sources {
		t := cmp.Or(source.File.Transcript, &digest.Transcript{})
		s.Root, s.Loading = source.File.Root, s.Loading || b.environment.Loading(source.File)
		if source.File.Kind == digest.ModelCallsFile {
			continue
		}
		s.Cwd = cmp.Or(t.Cwd, s.Cwd)
		s.Version = cmp.Or(t.Version, s.Version)
		s.ForkedFrom = cmp.Or(s.ForkedFrom, source.CopiedOf)
		s.Started = cmp.Or(s.Started, timeOf(t.Born))
		if t.Session != nil {
			b.facts = *t.Session
			opening = cmp.Or(opening, t.Opening)
		}
	}
	if own := b.state.mainFile(); own != nil {
		b.state.copied = own.Transcript.BeginsWithCopy() && b.ledger.IsUnshared(own.Transcript.Responses[0].Key)
		s.Loading = s.Loading || b.state.copied && b.state.process != nil && !b.environment.AllRead()
	} else if b.state.process != nil {
		s.Loading = s.Loading || b.environment.Reading() // it may be a resumed one, whose file is still to come
	}
	s.Cleared = b.facts.Cleared
	if len(sources) == 0 && b.state.hasUnsavedSpend() {
		opening = "(no transcript)"
		b.describeByMeters()
	}
	if totals := b.facts.Totals; len(totals) > 0 {
		s.ReportedCostUSD = new(totals[len(totals)-1].USD)
	}
	if b.facts.TeammateName != "" {
		opening = "teammate " + b.facts.TeammateName + ": " + opening
	}
	if b.facts.Cleared {
		opening = cmp.Or(opening, "(after /clear)")
	}
	s.Title = cmp.Or(b.facts.CustomTitle, b.facts.AITitle, opening, b.jobName(), "(no prompt yet)")
	if p := b.state.process; p != nil && p.Liveness != proc.Gone {
		s.Root = cmp.Or(s.Root, p.Root)
		s.Cwd = cmp.Or(s.Cwd, p.Cwd)
		s.Version = cmp.Or(p.Version, s.Version)
		s.Started = cmp.Or(s.Started, timeOf(p.StartedAt))
		s.LastActive = cmp.Or(s.LastActive, s.Started)
	}
}

// compareProcesses puts first the registration that says most about a session.
func compareProcesses(a, b *claudefs.Registration) int {
	return cmp.Or(
		trueFirst(a.Liveness == proc.Alive, b.Liveness == proc.Alive), trueFirst(a.Liveness != proc.Gone,
			b.Liveness != proc.Gone),
		cmp.Compare(b.StartedAt, a.StartedAt), cmp.Compare(a.PID, b.PID),
	)
}

// findStatus decides whether the session is live, and what its main thread is doing.
func (b *builder) findStatus() {
	s, p := b.session, b.state.process
	switch {
	case p != nil && p.Liveness == proc.Alive:
		s.Process = b.process(p)
		for _, other := range b.state.others {
			s.Others = append(s.Others, b.process(other))
		}
	case p != nil && p.Liveness == proc.Gone, !b.writtenLately():
		return
	case p == nil && (b.main.latest == nil && len(b.nodes) == 0 || b.facts.Closed || b.wouldBeRegistered()):
		return
	default:
		b.state.volatile = true
	}

	s.Status = fleet.SessionIdle
	thread := b.main.latest
	if p != nil && slices.Contains([]fleet.SessionStatus{fleet.SessionBusy, fleet.SessionIdle, fleet.SessionWaiting},
		fleet.SessionStatus(p.Status)) {
		s.Status = fleet.SessionStatus(p.Status)
	} else if thread != nil && thread.ActiveAt != 0 && thread.Phase < digest.Spoke {
		s.Status = fleet.SessionBusy
	}
	if thread != nil && s.Status != fleet.SessionIdle {
		s.Now = s.Relative(doing(thread))
	}
}

// jobName names a session that was sent to the background, until it has lines of its own.
func (b *builder) jobName() string {
	if p := b.state.process; p != nil && p.JobID != "" && p.Name != p.JobID {
		return p.Name
	}
	return ""
}

func (b *builder) process(p *claudefs.Registration) *fleet.Process {
	return &fleet.Process{
		ProcessID: p.Identity(), Started: timeOf(p.StartedAt), JobID: p.JobID, Socket: p.Socket, Tmux: p.Tmux,
		Unattended: b.environment.Access(b.session.Root, b.session.Cwd, p).Unattended,
	}
}

// wouldBeRegistered reports whether the session would have a registration if it were running.
// Two kinds run on the strength of another's: a teammate in its own pane, which ends with its
// lead, and what follows a /clear in a version that leaves the old id registered.
func (b *builder) wouldBeRegistered() bool {
	s := b.session
	release := claudefs.ParseVersion(b.session.Version)
	if !release.Registers() || !slices.Contains(b.registry.Kept, s.Root) {
		return false
	}
	if b.facts.TeammateName == "" && (!b.facts.Cleared || release.RegistersClear()) {
		return true
	}
	return !slices.ContainsFunc(b.registry.Processes, func(p claudefs.Registration) bool {
		return p.Root == s.Root && p.StartedAt <= s.Started.UnixMilli()
	})
}

// predatesProcess reports whether something happened before the process that now runs the session began.
func (b *builder) predatesProcess(milli int64) bool {
	return b.session.Live() && b.state.process != nil && milli != 0 && milli < b.state.process.StartedAt
}

func (b *builder) writtenLately() bool {
	newest := b.session.LastActive.UnixMilli()
	for _, n := range b.nodes {
		newest = max(newest, n.latest.Newest())
	}
	return b.now-newest < claudefs.LiveWindow.Milliseconds()
}

// addUp totals the tree from its leaves.
func (b *builder) addUp() {
	s := b.session
	var deepest, deepestActive int
	for thread := range s.Threads() {
		thread.Tree = thread.Own
		thread.TreeLastActive = thread.LastActive
	}
	for _, a := range slices.Backward(s.Agents) {
		if parent := s.Parent(a); parent != nil {
			includeSpend(&parent.Thread, &a.Thread)
		} else {
			includeSpend(&s.Thread, &a.Thread)
		}
		deepest = max(deepest, a.Depth)
		if !a.Status.Ended() {
			s.Active++
			deepestActive = max(deepestActive, a.Depth)
		}
		if a.HoldsSlot {
			s.Running++
		}
	}
	s.Depth = cmp.Or(deepestActive, deepest)
	for _, run := range s.Runs {
		for _, a := range b.runAgents[run.ID] {
			run.Tree.Add(a.Tree)
		}
	}
	if s.Live() && s.Now == "" && s.Active > 0 {
		s.Now = waitsOn(s.Active)
	}
}

func includeSpend(t *fleet.Thread, child *fleet.Thread) {
	t.Tree.Add(child.Tree)
	if child.TreeLastActive.After(t.TreeLastActive) {
		t.TreeLastActive = child.TreeLastActive
	}
}

// timeOf turns Unix milliseconds into a time, and 0 into the zero time.
func timeOf(milli int64) time.Time {
	if milli == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milli)
}
