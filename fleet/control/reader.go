package control

import (
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/limit"
	"fleettop/internal/config"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

const recentLog = 200

// State is everything in the store at one moment, with the config.
type State struct {
	Evidence     fleet.Evidence // less HookedRoots, which the store cannot tell
	Marks        []Mark
	Budgets      []fleet.Budget
	GuardMemory  GuardMemory
	Quota        []fleet.QuotaWindow
	Log          []fleet.LogEntry
	Damaged      []string // files of marks and budgets that cannot be read, and so are not in force
	Config       config.Config
	ConfigFault  error // set when Config is the last that parsed
	ConfigIsNew  bool  // AdoptConfig has yet to see it
	GuardRunning bool
	GuardFailed  bool // the gate could not reach it, and let requests pass
}

// Terms returns the limits that are set.
func (s *State) Terms() limit.Terms {
	return limit.Terms{Budgets: s.Budgets, Rules: s.Config.Rules, Quota: s.Quota}
}

// Reader reads the state again and again, decoding only what changed. It writes nothing.
type Reader struct {
	store     Store
	configDir string

	marks   MarkReader
	budgets record.Folder[fleet.Budget]
	held    record.Folder[hold]
	asking  record.Folder[fleet.Prompt]
	open    record.Folder[openPrompt]
	seen    record.Folder[string]
	reports record.Folder[Report]
	memory  record.Cached[GuardMemory]
	log     record.Cached[[]fleet.LogEntry]
	config  record.Cached[config.Config]
}

// Reader returns a reader of the store, and of the config in a folder.
func (s Store) Reader(configDir string) *Reader { return &Reader{store: s, configDir: configDir} }

// Dirs names the folders in which a change calls for Read again.
func (r *Reader) Dirs() []string {
	dirs := []string{r.store.dir, r.configDir}
	for _, name := range []string{MarksDir, budgetsDir, heldDir, askingDir, openDir, seenDir, GatesDir, clearsDir} {
		dirs = append(dirs, r.store.Path(name))
	}
	return dirs
}

// Read returns the present state.
func (r *Reader) Read() State {
	s := r.store
	var state State
	marks, damagedMarks := r.marks.Read(s)
	budgets, damagedBudgets := r.budgets.Read(s.Path(budgetsDir))
	state.Marks = marks
	state.Damaged = slices.Concat(damagedMarks, damagedBudgets)
	state.Budgets = slices.DeleteFunc(budgets, func(budget fleet.Budget) bool { return budget.Lapsed(time.Now()) })
	state.GuardMemory, _ = r.memory.Get(s.Path(guardMemoryFile), record.Read[GuardMemory])
	state.Log, _ = r.log.Get(s.Path(logFile), func(string) ([]fleet.LogEntry, error) { return s.Log(recentLog), nil })
	configFile := config.Path(r.configDir)
	state.Config, state.ConfigFault = r.config.Get(configFile, func(string) (config.Config, error) {
		return s.Config(r.configDir)
	})
	state.ConfigIsNew = !s.configAdopted(configFile)
	state.GuardRunning = s.GuardRunning()
	state.GuardFailed = s.Has(guardFailFile)

	reports, _ := r.reports.Read(s.Path(GatesDir))
	reports = slices.DeleteFunc(reports, func(report Report) bool { return !report.current() })
	state.Quota = quota(reports, time.Now())
	state.Evidence = r.evidence(state.Marks, reports)
	return state
}

func (r *Reader) evidence(marks []Mark, reports []Report) fleet.Evidence {
	s := r.store
	evidence := fleet.Evidence{Clears: s.clears()}
	for _, mark := range marks {
		evidence.Marks = append(evidence.Marks, mark.Plain())
	}
	holds, _ := r.held.Read(s.Path(heldDir))
	for _, held := range holds {
		if proc.Check(held.Hook, time.Time{}) != proc.Alive {
			continue
		} else if !held.Stopped.IsZero() {
			evidence.Stopped = append(evidence.Stopped, fleet.Stop{AgentID: held.ID, At: held.Stopped})
			continue
		}
		evidence.Held = append(evidence.Held, held.ID)
		if held.Run != "" {
			evidence.Held = append(evidence.Held, held.Run)
		}
	}
	evidence.Prompts = r.prompts()
	evidence.Seen, _ = r.seen.Read(s.Path(seenDir))
	for _, report := range reports {
		evidence.Plugins = append(evidence.Plugins, report.evidence())
	}
	return evidence
}
