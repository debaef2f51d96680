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
	folds    map[string]bool // by key, where the user differs from the default
	pins     map[string]bool // by key: listed though it has ended
	built    map[*fleet.Session][]*Row
	rows     []*Row
	recent   bool
}

// New returns a tree of live work, by start.
func New() *Tree { return &Tree{folds: map[string]bool{}, pins: map[string]bool{}} }

// Settings returns the settings in force.
func (t *Tree) Settings() Settings { return t.settings }

// Set changes the settings, from the next call of Rows.
func (t *Tree) Set(settings Settings) {
	if settings.All != t.settings.All {
		clear(t.pins)
	}
	t.settings, t.built = settings, nil
}

// Fold folds or unfolds a row, from the next call of Rows.
func (t *Tree) Fold(row *Row, folded bool) {
	t.folds[row.Key] = folded
	delete(t.built, row.Session)
}

// Reveal makes sure that a node is listed from the next call of Rows, unless the filter drops it.
func (t *Tree) Reveal(node fleet.Node) {
	t.pins[node.ID()] = true
	if node.Session == nil {
		return
	}
	delete(t.built, node.Session)
	t.pins[node.Session.ID], t.pins[node.Session.SweepID] = true, true
	t.folds[node.Session.SweepID] = false
	if node.Agent != nil || node.Run != nil {
		t.folds[node.Session.ID] = false
	}
	if node.Agent != nil {
		t.folds[node.Agent.RunID] = false
		parent := node.Agent.ParentID
		for _, agent := range slices.Backward(node.Session.Agents) {
			if agent.ID == parent {
				t.folds[parent], parent = false, agent.ParentID
			}
		}
	}
}

// ShowsRecent reports whether the last rows were of recent sessions, for want of live ones.
func (t *Tree) ShowsRecent() bool { return t.recent }

// Rows returns the lines of the tree, which are good until the next call.
func (t *Tree) Rows(snapshot *fleet.Snapshot) []*Row {
	built := make(map[*fleet.Session][]*Row, len(t.built))
	var tops []*Row
	t.recent = !t.settings.All && !anyLive(snapshot)
	sweeps := t.sweepRows(snapshot)
	room := 0
	if t.recent {
		room = recentSessions
	}
	for _, session := range snapshot.Sessions {
		if sweep, isWorker := sweeps[session.SweepID]; isWorker {
			if sweep != nil {
				sweep.children = append(sweep.children, t.sessionRow(session, sweep))
			}
			continue
		}
		if !session.Live() {
			room--
		}
		if !session.Live() && !t.settings.All && room < 0 && !t.pins[session.ID] {
			continue
		}
		rows, known := t.built[session]
		if !known {
			rows = t.flatten(nil, t.prune(t.sessionRow(session, nil)))
		}
		built[session] = rows
		if len(rows) > 0 {
			tops = append(tops, rows[0])
		}
	}
	for _, sweep := range snapshot.Sweeps {
		if row := t.prune(nameWorkers(sweeps[sweep.ID])); row != nil {
			tops = append(tops, row)
		}
	}
	t.settings.Order.sort(tops)

	t.built, t.rows = built, t.rows[:0]
	for _, top := range tops {
		if top.Sweep != nil {
			t.rows = t.flatten(t.rows, top)
		} else {
			t.rows = append(t.rows, built[top.Session]...)
		}
	}
	return t.rows
}

func anyLive(snapshot *fleet.Snapshot) bool {
	return len(snapshot.Sessions) > 0 && snapshot.Sessions[0].Live() ||
		slices.ContainsFunc(snapshot.Sweeps, (*fleet.Sweep).Live)
}

// sweepRows has every sweep's id, and a row for those to list. A sweep once seen live stays
// listed, so that its outcome does not vanish as it ends.
func (t *Tree) sweepRows(snapshot *fleet.Snapshot) map[string]*Row {
	rows := make(map[string]*Row, len(snapshot.Sweeps))
	for i, sweep := range snapshot.Sweeps {
		node := fleet.Node{Sweep: sweep}
		if Live(node) {
			t.pins[sweep.ID] = true
		}
		rows[sweep.ID] = nil
		if t.settings.All || t.pins[sweep.ID] || t.recent && i < recentSweeps {
			rows[sweep.ID] = new(t.newRow(node, nil))
		}
	}
	return rows
}

func nameWorkers(sweep *Row) *Row {
	if sweep == nil {
		return nil
	}
	workers := make(map[string]*Row, len(sweep.children))
	for _, worker := range sweep.children {
		workers[worker.Key] = worker
	}
	for i := range sweep.Sweep.Items {
		if worker := workers[sweep.Sweep.Items[i].SessionID]; worker != nil {
			worker.Item, worker.Outcome = sweep.Sweep.Items[i].Item, sweep.Sweep.Items[i].Status
		}
	}
	slices.SortFunc(sweep.children, func(a, b *Row) int { return a.Session.Started.Compare(b.Session.Started) })
	return sweep
}
