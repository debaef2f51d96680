package fleet

import (
	"cmp"
	"fmt"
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
	ByHost      Grouping = "host"
	ByThread    Grouping = "agent" // within one session
)

// Groupings lists those that divide a whole fleet.
func Groupings() []Grouping {
	return []Grouping{ByDay, ByProject, ByModel, ByAgentType, BySession, ByHour, ByWeek, ByMonth, ByHost}
}

// OfTime reports whether the groups are periods.
func (g Grouping) OfTime() bool { return g == ByHour || g == ByDay || g == ByWeek || g == ByMonth }

// UsageQuery says which spend to divide, and how.
type UsageQuery struct {
	By           Grouping
	Since, Until time.Time // from the one up to, and without, the other; zero for no bound
	Zone         Zone
	Host         string       // what to call the machine that answers; empty for this one
	Within       []UsageGroup // only what is in all of these
	Project      ProjectName  // only that project, unless it is zero
}

// UsageGroup is one row of another report.
type UsageGroup struct {
	By  Grouping
	Key string
}

// ProjectName is what a person called a project.
type ProjectName struct {
	Typed string
	Paths []string // what that can mean as a path
}

// Among returns the one project that has the path or, failing that, the last name in any letter case.
func (n ProjectName) Among(projects []string) (string, error) {
	var named []string
	for _, project := range projects {
		if project == n.Typed || slices.Contains(n.Paths, project) {
			return project, nil
		} else if strings.EqualFold(filepath.Base(project), n.Typed) {
			named = append(named, project)
		}
	}
	slices.Sort(named)
	switch named = slices.Compact(named); len(named) {
	case 0:
		return "", NotFound.With(
			fmt.Sprintf("no project is called %q; `fleettop usage --by project` lists them", n.Typed))
	case 1:
		return named[0], nil
	}
	return "", Ambiguous.With(
		fmt.Sprintf("%q names several projects; give one of %s", n.Typed, strings.Join(named, ", ")))
}

// Usage is the answer to a UsageQuery.
type Usage struct {
	Rows     []UsageRow // periods oldest first, and other groups costliest first
	Days     []UsageRow // the same spend by day
	Total    Spend
	Unpriced []string // the models in it that have no price, sorted
	Faults   []string // why a host or the history could not be read, or that added to
	Awaited  []string // the hosts whose answer is still to come

	DamagedFiles, DamagedLines int
}

// UsageRow is the spend of one group.
type UsageRow struct {
	Key string
	Spend
	Spender Spender // of a session or a thread; zero for other groups
}

// Spender is a thread that has spent something. It may be known from the history alone.
type Spender struct {
	Origin
	SessionID string
	AgentID   string // empty for a main thread
	AgentType string
	Project   string
	Name      string // a title or a description; empty once its transcript has gone
}

// Ref names the thread.
func (s Spender) Ref() Ref {
	ref := Ref{Origin: s.Origin, ID: cmp.Or(s.AgentID, s.SessionID)}
	if s.AgentID != "" && len(s.AgentID) < UniqueIDLength {
		ref.Session = s.SessionID
	}
	return ref
}

const (
	// MainThread is the agent type of what no agent spent.
	MainThread = "main thread"
	// TranscriptGone stands for the name of a Spender that has none.
	TranscriptGone = "(transcript deleted)"
	// UnknownKey stands for a group that the files do not name.
	UnknownKey = "unknown"
)
