package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
)

const (
	recentNotices = 50
	upkeepRetry   = 5 * time.Second
)

// supervisor joins fleettop's own state to the fleet. Only the engine's goroutine calls its
// methods. It shows budgets and rules, and the guard alone applies them.
type supervisor struct {
	opts      Options
	installer control.Installer
	reader    *control.Reader
	state     control.State
	stops     stopLog
	tally     tally
	hookless  hooklessSessions

	waiting  waitWatcher
	notices  []fleet.Notice
	noticed  time.Time // the log up to here has been turned into notices
	late     map[string]bool
	upkeptAt time.Time
	upkeep   atomic.Bool // it is under way
}

func newSupervisor(opts Options) *supervisor {
	installer := control.NewInstaller(opts.Dirs)
	return &supervisor{opts: opts, installer: installer, reader: installer.Reader(opts.Roots), noticed: time.Now(), late: map[string]bool{}}
}

// watchDirs names the folders in which a change calls for evidence again. They need not exist.
func (s *supervisor) watchDirs() []string { return s.reader.Dirs() }

// evidence reads the state. It is called at the start, after a change in watchDirs, on Refresh
// and on the slow poll.
func (s *supervisor) evidence() fleet.Evidence {
	s.state = s.reader.Read()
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
		HookInstalled: s.state.Evidence.HookInstalled,
		GuardRunning:  s.state.GuardRunning,
		Rules:         ruleStates(snapshot, s.state),
		Quota:         s.state.Quota,
		Alerts:        alerts(snapshot, s.state),
		Notices:       s.notices,
		Log:           s.state.Log,
	}
	if s.opts.Guard { // it measures the limits itself, and has nobody to show them to
		return view
	}
	view.HooksOff = s.hookless.in(snapshot)
	for _, l := range s.tally.limits(snapshot, s.state) {
		for _, problem := range l.beyondReach(view.HooksOff) {
			if !slices.Contains(view.Alerts, problem) {
				view.Alerts = append(view.Alerts, problem)
			}
		}
		if l.dollars {
			view.Budgets = append(view.Budgets, fleet.BudgetState{
				Target: l.target, LimitUSD: l.max, SpentUSD: l.used, Then: l.then, Source: l.by,
				Fired: l.reached && slices.Contains(s.state.Ledger.Fired, l.key),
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
				if mark.Host.Is(session) && !agent.KillMarked && !agent.Status.Ended() && !s.late[agent.ID] {
					s.late[agent.ID] = true
					_ = s.installer.Place(killOf(fleet.Node{Session: session, Agent: agent}, control.Order{Reason: killedByUser}).marks...)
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
	adopt := !s.opts.Guard && s.state.ConfigIsNew && (guarded || s.state.Evidence.HookInstalled)
	start := !s.opts.Guard && guarded && live && !s.state.GuardRunning
	if !first && (!adopt && !start || time.Since(s.upkeptAt) < upkeepRetry) || !s.upkeep.CompareAndSwap(false, true) {
		return
	}
	s.upkeptAt = time.Now()
	go func() { // whatever fails here shows as a rule that is not armed, or in doctor
		defer s.upkeep.Store(false)
		if first && !s.opts.Guard {
			_ = s.installer.Repair(s.opts.Roots)
		}
		if first {
			_ = s.installer.Tidy()
		}
		if adopt {
			_ = s.installer.AdoptConfig(s.opts.Dirs.Config)
		}
		if start {
			_ = s.installer.StartGuard(context.Background(), s.opts.Dirs, s.opts.Roots)
		}
	}()
}

func (s *supervisor) notice(snapshot *fleet.Snapshot) {
	var texts []string
	for _, entry := range s.state.Log {
		if entry.At.After(s.noticed) {
			s.noticed = entry.At
			if isFiring(entry) {
				texts = append(texts, noticeText(entry))
			}
		}
	}
	for _, news := range s.waiting.news(snapshot) {
		texts = append(texts, news.text)
	}
	if terminal := s.state.Config.Notify.Terminal; terminal != nil && !*terminal {
		return
	}
	for _, text := range texts { // on a copy, since earlier snapshots share the list
		s.notices = append(slices.Clone(s.notices[max(0, len(s.notices)+1-recentNotices):]), fleet.Notice{At: time.Now(), Text: text})
	}
}
