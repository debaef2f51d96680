// Package model builds sessions from the digests of their files, again only where something changed.
package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/price"
	"fleettop/fleet/warn"
	"fleettop/sessionfs"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// Model turns the digests of Claude Code's files into snapshots. It builds again only the
// sessions that something changed. One goroutine owns it.
type Model struct {
	ledger      count.Ledger
	environment Environment
	sessions    map[string]*sessionState
	order       []*sessionState
	unsorted    bool
	dirty       map[*sessionState]bool
	shared      map[string][]*agentState // the agents whose ids are unique, in every session that holds one
	damage      map[string]fleet.Damage  // by path
	damaged     []fleet.Damage           // the same in order, or nil when it must be sorted again

	registry claudefs.Registry
	loading  bool
	evidence evidenceIndex
	meters   meterIndex
	workers  map[string]string // sweep ids by session id
	sweeps   []*fleet.Sweep
	lost     []*count.Spending // of sessions as they were before a file went or was rewritten
	restate  bool              // something other than a session has changed
}

// Environment answers what a session's own files cannot. The model asks each time that it builds one.
type Environment interface {
	// Layers returns the settings in force for a session, highest first. process is nil unless it is alive.
	Layers(root, cwd string, process *claudefs.Registration) []claudefs.Layer
	// Access says how a live session can be controlled. process is nil unless one is registered.
	Access(root, cwd string, process *claudefs.Registration) Access
	// Reading reports whether any project is being read.
	Reading() bool
	// AllRead reports whether every project that could hold a fork's original has been read.
	AllRead() bool
	// Loading reports whether other files that bear on this one are still to come.
	Loading(*digest.File) bool
}

// Access is what a session's process and settings say about controlling it.
type Access struct {
	Unreachable string
	Unattended  bool
}

// sessionState is all that the files say of one session.
type sessionState struct {
	id      string
	main    []*count.Source // its main thread, and its compaction calls
	agents  map[string]*agentState
	runs    []*digest.File // journals and summaries
	process *claudefs.Registration
	others  []*claudefs.Registration // further live processes that have resumed it
	meters  []*fleet.Meter

	built    *fleet.Session
	builtAt  time.Time
	volatile bool // the passing of time alone can change it
	copied   bool // it begins with responses whose original has not been found
	unpriced []string
	cuts     []fleet.Damage // where its tree had to be cut
	warnings warn.Finder

	spendingTaken bool // since it was built
}

// agentState is what one session's folder holds of an agent.
type agentState struct {
	id      string
	session *sessionState
	sources []*count.Source
	meta    *digest.File
}

// New returns a model of no files.
func New(prices *price.List, environment Environment) *Model {
	m := &Model{
		environment: environment, sessions: map[string]*sessionState{}, dirty: map[*sessionState]bool{},
		shared: map[string][]*agentState{}, damage: map[string]fleet.Damage{},
	}
	m.meters = meterIndex{}
	m.ledger = count.NewLedger(prices, m.touchSource)
	return m
}

// Of returns the finished model of some files and meters, which knows of no process.
func Of(files []*digest.File, meters []*fleet.Meter, prices *price.List) *Model {
	m := New(prices, NoEnvironment{})
	for _, file := range files {
		m.Apply(digest.Change{New: file})
	}
	m.SetMeters(meters)
	m.Update(time.Now())
	return m
}

// SessionSpend adds up one session alone: its files, its agents' too, and its meters.
func SessionSpend(files []*digest.File, meters []*fleet.Meter, prices *price.List) fleet.Spend {
	return Of(files, meters, prices).Snapshot(time.Now()).Total
}

// NoEnvironment is the World of a model that has only its files, and has them all.
type NoEnvironment struct{}

// Layers finds no settings.
func (NoEnvironment) Layers(string, string, *claudefs.Registration) []claudefs.Layer { return nil }

// Access finds nothing in the way.
func (NoEnvironment) Access(string, string, *claudefs.Registration) Access { return Access{} }

// Reading is never true.
func (NoEnvironment) Reading() bool { return false }

// AllRead is always true.
func (NoEnvironment) AllRead() bool { return true }

// Loading is never true.
func (NoEnvironment) Loading(*digest.File) bool { return false }

func (m *Model) eachSource(visit func(*count.Source)) {
	for _, session := range m.order {
		for _, s := range session.main {
			visit(s)
		}
		for _, id := range slices.Sorted(maps.Keys(session.agents)) {
			for _, s := range session.agents[id].sources {
				visit(s)
			}
		}
	}
}

// refreshEvery is how often a session is built again for the passing of time alone: about each
// second, and less often if it is huge.
func (s *sessionState) refreshEvery() time.Duration {
	return 900*time.Millisecond + time.Duration(len(s.agents))*time.Millisecond/2
}

// Build is the part of Update that can be done while more files are still being read.
func (m *Model) Build(now time.Time) {
	for _, p := range m.registry.Processes {
		if session := m.sessions[p.SessionID]; m.dirty[session] {
			m.inherit(session)
		}
	}
	for session := range m.dirty {
		session.built = m.build(session, now)
		session.builtAt = now
		m.unsorted = true
		if session.isEmpty() {
			delete(m.sessions, session.id)
		}
	}
	if len(m.dirty) > 0 {
		m.dirty = map[*sessionState]bool{} // a cleared map would keep the size of the first load
	}
}

// Update builds the sessions that have changed, and reports whether there were any.
func (m *Model) Update(now time.Time) bool {
	for _, session := range m.order {
		if session.built != nil && !session.built.Live() {
			break
		}
		if session.volatile && now.Sub(session.builtAt).Abs() >= session.refreshEvery() {
			m.dirty[session] = true
		}
	}
	m.Build(now)
	if !m.unsorted {
		return m.damaged == nil || m.restate
	}
	m.unsorted = false
	m.order = slices.DeleteFunc(m.order, (*sessionState).isEmpty)
	slices.SortFunc(m.order, func(a, b *sessionState) int {
		x, y := a.built, b.built
		if x == nil || y == nil {
			return trueFirst(x != nil, y != nil)
		}
		return fleet.CompareSessions(x, y)
	})
	return true
}

// Snapshot returns the fleet as of the last Update.
func (m *Model) Snapshot(now time.Time) *fleet.Snapshot {
	if m.damaged == nil {
		m.damaged = slices.AppendSeq([]fleet.Damage{}, maps.Values(m.damage))
		slices.SortFunc(m.damaged, func(a, b fleet.Damage) int { return cmp.Compare(a.Path, b.Path) })
	}
	m.restate = false
	snapshot := &fleet.Snapshot{
		At: now, Loading: m.loading, Sweeps: m.sweeps, Clears: m.evidence.before,
		Damage: slices.Clip(m.damaged), Sessions: make([]*fleet.Session, 0, len(m.order)),
	}
	for _, session := range m.order {
		if session.built != nil {
			snapshot.Sessions = append(snapshot.Sessions, session.built)
			snapshot.Total.Add(session.built.Tree)
			snapshot.Unpriced = append(snapshot.Unpriced, session.unpriced...)
			snapshot.Damage = append(snapshot.Damage, session.cuts...)
		}
	}
	slices.Sort(snapshot.Unpriced)
	snapshot.Unpriced = slices.Compact(snapshot.Unpriced)
	return snapshot
}

// LacksOriginal reports whether a live session is a fork of one that has not been read.
func (m *Model) LacksOriginal() bool {
	for _, p := range m.registry.Processes {
		if session := m.sessions[p.SessionID]; session != nil && session.copied {
			return true
		}
	}
	return false
}

// Knows reports whether the model has a file or a process of a session.
func (m *Model) Knows(sessionID string) bool { return m.sessions[sessionID] != nil }

// LivePlaces returns where the live sessions' files are, and of those the ones that have work going on.
func (m *Model) LivePlaces() (live map[sessionfs.Place]bool, busy []sessionfs.Place) {
	live = map[sessionfs.Place]bool{}
	for _, session := range m.order {
		if session.built == nil || !session.built.Live() {
			break
		}
		last := "" // the folder of the place before, in which most agents are too
		add := func(sources []*count.Source) {
			for _, s := range sources {
				if last != "" && strings.HasPrefix(s.File.Path, last) {
					continue
				}
				place := sessionfs.PlaceOf(s.File)
				last = place.Folder()
				if !live[place] {
					live[place] = true
					if session.built.Active > 0 || session.built.Status != fleet.SessionIdle {
						busy = append(busy, place)
					}
				}
			}
		}
		add(session.main)
		for _, agent := range session.agents {
			add(agent.sources)
		}
	}
	return live, busy
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
