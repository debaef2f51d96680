// Package link is the near end of the line to one host, over the user's ssh.
package link

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/remote/wire"
	"fleettop/internal/config"
	"fleettop/internal/humanize"
)

const (
	// longestLogin is more than the time after which a host is shown as unreachable, so that a slow one still comes.
	longestLogin = 30 * time.Second
	// updateEvery lets a busy host's changes gather.
	updateEvery = 50 * time.Millisecond

	firstRetry   = 500 * time.Millisecond
	slowestRetry = 8 * time.Second
	// A refused login is tried less and less often.
	firstLastingRetry   = 5 * time.Second
	slowestLastingRetry = 5 * time.Minute
)

// Host keeps a line to one machine open, and a mirror of its fleet.
type Host struct {
	config         config.Host
	hello          wire.Hello
	changed        func()
	follows        chan struct{} // closed once the mirror is to be kept up to date
	startFollowing sync.Once

	mu      sync.Mutex
	view    View
	conn    *connection
	abandon context.CancelFunc // the attempt under way, and the pause after it
	settled chan struct{}      // closed when an attempt succeeds or fails
}

// View is what is known of a host. It never changes.
type View struct {
	fleet.Host
	Snapshot *fleet.Snapshot
	Place    wire.Place
}

// New returns a host that is not connected yet. It calls changed whenever its View is another.
func New(host config.Host, hello wire.Hello, changed func()) *Host {
	hello.Host = host.Name
	hello.ClaudeDir = host.ClaudeDir
	hello.WorkDir = host.Dir
	hello.ReadOnly = hello.ReadOnly || host.ReadOnly
	h := &Host{
		config: host, hello: hello, changed: changed,
		abandon: func() {}, follows: make(chan struct{}), settled: make(chan struct{}),
	}
	h.view.Host = fleet.Host{Name: host.Name, Status: fleet.HostConnecting, ReadOnly: hello.ReadOnly}
	h.view.Snapshot = &fleet.Snapshot{}
	if hello.Reading == wire.ReadAsItGoes {
		h.Follow()
	}
	return h
}

// Follow has the mirror kept up to date from now on.
func (h *Host) Follow() { h.startFollowing.Do(func() { close(h.follows) }) }

// Name is the host's destination for ssh.
func (h *Host) Name() string { return h.config.Name }

// View returns the latest.
func (h *Host) View() View {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.view
}

func (h *Host) change(edit func()) {
	h.mu.Lock()
	edit()
	h.mu.Unlock()
	h.changed()
}

// settle is called under the lock, at the end of an attempt to connect.
func (h *Host) settle() {
	close(h.settled)
	h.settled = make(chan struct{})
}

func (h *Host) connection(ctx context.Context) (*connection, error) {
	for {
		h.mu.Lock()
		conn, view, settled := h.conn, h.view, h.settled
		h.mu.Unlock()
		if view.Status != fleet.HostConnecting {
			return conn, view.Err()
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// GiveUp takes a host that is still connecting to be as it was found a moment ago.
func (h *Host) GiveUp(found fleet.Host) {
	h.change(func() {
		if h.view.Status == fleet.HostConnecting {
			h.view.Host = found
			h.settle()
		}
	})
}

// Reconnect tries an unreachable host at once, and says how that went.
func (h *Host) Reconnect(ctx context.Context) error {
	h.change(func() {
		if h.view.Status == fleet.HostUnreachable {
			h.abandon()
			h.view.Status = fleet.HostConnecting
		}
	})
	_, err := h.connection(ctx)
	return err
}

// Run connects and, once the host is followed, connects again whenever the line ends.
func (h *Host) Run(ctx context.Context) {
	var pause time.Duration
	alone := false
	for ctx.Err() == nil {
		attempt, abandon := context.WithCancel(ctx)
		h.mu.Lock()
		h.abandon = abandon
		h.mu.Unlock()
		began := time.Now()
		fault := h.attempt(attempt, alone)
		// A master connection that has died without noticing would hold up each try that shares it.
		alone = !alone && fault == noAnswer
		pause = nextPause(pause, time.Since(began), fault.lasting)
		h.fail(attempt, fault)
		h.rest(attempt, pause)
		abandon()
	}
}

func nextPause(last, lasted time.Duration, lasting bool) time.Duration {
	switch {
	case lasting:
		return min(max(2*last, firstLastingRetry), slowestLastingRetry)
	case lasted > wire.LongestSilence:
		return firstRetry
	}
	return min(max(2*last, firstRetry), slowestRetry)
}

func (h *Host) rest(ctx context.Context, pause time.Duration) {
	select {
	case <-h.follows:
	case <-ctx.Done():
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

var noAnswer = problem{What: "it does not answer"}

func (h *Host) fail(ctx context.Context, fault problem) {
	h.change(func() {
		if ctx.Err() != nil {
			return
		}
		if h.conn != nil {
			h.view.HeardAt = h.conn.HeardAt()
			h.conn = nil
		}
		h.view.Status = fleet.HostUnreachable
		h.view.Fault = fleet.Problem{What: fault.What, Fix: fault.Fix}
		h.view.CanUpload = fault.canUpload
		h.settle()
	})
}

// attempt returns when its line has ended.
func (h *Host) attempt(ctx context.Context, alone bool) problem {
	var options []string
	if alone {
		options = []string{"ControlPath=none"}
	}
	s, err := startSSH(h.config, serveScript, options...)
	if fault, failed := errors.AsType[problem](err); failed {
		return fault
	}
	if err := h.login(ctx, s); err != nil {
		return s.explain(h.Name(), err)
	}
	c := connect(ctx, s)
	c.Close(h.watch(c))
	return s.explain(h.Name(), context.Cause(c.Context()))
}

func (h *Host) login(ctx context.Context, s *session) error {
	login, cancel := context.WithTimeoutCause(ctx, longestLogin, noAnswer)
	defer cancel()
	defer time.AfterFunc(wire.LongestSilence, func() { h.fail(login, noAnswer) }).Stop()
	return s.greet(login, h.Name())
}

// watch mirrors the host for as long as the line lasts.
func (h *Host) watch(c *connection) error {
	ctx := c.Context()
	welcome, _, err := callOn(ctx, c, wire.Begin, h.hello)
	if errors.Is(err, fleet.NotFound) {
		const fix = "run Claude Code there once, or give its [[host]] the right claude_dir"
		return problem{What: err.Error(), Fix: fix, lasting: true}
	} else if err != nil {
		return err
	} else if h.hello.Reading == wire.ReadNothing {
		h.publish(c, welcome, &fleet.Snapshot{})
		<-ctx.Done()
		return nil
	}
	mirror := wire.NewMirror(h.Name())
	earlier := h.View().Snapshot
	for {
		asked := time.Now()
		update, weight, err := callOn(ctx, c, wire.Changes, wire.Watch{Follow: isClosed(h.follows)})
		if err != nil {
			return err
		}
		snapshot, err := mirror.Apply(update, weight)
		if err != nil {
			return err
		}
		if snapshot.Loading && h.hello.Reading == wire.ReadScope {
			continue
		} else if !snapshot.Loading {
			earlier = &fleet.Snapshot{}
		}
		h.publish(c, welcome, withEarlier(snapshot, earlier))
		if !update.More {
			h.rest(ctx, updateEvery-time.Since(asked))
		}
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// withEarlier keeps what was shown before a reconnect until the host has read it again.
func withEarlier(snapshot, earlier *fleet.Snapshot) *fleet.Snapshot {
	if len(earlier.Sessions)+len(earlier.Sweeps) > 0 {
		snapshot.Sessions = union(snapshot.Sessions, earlier.Sessions, fleet.CompareSessions)
		snapshot.Sweeps = union(snapshot.Sweeps, earlier.Sweeps, fleet.CompareSweeps)
	}
	return snapshot
}

func union[P interface{ Ref() fleet.Ref }](now, earlier []P, compare func(a, b P) int) []P {
	byRef := map[fleet.Ref]P{}
	for _, part := range slices.Concat(earlier, now) {
		byRef[part.Ref()] = part
	}
	return slices.SortedFunc(maps.Values(byRef), compare)
}

func (h *Host) publish(c *connection, welcome wire.Welcome, snapshot *fleet.Snapshot) {
	const tolerableSkew = time.Minute
	if skew := (time.Duration(c.ahead.Load()) * time.Millisecond).Abs(); skew > tolerableSkew {
		snapshot.Problems = append(slices.Clip(snapshot.Problems), fleet.Problem{
			What: fmt.Sprintf("%s: its clock is %s off this machine's, and so are its ages and rates",
				h.Name(), humanize.Duration(skew.Round(time.Minute))),
			Fix: "turn on time synchronisation on both",
		})
	}
	h.change(func() {
		if h.conn != c {
			h.conn = c
			h.settle()
		}
		h.view = View{Snapshot: snapshot, Place: welcome.Place, Host: fleet.Host{
			Name: h.Name(), Status: fleet.HostConnected, Version: welcome.Version,
			ReadOnly:      h.hello.ReadOnly || welcome.ReadOnly,
			HookInstalled: snapshot.Control.HookInstalled, GuardRunning: snapshot.Control.GuardRunning,
		}}
	})
}
