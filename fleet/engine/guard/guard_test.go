package guard

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/atomicfile"
	"fleettop/internal/config"
	"fleettop/internal/proc"
	"fleettop/internal/settingsfile"
	"fleettop/internal/xdg"
)

// guardRig drives a guard with snapshots made by hand.
type guardRig struct {
	*guard
	t *testing.T
}

func newGuardRig(t *testing.T, rules string) guardRig {
	dir := t.TempDir()
	opts := local.Options{
		Roots: []string{dir}, Dirs: xdg.Dirs{Config: dir + "/config", State: dir + "/state", Cache: dir + "/cache"},
		Guard: true,
	}
	r := guardRig{newGuard(engine.New(opts), opts), t}
	r.check(atomicfile.WriteVolatile(opts.Dirs.Config+"/config.toml", []byte(rules), 0o600))
	// The hooks alone, since Install would copy the whole test binary.
	settings, err := settingsfile.Open(install.SettingsPath(dir))
	r.check(err)
	for _, hook := range r.installer.Hooks() {
		r.check(settings.AddHook(hook))
	}
	r.check(settings.Save())
	r.check(atomicfile.WriteVolatile(opts.Dirs.State+"/control/"+control.BinaryFile, nil, 0o600))
	r.check(r.installer.NoteRoot(opts.Dirs, dir, true))
	return r
}

// restart gives the rig a new guard, as if the last had been killed.
func (r *guardRig) restart() {
	r.guard = newGuard(r.engine, local.Options{Roots: r.roots, Dirs: r.installer.Dirs()})
}

func (r guardRig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// expect applies the limits to the sessions, and checks which marks are then in force.
func (r guardRig) expect(want string, sessions ...*fleet.Session) {
	r.t.Helper()
	r.apply(r.t.Context(), &fleet.Snapshot{Sessions: sessions})
	var got []string
	for _, mark := range r.installer.Marks() {
		got = append(got, string(mark.Kind)+" "+mark.Target)
	}
	if slices.Sort(got); strings.Join(got, ", ") != want {
		r.t.Errorf("marks are %q, want %q", strings.Join(got, ", "), want)
	}
}

// spendingSession is run by this process, and has one running agent for each cost.
func spendingSession(id string, costs ...float64) *fleet.Session {
	self, _ := proc.Of(os.Getpid())
	session := &fleet.Session{
		Status: fleet.SessionBusy, Process: &fleet.Process{ProcessID: self}, Route: fleet.RoutePlugin,
	}
	session.ID, session.Account, session.TreeLastActive = id, id, time.Now()
	for i, cost := range costs {
		agent := &fleet.Agent{Status: fleet.Running, Account: id}
		agent.ID, agent.Started, agent.Tree.SafeUSD = id+string(rune('a'+i)), time.Now(), cost
		agent.Charges = []fleet.Charge{{AtMilli: time.Now().UnixMilli(), SafeUSD: cost, Unpriced: true}}
		session.AddAgent(agent, nil)
		session.Tree.SafeUSD += cost
	}
	return session
}

func TestGuardRulesActAtTheirLimits(t *testing.T) {
	for rule, want := range map[string]string{
		"session_usd = 5":                    "freeze s, halt s, kill sa, kill sb",
		"session_usd = 5.01":                 "",
		"session_usd = 5\nthen = 'warn'":     "",
		"day_usd = 5\nthen = 'pause'":        "pause s",
		"subtree_usd = 3":                    "kill sb",
		"agents = 2":                         "freeze s",
		"agents = 2\nthen = 'kill'":          "",
		"spawns_per_minute = 1\nthen='kill'": "freeze s, kill sa, kill sb",
		"quota_percent = 1":                  "",
	} {
		t.Run(rule, func(t *testing.T) { newGuardRig(t, "[[rule]]\n"+rule).expect(want, spendingSession("s", 1, 4)) })
	}
}

func TestGuardWaitsForASessionToLoadAndAnnouncesOnce(t *testing.T) {
	r := newGuardRig(t, "[[rule]]\nsession_usd = 5\nthen = 'freeze'")
	loading := spendingSession("s", 9)
	loading.Loading = true
	r.expect("", loading)
	r.expect("freeze s", spendingSession("s", 9))
	r.expect("freeze s", loading)
	r.restart() // as if it had been killed
	r.expect("freeze s", spendingSession("s", 9))
	if log := r.installer.Log(9); len(log) != 1 || log[0].By != "rule session_usd = 5" {
		t.Errorf("the log is %+v", log)
	}
}

func TestGuardLiftsAllButTheKillsAndThePersonsOwnMarks(t *testing.T) {
	r, session := newGuardRig(t, ""), spendingSession("s", 9)
	budget := fleet.Budget{Target: "s", USD: 5, Then: fleet.ThenKill, Owner: session.Owner()}
	r.check(r.installer.SetBudget(budget))
	r.check(r.installer.Place(
		control.MarksOn(fleet.Node{Session: session}, fleet.MarkFreeze, control.Order{Reason: "By hand."})...))
	r.expect("freeze s, halt s, kill sa", session)
	budget.USD = 10
	r.check(r.installer.SetBudget(budget))
	r.expect("freeze s, kill sa", session)
}

func TestGuardIsStillCalledForToLiftWhatARemovedRuleSet(t *testing.T) {
	r := newGuardRig(t, "[[rule]]\nsession_usd = 5\nthen = 'pause'")
	r.expect("pause s", spendingSession("s", 9))
	r.check(os.Remove(config.Path(r.installer.Dirs().Config)))
	r.check(r.installer.AdoptConfig(r.installer.Dirs().Config)) // as the hook does while no guard runs
	if !r.installer.Guarded() {
		t.Fatal("nothing would start a guard")
	}
	if r.expect("", spendingSession("s", 9)); r.installer.Guarded() {
		t.Error("a guard is still called for")
	}
}

func TestGuardCountsTheDayAfreshForASessionThatChanged(t *testing.T) {
	r, other := newGuardRig(t, "[[rule]]\nday_usd = 5\nthen = 'pause'"), spendingSession("old", 2)
	other.Status, other.Process = fleet.SessionEnded, nil
	r.expect("", spendingSession("s", 2), other)
	grown := spendingSession("s", 3)
	r.expect("pause s", grown, other)
	r.expect("", grown)
}
