package engine

import (
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine/coverage"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/limit"
	"fleettop/internal/xdg"
)

const recentNotices = 50

// controlState reads fleettop's own state for the snapshots, and writes nothing. It shows budgets
// and rules, which the guard alone applies.
type controlState struct {
	opts      local.Options
	installer install.Installer
	reader    *control.Reader
	hooks     *install.HookReader
	state     control.State
	problems  []fleet.Problem // of the installation
	measurer  limit.Measurer

	news      *NewsWatcher
	lastVisit time.Time
	notices   []fleet.Notice
	noticed   time.Time // the log up to here has been turned into notices
}

func newControlState(opts local.Options) *controlState {
	s := &controlState{opts: opts, noticed: time.Now(), news: NewNewsWatcher(time.Now(), nil)}
	s.useDirs(opts.ControlDirs())
	s.lastVisit = s.installer.LastVisit()
	return s
}

func (s *controlState) useDirs(dirs xdg.Dirs) {
	s.installer = install.New(dirs)
	s.reader, s.hooks = s.installer.Reader(dirs.Config), s.installer.HookReader()
}

// watchDirs names the folders in which a change calls for evidence again. They need not exist.
func (s *controlState) watchDirs() []string { return s.reader.Dirs() }

// evidence reads the state. It is called at the start, after a change in watchDirs, on Refresh
// and on the slow poll.
func (s *controlState) evidence() fleet.Evidence {
	dirs := s.opts.ControlDirs()
	if dirs != s.installer.Dirs() {
		s.useDirs(dirs)
	}
	s.state = s.reader.Read()
	s.state.Evidence.HookedRoots = s.hooks.Hooked(s.opts.Roots)
	s.problems = local.OtherConfig(s.opts.Dirs, dirs)
	return s.state.Evidence
}

// summary returns the Control of a snapshot that is about to be published. Only one that is followed has notices.
func (s *controlState) summary(snapshot *fleet.Snapshot, following bool) fleet.Control {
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
		Seen:          s.state.Evidence.Seen,
		LastVisit:     s.lastVisit,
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
			l.Fired = l.Reached && slices.Contains(s.state.GuardMemory.Fired, l.Key)
			view.Budgets = append(view.Budgets, l.Limit)
		}
	}
	return view
}

func (s *controlState) notice(snapshot *fleet.Snapshot) {
	var texts []string
	for _, entry := range s.state.Log {
		if entry.At.After(s.noticed) {
			s.noticed = entry.At
			if isNotice(entry) {
				texts = append(texts, NoticeText(entry))
			}
		}
	}
	for _, news := range s.news.News(snapshot) {
		texts = append(texts, news.Text)
	}
	if terminal := s.state.Config.Notify.Terminal; terminal != nil && !*terminal {
		return
	}
	for _, text := range texts { // on a copy, since earlier snapshots share the list
		s.notices = append(slices.Clone(s.notices[max(0, len(s.notices)+1-recentNotices):]),
			fleet.Notice{At: time.Now(), Text: text})
	}
}
