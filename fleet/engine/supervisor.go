package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine/coverage"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/limit"
	"fleettop/internal/xdg"
)

const (
	recentNotices = 50
	upkeepRetry   = 5 * time.Second
)

// supervisor joins fleettop's own state to the fleet. Only the engine's goroutine calls its
// methods. It shows budgets and rules, and the guard alone applies them.
type supervisor struct {
	opts      local.Options
	installer install.Installer
	reader    *control.Reader
	hooks     *install.HookReader
	state     control.State
	problems  []fleet.Problem // of the installation
	stops     stopLog
	measurer  limit.Measurer

	waiting  WaitWatcher
	notices  []fleet.Notice
	noticed  time.Time // the log up to here has been turned into notices
	late     map[string]bool
	upkeptAt time.Time
	upkeep   atomic.Bool // it is under way
}

func newSupervisor(opts local.Options) *supervisor {
	s := &supervisor{opts: opts, noticed: time.Now(), late: map[string]bool{}}
	s.useDirs(opts.Dirs)
	return s
}

func (s *supervisor) useDirs(dirs xdg.Dirs) {
	s.installer = install.New(dirs)
	s.reader, s.hooks = s.installer.Reader(dirs.Config), s.installer.HookReader()
}

// watchDirs names the folders in which a change calls for evidence again. They need not exist.
func (s *supervisor) watchDirs() []string { return s.reader.Dirs() }

// evidence reads the state. It is called at the start, after a change in watchDirs, on Refresh
// and on the slow poll.
func (s *supervisor) evidence() fleet.Evidence {
	dirs := local.ControlDirs(s.opts)
	if dirs != s.installer.Dirs() {
		s.useDirs(dirs)
	}
	s.state = s.reader.Read()
	s.state.Evidence.HookedRoots = s.hooks.Hooked(s.opts.Roots)
	s.problems = local.OtherConfig(s.opts.Dirs, dirs)
	return s.state.Evidence
}

// review is called with each snapshot just before it is published, and returns its Control. It
// writes nothing unless following is true, as it is under Run and not under Load.
func (s *supervisor) review(snapshot *fleet.Snapshot, following bool) fleet.Control {
	if following && !s.opts.ReadOnly {
		s.stops.review(s.installer.Store, snapshot)
		s.markLateAgents(snapshot)
		s.keepUp(snapshot)
	}
	if following {
		s.notice(snapshot)
	}
	view := fleet.Control{
		HookInstalled: len(s.state.Evidence.HookedRoots) > 0,
		GuardRunning:  s.state.GuardRunning,
		Rules:         coverage.RuleStates(s.state),
		Quota:         s.state.Quota,
		Alerts:        append(coverage.Alerts(snapshot, s.state), s.problems...),
		Notices:       s.notices,
		Log:           s.state.Log,
	}
	if s.opts.Guard { // it measures the limits itself, and has nobody to show them to
		return view
	}
	limits := s.measurer.Measure(snapshot, s.state.Terms(), time.Now())
	for _, gap := range coverage.Gaps(limits) {
		view.Alerts = append(view.Alerts, gap.Problem)
	}
	for _, l := range limits {
		if l.Dollars && !l.Dormant {
			view.Budgets = append(view.Budgets, fleet.BudgetState{
				Target: l.Target, LimitUSD: l.Max, SpentUSD: l.Used, Then: l.Then, Source: l.By,
				Fired: l.Reached && slices.Contains(s.state.GuardMemory.Fired, l.Key),
			})
		}
	}
	return view
}

// markLateAgents gives a kill mark to each agent that a session's freeze kills, so that it shows as stopping and stays dead.
func (s *supervisor) markLateAgents(snapshot *fleet.Snapshot) {
	for _, mark := range s.state.Marks {
		order, killsAll := mark.KillsAll()
		order.KillsAll = false
		if !killsAll || order.Limit != "" { // a limit's are the guard's to mark
			continue
		}
		for session := range snapshot.Live() {
			for _, agent := range session.Children {
				if mark.Owner.Is(session) && !agent.KillMarked && !agent.Status.Ended() && !s.late[agent.ID] {
					s.late[agent.ID] = true
					kill := control.PlanKill(fleet.Node{Session: session, Agent: agent}, control.Order{Reason: killedByUser})
					s.installer.Fault("mark a late agent as killed", s.installer.Place(kill.Marks...))
				}
			}
		}
	}
}

// keepUp, off the engine's goroutine, refreshes the hook's binary and tidies once, and sees
// that a changed config is adopted and that the guard runs.
func (s *supervisor) keepUp(snapshot *fleet.Snapshot) {
	first, config := s.upkeptAt.IsZero(), s.state.Config
	guarded := len(config.Rules) > 0 || config.Notify.Command != "" || len(s.state.Budgets) > 0
	live := len(snapshot.Sessions) > 0 && snapshot.Sessions[0].Live()
	adopt := !s.opts.Guard && s.state.ConfigIsNew && (guarded || len(s.state.Evidence.HookedRoots) > 0)
	start := !s.opts.Guard && guarded && live && !s.state.GuardRunning
	if !first && (!adopt && !start || time.Since(s.upkeptAt) < upkeepRetry) || !s.upkeep.CompareAndSwap(false, true) {
		return
	}
	s.upkeptAt = time.Now()
	installer := s.installer
	go func() {
		defer s.upkeep.Store(false)
		if first && !s.opts.Guard {
			installer.Fault("bring the state folder up to date", installer.Repair(s.opts.Roots))
		}
		if first {
			installer.Fault("tidy the store", installer.Tidy())
		}
		if adopt {
			installer.Fault("adopt the config", installer.AdoptConfig(installer.Dirs().Config))
		}
		if start && installer.Guarded() {
			installer.Fault("start the guard", installer.StartGuard(context.Background(), local.GuardSetup(installer, s.opts.Roots)))
		}
	}()
}

func (s *supervisor) notice(snapshot *fleet.Snapshot) {
	var texts []string
	for _, entry := range s.state.Log {
		if entry.At.After(s.noticed) {
			s.noticed = entry.At
			if isNotice(entry) {
				texts = append(texts, NoticeText(entry))
			}
		}
	}
	for _, news := range s.waiting.News(snapshot) {
		texts = append(texts, news.Text)
	}
	if terminal := s.state.Config.Notify.Terminal; terminal != nil && !*terminal {
		return
	}
	for _, text := range texts { // on a copy, since earlier snapshots share the list
		s.notices = append(slices.Clone(s.notices[max(0, len(s.notices)+1-recentNotices):]), fleet.Notice{At: time.Now(), Text: text})
	}
}
