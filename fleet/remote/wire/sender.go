package wire

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"fleettop/fleet"
)

// roomInUpdate is how many threads and items an update takes before it leaves the rest for the next. A small
// one lets an action, and news of the live sessions, get past a long history.
const roomInUpdate = 500

// Sender turns snapshots into updates. Its zero value has sent nothing.
type Sender struct {
	begun    bool
	loading  bool
	files    Files
	control  fleet.Control
	budgets  []fleet.Limit
	log      []fleet.LogEntry
	noticed  time.Time
	sessions map[string]*fleet.Session
	sweeps   map[string]sentSweep
	room     int
}

type sentSweep struct {
	head  fleet.Sweep
	items []fleet.SweepItem
	whole *fleet.Sweep // nil while some items are still to be sent
}

// changed notes a value as sent, and returns it if it differs from the last.
func changed[T any](sent *T, now T) *T {
	if reflect.DeepEqual(*sent, now) {
		return nil
	}
	*sent = now
	return &now
}

// Update returns what the client lacks of a snapshot, and whether that is anything.
func (s *Sender) Update(snapshot *fleet.Snapshot) (update Update, isNews bool) {
	if !s.begun {
		s.sessions = map[string]*fleet.Session{}
		s.sweeps = map[string]sentSweep{}
	}
	control := snapshot.Control
	update.Budgets = changed(&s.budgets, append([]fleet.Limit{}, control.Budgets...))
	update.Log = changed(&s.log, append([]fleet.LogEntry{}, control.Log...))
	for _, notice := range control.Notices {
		if notice.At.After(s.noticed) {
			update.Notices = append(update.Notices, notice.Text)
		}
	}
	if len(update.Notices) > 0 {
		s.noticed = control.Notices[len(control.Notices)-1].At
	}
	control.Budgets = nil
	control.Log = nil
	control.Notices = nil
	update.Control = changed(&s.control, control)
	update.Files = changed(&s.files, Files{snapshot.Roots, snapshot.Unpriced, snapshot.Damage, snapshot.Problems})
	s.addNodes(&update, snapshot)

	isNews = !s.begun || !reflect.DeepEqual(update, Update{}) || s.loading != snapshot.Loading
	update.Loading = snapshot.Loading || update.More
	s.loading = update.Loading
	s.begun = true
	return update, isNews
}

func (s *Sender) addNodes(update *Update, snapshot *fleet.Snapshot) {
	s.room = roomInUpdate
	present := make(map[string]bool, len(snapshot.Sessions)+len(snapshot.Sweeps))
	for _, session := range snapshot.Sessions {
		present[session.ID] = true
		before := s.sessions[session.ID]
		if before == session {
			continue
		} else if s.room <= 0 && before == nil && !session.Live() {
			update.More = true
			continue
		}
		if change := sessionBetween(before, session); !reflect.DeepEqual(change, SessionUpdate{ID: session.ID}) {
			update.Sessions = append(update.Sessions, change)
			s.room -= 1 + len(change.Agents)
		}
		s.sessions[session.ID] = session
	}
	s.room = roomInUpdate
	for _, sweep := range snapshot.Sweeps {
		present[sweep.ID] = true
		s.addSweep(update, sweep)
	}
	update.Gone = slices.Concat(dropMissing(s.sessions, present), dropMissing(s.sweeps, present))
}

func dropMissing[T any](sent map[string]T, present map[string]bool) (gone []string) {
	for id := range sent {
		if !present[id] {
			gone = append(gone, id)
			delete(sent, id)
		}
	}
	return gone
}

func bareSession(session *fleet.Session) fleet.Session {
	bare := *session
	bare.Revision = 0
	bare.Agents = nil
	bare.Charges = nil
	return bare
}

func bareAgent(agent *fleet.Agent) fleet.Agent {
	bare := *agent
	bare.TreePlace = fleet.TreePlace{}
	bare.Charges = nil
	return bare
}

func agentIDs(session *fleet.Session) []string {
	ids := make([]string, len(session.Agents))
	for i, agent := range session.Agents {
		ids[i] = agent.ID
	}
	return ids
}

func agentsByID(session *fleet.Session) map[string]*fleet.Agent {
	byID := make(map[string]*fleet.Agent, len(session.Agents))
	for _, agent := range session.Agents {
		byID[agent.ID] = agent
	}
	return byID
}

func sessionBetween(before, now *fleet.Session) SessionUpdate {
	before = cmp.Or(before, &fleet.Session{})
	change := SessionUpdate{
		ID: now.ID, Session: changed(new(bareSession(before)), bareSession(now)),
		Charges: chargesBetween(before.Charges, now.Charges), Order: changed(new(agentIDs(before)), agentIDs(now)),
	}
	known := agentsByID(before)
	none := &fleet.Agent{}
	for _, agent := range now.Agents {
		old := cmp.Or(known[agent.ID], none)
		bare := changed(new(bareAgent(old)), bareAgent(agent))
		if charges := chargesBetween(old.Charges, agent.Charges); bare != nil || charges != nil {
			change.Agents = append(change.Agents, AgentUpdate{agent.ID, bare, charges})
		}
	}
	return change
}

func (s *Sender) addSweep(update *Update, sweep *fleet.Sweep) {
	sent := s.sweeps[sweep.ID]
	if sent.whole == sweep {
		return
	} else if s.room <= 0 {
		update.More = true
		return
	}
	change := SweepUpdate{Sweep: *sweep, Count: len(sweep.Items), Items: map[int]fleet.SweepItem{}}
	change.Sweep.Revision = 0
	change.Sweep.Items = nil
	change.Sweep.Sessions = nil // each worker names its sweep
	resized := len(sent.items) != change.Count
	sent.items = resize(sent.items, change.Count)
	sent.whole = sweep
	for i := range sweep.Items {
		if s.room <= 0 {
			update.More = true
			sent.whole = nil
			break
		}
		if !reflect.DeepEqual(&sent.items[i], &sweep.Items[i]) {
			sent.items[i] = sweep.Items[i]
			change.Items[i] = sweep.Items[i]
			s.room--
		}
	}
	if changed(&sent.head, change.Sweep) != nil || len(change.Items) > 0 || resized {
		update.Sweeps = append(update.Sweeps, change)
	}
	s.sweeps[sweep.ID] = sent
}

// resize returns a copy. An item that has not been sent yet is pending.
func resize(items []fleet.SweepItem, count int) []fleet.SweepItem {
	resized := slices.Repeat([]fleet.SweepItem{{Status: fleet.ItemPending, Wave: 1}}, count)
	copy(resized, items)
	return resized
}
