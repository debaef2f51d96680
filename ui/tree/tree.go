package tree

import (
	"slices"

	"fleettop/fleet"
)

// How many that have ended are listed while nothing is live.
const (
	recentSessions = 20
	recentSweeps   = 5
)

// Settings is what the user chose to see.
type Settings struct {
	All    bool // ended sessions and sweeps too
	Order  Order
	Filter Filter
}

// Tree keeps the folds, and the rows of each session for as long as that session is unchanged.
type Tree struct {
	settings Settings
	folds    map[rowKey]bool // where the user differs from the default
	pins     nodeSet         // listed though they have ended
	built    map[fleet.Ref]sessionRows
	rows     []*Row
	recent   bool
}

type sessionRows struct {
	revision fleet.Revision
	rows     []*Row
}

func newTree() *Tree { return &Tree{folds: map[rowKey]bool{}, pins: nodeSet{}} }

// Settings returns the settings in force.
func (t *Tree) Settings() Settings { return t.settings }

// Set changes the settings, from the next call of Rows.
func (t *Tree) Set(settings Settings) {
	if settings.All != t.settings.All {
		clear(t.pins)
	}
	t.settings = settings
	t.built = nil
}

// Fold folds or unfolds a row, from the next call of Rows.
func (t *Tree) Fold(row *Row, folded bool) {
	t.folds[row.key()] = folded
	if row.Session != nil {
		delete(t.built, row.Session.Ref())
	}
}

// Reveal makes sure that a node is listed from the next call of Rows, unless the filter drops it.
func (t *Tree) Reveal(node fleet.Node) {
	t.pins.add(node.Ref())
	session := node.Session
	if session == nil {
		return
	}
	unfold := func(ref fleet.Ref) { t.folds[rowKey{Ref: ref}] = false }
	delete(t.built, session.Ref())
	t.pins.add(session.Ref())
	t.pins.add(sweepOf(session))
	unfold(sweepOf(session))
	if !node.IsSession() {
		unfold(session.Ref())
	}
	if node.Agent != nil {
		unfold(fleet.Ref{Origin: session.Origin, ID: node.Agent.RunID})
		for above := session.Parent(node.Agent); above != nil; above = session.Parent(above) {
			unfold(fleet.Node{Session: session, Agent: above}.Ref())
		}
	}
}

func sweepOf(worker *fleet.Session) fleet.Ref {
	return fleet.Ref{Origin: worker.Origin, ID: worker.SweepID}
}

// ShowsRecent reports whether the last rows were of recent sessions, for want of live ones.
func (t *Tree) ShowsRecent() bool { return t.recent }

// Rows returns the lines of the tree, which are good until the next call.
func (t *Tree) Rows(snapshot *fleet.Snapshot) []*Row {
	t.recent = !t.settings.All && !anyLive(snapshot)
	workers := make(map[fleet.Ref][]*fleet.Session, len(snapshot.Sweeps))
	for _, sweep := range snapshot.Sweeps {
		workers[sweep.Ref()] = nil
	}
	tops := t.sessionTops(snapshot, workers)
	tops = append(tops, t.sweepTops(snapshot, workers)...)
	t.settings.Order.sort(tops)
	t.rows = t.rows[:0]
	for _, top := range tops {
		if top.Sweep != nil {
			t.rows = t.flatten(t.rows, top)
		} else {
			t.rows = append(t.rows, t.built[top.Ref()].rows...)
		}
	}
	return t.rows
}

// sessionTops builds the sessions to list, and hands those that work for a known sweep to workers.
func (t *Tree) sessionTops(snapshot *fleet.Snapshot, workers map[fleet.Ref][]*fleet.Session) (tops []*Row) {
	before := t.built
	t.built = make(map[fleet.Ref]sessionRows, len(before))
	ended := 0
	for _, session := range snapshot.Sessions {
		if others, isWorker := workers[sweepOf(session)]; isWorker {
			workers[sweepOf(session)] = append(others, session)
			continue
		}
		if !session.Live() {
			ended++
		}
		isRecent := t.recent && ended <= recentSessions
		if !session.Live() && !t.settings.All && !isRecent && !t.pins.has(fleet.Node{Session: session}) {
			continue
		}
		built, known := before[session.Ref()]
		if !known || built.revision != session.Revision {
			top := t.prune(t.sessionRow(fleet.Node{Session: session}, nil))
			built = sessionRows{session.Revision, t.flatten(nil, top)}
		}
		t.built[session.Ref()] = built
		if len(built.rows) > 0 {
			tops = append(tops, built.rows[0])
		}
	}
	return tops
}

func anyLive(snapshot *fleet.Snapshot) bool {
	return len(snapshot.Sessions) > 0 && snapshot.Sessions[0].Live() ||
		slices.ContainsFunc(snapshot.Sweeps, (*fleet.Sweep).Live)
}

// sweepTops builds the sweeps to list. One that was seen live stays listed, so that its outcome does
// not vanish as it ends.
func (t *Tree) sweepTops(snapshot *fleet.Snapshot, workers map[fleet.Ref][]*fleet.Session) (tops []*Row) {
	for i, sweep := range snapshot.Sweeps {
		if sweep.Live() {
			t.pins.add(sweep.Ref())
		}
		isRecent := t.recent && i < recentSweeps
		if !t.settings.All && !isRecent && !t.pins.has(fleet.Node{Sweep: sweep}) {
			continue
		}
		row := new(t.newRow(fleet.Node{Sweep: sweep}, nil))
		for _, worker := range sweep.Workers(workers[sweep.Ref()]) {
			row.children = append(row.children, t.sessionRow(worker, row))
		}
		if t.prune(row) != nil {
			tops = append(tops, row)
		}
	}
	return tops
}
