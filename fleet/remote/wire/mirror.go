package wire

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/model"
	"fleettop/fleet/sweep/spec"
)

const (
	heaviestMirror = 1 << 30
	itemWeight     = 256
	keptNotices    = 50
)

// Mirror is a host's fleet, as its updates have told it. Whatever they say, its snapshots are well
// formed, and all in them is marked as that host's.
type Mirror struct {
	host     string
	files    Files
	control  fleet.Control
	sessions map[string]*fleet.Session
	sweeps   map[string]*fleet.Sweep
	ordered  []*fleet.Session
	grown    int // by at most so much, since it was last weighed
}

// NewMirror returns the mirror of a host that has sent nothing.
func NewMirror(host string) *Mirror {
	return &Mirror{host: host, sessions: map[string]*fleet.Session{}, sweeps: map[string]*fleet.Sweep{}}
}

// Apply takes in a tamed update that came in a message of some weight, and returns the fleet.
func (m *Mirror) Apply(update Update, weight int) (*fleet.Snapshot, error) {
	m.applyState(update)
	for _, id := range update.Gone {
		delete(m.sessions, id)
		delete(m.sweeps, id)
	}
	for _, change := range update.Sessions {
		m.sessions[change.ID] = m.session(change)
	}
	for _, change := range update.Sweeps {
		if change.Count > spec.MaxItems {
			return nil, Garbled(ErrTooLarge)
		}
		m.sweeps[change.Sweep.ID] = m.sweep(change)
		if err := m.grow(change.Count * itemWeight); err != nil {
			return nil, err
		}
	}
	m.reorder(update)
	snapshot := &fleet.Snapshot{
		Loading: update.Loading, Sessions: m.ordered, Control: m.control,
		Roots: m.files.Roots, Unpriced: m.files.Unpriced, Damage: m.files.Damage, Problems: m.files.Problems,
		Sweeps: slices.SortedFunc(maps.Values(m.sweeps), fleet.CompareSweeps),
	}
	for _, session := range m.ordered {
		snapshot.Total.Add(session.Tree)
	}
	return snapshot, m.grow(weight)
}

// grow weighs the mirror only now and then, since most of what comes replaces something.
func (m *Mirror) grow(by int) error {
	if m.grown += by; m.grown < heaviestMirror/2 {
		return nil
	}
	m.grown = 0
	if weigh(m.sessions)+weigh(m.sweeps) > heaviestMirror {
		return Garbled(ErrTooLarge)
	}
	return nil
}

func (m *Mirror) reorder(update Update) {
	if len(update.Sessions)+len(update.Gone) == 0 {
		return
	}
	placed := make(map[string]bool, len(m.ordered))
	ordered := make([]*fleet.Session, 0, len(m.sessions))
	place := func(id string) {
		if session := m.sessions[id]; session != nil && !placed[id] {
			placed[id] = true
			ordered = append(ordered, session)
		}
	}
	for _, session := range m.ordered {
		place(session.ID)
	}
	for _, change := range update.Sessions {
		place(change.ID)
	}
	slices.SortFunc(ordered, fleet.CompareSessions) // which is quick when little has moved
	m.ordered = ordered
}

func (m *Mirror) applyState(update Update) {
	if files := update.Files; files != nil {
		m.files = *files
		for i := range files.Roots {
			files.Roots[i].Host = m.host
		}
		for i := range files.Damage {
			files.Damage[i].Path = m.host + ":" + files.Damage[i].Path
		}
		m.markProblems(files.Problems)
	}
	if control := update.Control; control != nil {
		control.Budgets = m.control.Budgets
		control.Log = m.control.Log
		control.Notices = m.control.Notices
		m.control = *control
		for i := range control.Rules {
			control.Rules[i].Host = m.host
		}
		for i := range control.Quota {
			control.Quota[i].Host = m.host
		}
		m.markProblems(control.Alerts)
	}
	if update.Budgets != nil {
		m.control.Budgets = *update.Budgets
		for i := range m.control.Budgets {
			m.control.Budgets[i].Host = m.host
		}
	}
	if update.Log != nil {
		m.control.Log = *update.Log
		for i := range m.control.Log {
			m.control.Log[i].Host = m.host
		}
	}
	for _, text := range update.Notices { // dated here, since the host's clock may differ
		kept := m.control.Notices[max(0, len(m.control.Notices)+1-keptNotices):]
		m.control.Notices = append(slices.Clip(kept), fleet.Notice{At: time.Now(), Text: fleet.OnHost(m.host, text)})
	}
}

func (m *Mirror) markProblems(problems []fleet.Problem) {
	for i := range problems {
		problems[i].What = fleet.OnHost(m.host, problems[i].What)
	}
}

func (m *Mirror) origin(sent fleet.Origin) fleet.Origin {
	return fleet.Origin{Host: m.host, Provider: cmp.Or(sent.Provider, fleet.Claude)}
}

func (m *Mirror) session(change SessionUpdate) *fleet.Session {
	before := cmp.Or(m.sessions[change.ID], &fleet.Session{})
	session := new(bareSession(cmp.Or(change.Session, before)))
	session.ID = change.ID
	session.Origin = m.origin(session.Origin)
	session.Charges = change.Charges.applyTo(before.Charges)

	agents := agentsByID(before)
	none := &fleet.Agent{}
	for _, each := range change.Agents {
		old := cmp.Or(agents[each.ID], none)
		agent := new(*cmp.Or(each.Agent, old))
		agent.ID = each.ID
		agent.Charges = each.Charges.applyTo(old.Charges)
		agents[each.ID] = agent
	}
	order := agentIDs(before)
	if change.Order != nil {
		order = *change.Order
	}
	addInOrder(session, order, agents)
	return session
}

// addInOrder builds the tree anew, so that no index in it is the host's.
func addInOrder(session *fleet.Session, order []string, agents map[string]*fleet.Agent) {
	var branch []*fleet.Agent // from the top down to the last that was added
	for _, id := range order {
		if agents[id] == nil {
			continue
		}
		agent := new(*agents[id])
		delete(agents, id)
		for len(branch) > 0 && (branch[len(branch)-1].ID != agent.ParentID || len(branch) >= model.MaxDepth) {
			branch = branch[:len(branch)-1]
		}
		var parent *fleet.Agent
		if len(branch) > 0 {
			parent = branch[len(branch)-1]
		}
		agent.ParentID = ""
		agent.SessionID = session.ID
		session.AddAgent(agent, parent)
		branch = append(branch, agent)
	}
}

func (m *Mirror) sweep(change SweepUpdate) *fleet.Sweep {
	sweep := change.Sweep
	sweep.Origin = m.origin(sweep.Origin)
	sweep.Revision = 0
	sweep.Items = resize(cmp.Or(m.sweeps[sweep.ID], &fleet.Sweep{}).Items, change.Count)
	for i, item := range change.Items {
		if i >= 0 && i < change.Count {
			sweep.Items[i] = item
		}
	}
	sweep.Succeeded = min(sweep.Succeeded, change.Count)
	sweep.Unchanged = min(sweep.Unchanged, change.Count-sweep.Succeeded)
	sweep.Failed = min(sweep.Failed, change.Count-sweep.Succeeded-sweep.Unchanged)
	sweep.Running = min(sweep.Running, change.Count)
	return &sweep
}
