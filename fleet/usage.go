package fleet

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Grouping is a way to divide spend.
type Grouping string

// The groupings of a usage report.
const (
	ByDay       Grouping = "day"
	ByProject   Grouping = "project"
	ByModel     Grouping = "model"
	ByAgentType Grouping = "agent-type"
	BySession   Grouping = "session"
	ByHour      Grouping = "hour"
	ByWeek      Grouping = "week"
	ByMonth     Grouping = "month"
	ByThread    Grouping = "agent" // within one session
)

// Groupings lists those that divide a whole fleet.
func Groupings() []Grouping {
	return []Grouping{ByDay, ByProject, ByModel, ByAgentType, BySession, ByHour, ByWeek, ByMonth}
}

// OfTime reports whether the groups are periods.
func (g Grouping) OfTime() bool { return g == ByHour || g == ByDay || g == ByWeek || g == ByMonth }

// UsageQuery says which spend to divide, and how.
type UsageQuery struct {
	By           Grouping
	Since, Until time.Time // from the one up to, and without, the other; zero for no bound
	Zone         *time.Location
	Within       []UsageGroup // only what is in all of these
}

// UsageGroup is one row of another report.
type UsageGroup struct {
	By   Grouping
	Keys []string // any of these
}

// UsageRow is the spend of one group.
type UsageRow struct {
	Key  string
	Node Node // of a session or an agent
	Spend
}

const (
	mainThreadType = "main thread"
	// UnknownKey stands for a group that the files do not name.
	UnknownKey = "unknown"
)

// Usage divides spend. Periods come oldest first, and other groups costliest first. It visits every
// response, so a UI should call it off its drawing path.
func (s *Snapshot) Usage(query UsageQuery) []UsageRow {
	groups := map[string]*UsageRow{}
	keys := keyer{zone: query.Zone, periods: map[period]string{}}
	from := query.Since.UnixMilli()
	to := query.Until.UnixMilli()
	add := func(node Node) {
		keys.node = node
		charges := node.Thread().Charges
		for i := range charges {
			charge := &charges[i]
			outside := func(group UsageGroup) bool { return !slices.Contains(group.Keys, keys.of(group.By, charge)) }
			if charge.AtMilli < from || !query.Until.IsZero() && (charge.AtMilli >= to || charge.AtMilli == 0) ||
				slices.ContainsFunc(query.Within, outside) {
				continue
			}
			key := keys.of(query.By, charge)
			if groups[key] == nil {
				groups[key] = &UsageRow{Key: key, Node: nodeOfGroup(query.By, node)}
			}
			groups[key].AddCharge(charge)
		}
	}
	for _, session := range s.Sessions {
		keys.project = s.ProjectOf(session)
		add(Node{Session: session})
		for _, agent := range session.Agents {
			add(Node{Session: session, Agent: agent})
		}
	}

	rows := make([]UsageRow, 0, len(groups))
	for _, row := range groups {
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, func(a, b UsageRow) int {
		if query.By.OfTime() {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.SafeUSD, a.SafeUSD), cmp.Compare(a.Key, b.Key))
	})
	return rows
}

func nodeOfGroup(by Grouping, member Node) Node {
	switch by {
	case BySession:
		return Node{Session: member.Session}
	case ByThread:
		return member
	default:
		return Node{}
	}
}

// ProjectOf is the folder that a session's spend counts toward: its own or, in a worktree that Claude Code or a
// sweep made, that which the worktree is of.
func (s *Snapshot) ProjectOf(session *Session) string {
	folder := session.Cwd
	if session.SweepID != "" {
		if at := slices.IndexFunc(s.Sweeps, func(sweep *Sweep) bool { return sweep.ID == session.SweepID }); at >= 0 {
			folder = s.Sweeps[at].Dir
		}
	}
	folder, _, _ = strings.Cut(folder, "/.claude/worktrees/")
	return folder
}

// ProjectsNamed returns the projects that have a path or, failing that, a last name in any letter case.
func (s *Snapshot) ProjectsNamed(path, name string) (projects []string) {
	for _, session := range s.Sessions {
		switch project := s.ProjectOf(session); {
		case project == path, project == name:
			return []string{project}
		case strings.EqualFold(filepath.Base(project), name) && !slices.Contains(projects, project):
			projects = append(projects, project)
		}
	}
	slices.Sort(projects)
	return projects
}

// Midnight returns the start of the day of t, in t's zone.
func Midnight(t time.Time) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, t.Location())
}

// keyer names the groups of one thread's charges.
type keyer struct {
	node    Node
	project string
	zone    *time.Location
	periods map[period]string
	last    period // responses come in runs
	lastKey string
}

// period is a quarter of an hour. Every zone's hours and days begin with one.
type period struct {
	by      Grouping
	quarter int64
}

func (k *keyer) of(by Grouping, charge *Charge) (key string) {
	switch by {
	case ByProject:
		key = k.project
	case ByModel:
		if charge.Model != nil {
			key = *charge.Model
		}
	case ByAgentType:
		key = mainThreadType
		if k.node.Agent != nil {
			key = k.node.Agent.Type
		}
	case BySession:
		key = k.node.Session.ID
	case ByThread:
		key = k.node.ID()
	case ByHour, ByDay, ByWeek, ByMonth:
		if charge.AtMilli != 0 {
			key = k.periodOf(by, charge.AtMilli)
		}
	}
	return cmp.Or(key, UnknownKey)
}

func (k *keyer) periodOf(by Grouping, atMilli int64) string {
	this := period{by, atMilli / (15 * time.Minute).Milliseconds()}
	if this == k.last {
		return k.lastKey
	}
	if k.periods[this] == "" {
		k.periods[this] = periodName(by, time.UnixMilli(atMilli).In(k.zone))
	}
	k.last = this
	k.lastKey = k.periods[this]
	return k.lastKey
}

// periodName names a week by its Monday.
func periodName(by Grouping, at time.Time) string {
	switch by {
	case ByHour:
		return at.Format("2006-01-02 15:00")
	case ByWeek:
		sinceMonday := (int(at.Weekday()) + 6) % 7
		return time.Date(at.Year(), at.Month(), at.Day()-sinceMonday, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	case ByMonth:
		return at.Format("2006-01")
	default:
		return at.Format(time.DateOnly)
	}
}
