package demo

import (
	"cmp"
	"math/rand/v2"
	"net"
	"path/filepath"
	"time"

	"fleettop/fleet"
	"fleettop/internal/demo/claudefile"
)

// The caps that Claude Code holds a session to by default.
const (
	concurrencyCap = 64
	capRefusal     = "Concurrent subagent limit reached: 64 are already running, so this one has not started."
)

// These bound what a forgotten demo writes and what its reader must hold.
const (
	mostAgents = 160 // in one session
	workingDay = 45 * time.Minute
)

// scene is the script of one session.
type scene struct {
	name         string
	project      string
	title        string
	prompt       string
	began        time.Duration // how long before the demo opened
	play         func(main *agent)
	onSecondHost bool
	result       string // its last reply, if not the usual one
}

// session is a scene in play.
type session struct {
	files    *claudefile.Session
	settings string
	clock    *clock
	random   *rand.Rand
	opened   time.Time // when the demo did
	live     bool      // false for history, which has no process
	status   fleet.SessionStatus
	asking   bool         // a permission prompt is open, whatever the main thread does
	prompts  net.Listener // nil if it takes none
	slots    int
	spawned  int
}

func newSession(home Home, sc scene, opened time.Time, seed uint64) *session {
	s := &session{
		files: claudefile.NewSession(home.ClaudeDir(), filepath.Join(string(home), sc.project),
			claudefile.NewUUID()),
		settings: home.settings(),
		clock:    newClock(opened.Add(-sc.began)),
		random:   rand.New(rand.NewPCG(seed, 1)),
		opened:   opened,
	}
	s.files.Now = func() time.Time { return s.clock.now }
	s.clock.start(func(t *task) {
		main := &agent{task: t, session: s, file: s.files.Main, model: claudefile.Opus, context: 18_000}
		s.setStatus(fleet.SessionBusy)
		main.file.Prompt(sc.prompt)
		s.files.Title(sc.title)
		sc.play(main)
		main.finish(cmp.Or(sc.result, "All done. The findings are above."))
		s.setStatus(fleet.SessionIdle)
		main.takePrompts()
	})
	return s
}

func (s *session) setStatus(status fleet.SessionStatus) {
	if s.asking {
		status = fleet.SessionWaiting
	}
	if s.live && status != s.status {
		s.status = status
		s.files.SetStatus(status)
	}
}

// age is how long the demo has been open, in the session's time. It is negative before that.
func (s *session) age() time.Duration { return s.clock.now.Sub(s.opened) }

// about varies a duration by up to a half either way.
func (s *session) about(d time.Duration) time.Duration {
	return d/2 + time.Duration(s.random.Int64N(int64(d)))
}

func (s *session) pick(choices []string) string { return choices[s.random.IntN(len(choices))] }
