package control

import (
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/internal/config"
	"fleettop/internal/proc"
)

const recentLog = 200

// State is everything in the store at one moment, with the config and the installation.
type State struct {
	Evidence     fleet.Evidence
	Marks        []Mark
	Budgets      []Budget
	Ledger       Ledger
	Quota        []fleet.QuotaWindow
	Log          []fleet.LogEntry
	Damaged      []string // files of marks and budgets that cannot be read, and so are not in force
	Config       config.Config
	ConfigFault  error // set when Config is the last that parsed
	ConfigIsNew  bool  // AdoptConfig has yet to see it
	GuardRunning bool
}

// Reader reads the state again and again, decoding only what changed. It writes nothing.
type Reader struct {
	installer Installer
	roots     []string

	marks    folder[Mark]
	budgets  folder[Budget]
	held     folder[hold]
	asking   folder[question]
	reports  folder[Report]
	settings []cached[Installation] // by root
	ledger   cached[Ledger]
	log      cached[[]fleet.LogEntry]
	config   cached[config.Config]
}

// Reader returns a reader of the state and of the installation in these Claude folders.
func (i Installer) Reader(roots []string) *Reader {
	return &Reader{installer: i, roots: roots, settings: make([]cached[Installation], len(roots))}
}

// Dirs names the folders in which a change calls for Read again.
func (r *Reader) Dirs() []string {
	i := r.installer
	return []string{i.dir, i.path(marksDir), i.path(budgetsDir), i.path(heldDir), i.path(askingDir), i.path(pluginsDir), i.dirs.Config}
}

// Read returns the present state.
func (r *Reader) Read() State {
	i := r.installer
	var state State
	marks, damagedMarks := r.marks.read(i.path(marksDir))
	budgets, damagedBudgets := r.budgets.read(i.path(budgetsDir))
	state.Marks = slices.DeleteFunc(marks, func(mark Mark) bool { return !mark.inForce() })
	state.Budgets, state.Damaged = budgets, slices.Concat(damagedMarks, damagedBudgets)
	state.Ledger, _ = r.ledger.get(i.path(ledgerFile), func(string) (Ledger, error) { return i.Ledger(), nil })
	state.Log, _ = r.log.get(i.path(logFile), func(string) ([]fleet.LogEntry, error) { return i.Log(recentLog), nil })
	configFile := config.Path(i.dirs.Config)
	state.Config, state.ConfigFault = r.config.get(configFile, func(string) (config.Config, error) { return i.Config(i.dirs.Config) })
	state.ConfigIsNew = !i.configAdopted(configFile)
	state.GuardRunning = i.GuardRunning()

	reports, _ := r.reports.read(i.path(pluginsDir))
	reports = slices.DeleteFunc(reports, func(report Report) bool { return !report.current() })
	state.Quota = quota(reports, time.Now())
	state.Evidence = r.evidence(state.Marks, reports)
	return state
}

func (r *Reader) evidence(marks []Mark, reports []Report) fleet.Evidence {
	i := r.installer
	var evidence fleet.Evidence
	for _, mark := range marks {
		shown := fleet.Mark{Kind: mark.Kind, Target: mark.Target, At: mark.At}
		if mark.OnSession() {
			shown.Process = mark.Host.Process
		}
		evidence.Marks = append(evidence.Marks, shown)
	}
	holds, _ := r.held.read(i.path(heldDir))
	for _, held := range holds {
		if proc.Check(held.Hook, time.Time{}) == proc.Alive {
			evidence.Held = append(evidence.Held, held.ID)
		}
	}
	questions, _ := r.asking.read(i.path(askingDir))
	for _, asked := range questions {
		evidence.Asking = append(evidence.Asking, fleet.Question(asked))
	}
	for _, report := range reports {
		evidence.Plugins = append(evidence.Plugins, report.evidence())
	}
	for at, root := range r.roots {
		status, _ := r.settings[at].get(SettingsPath(root), i.settingsStatus)
		evidence.HookInstalled = evidence.HookInstalled || status.Hook && i.has(binaryFile)
	}
	return evidence
}
