package engine

import (
	"context"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine/action"
	"fleettop/fleet/engine/local"
)

const repairRetry = 5 * time.Second

// upkeep is all that a running engine writes or starts of its own accord. It has its own goroutine,
// so that publishing a snapshot has no side effects.
type upkeep struct {
	opts    local.Options
	moments chan moment // holds the latest
	stops   stopLog
	late    map[string]bool // the agents that markLateAgents has marked

	repairedAt time.Time
	repairing  atomic.Bool
}

// moment is a snapshot with the state that it was made from.
type moment struct {
	snapshot  *fleet.Snapshot
	state     control.State
	installer install.Installer
}

func newUpkeep(opts local.Options) *upkeep {
	return &upkeep{opts: opts, moments: make(chan moment, 1), late: map[string]bool{}}
}

// offer takes the place of any moment that has not been looked at. One goroutine calls it.
func (u *upkeep) offer(latest moment) {
	select {
	case <-u.moments:
	default:
	}
	u.moments <- latest
}

// run logs the stops in the last moment before it returns, since a command exits once it has seen them.
func (u *upkeep) run(ctx context.Context) {
	for {
		select {
		case now := <-u.moments:
			u.stops.review(now.installer.Store, now.snapshot)
			u.markLateAgents(now)
			u.repair(now)
		case <-ctx.Done():
			if len(u.moments) > 0 {
				last := <-u.moments
				u.stops.review(last.installer.Store, last.snapshot)
			}
			return
		}
	}
}

// markLateAgents gives a kill mark to each agent that a session's freeze kills, so that it shows as
// stopping and stays dead. Those under a limit's freeze are the guard's to mark.
func (u *upkeep) markLateAgents(now moment) {
	for _, mark := range now.state.Marks {
		if order, killsAll := mark.KillsAll(); !killsAll || !order.ByPerson() {
			continue
		}
		for session := range now.snapshot.Live() {
			if mark.Owner.Is(session) {
				u.markUnmarked(now.installer.Store, session)
			}
		}
	}
}

func (u *upkeep) markUnmarked(store control.Store, session *fleet.Session) {
	for _, top := range (fleet.Node{Session: session}).Children() {
		if top.Agent == nil || top.Agent.KillMarked || !top.Live() || u.late[top.ID()] {
			continue
		}
		u.late[top.ID()] = true
		kill := control.PlanKill(top, control.Order{Reason: action.KilledByUser})
		store.Fault("mark a late agent as killed", store.Place(kill.Marks...))
	}
}

// repair refreshes the hook's binary and tidies once, and sees that a changed config is adopted and
// that the guard runs. That can take seconds, so it holds nothing up.
func (u *upkeep) repair(now moment) {
	state := now.state
	first := u.repairedAt.IsZero()
	guarded := len(state.Config.Rules) > 0 || state.Config.Notify.Command != "" || len(state.Budgets) > 0
	live := len(now.snapshot.Sessions) > 0 && now.snapshot.Sessions[0].Live()
	adopt := !u.opts.Guard && state.ConfigIsNew && (guarded || len(state.Evidence.HookedRoots) > 0)
	start := !u.opts.Guard && guarded && live && !state.GuardRunning
	due := first || (adopt || start) && time.Since(u.repairedAt) >= repairRetry
	if !due || !u.repairing.CompareAndSwap(false, true) {
		return
	}
	u.repairedAt = time.Now()
	installer := now.installer
	go func() {
		defer u.repairing.Store(false)
		if first && !u.opts.Guard {
			installer.Fault("bring the state folder up to date", installer.Repair(u.opts.Roots))
		}
		if first {
			installer.Fault("tidy the store", installer.Tidy())
		}
		if adopt {
			installer.Fault("adopt the config", installer.AdoptConfig(installer.Dirs().Config))
		}
		if start && installer.Guarded() {
			installer.Fault("start the guard", installer.StartGuard(context.Background(), u.opts.GuardSetup(installer)))
		}
	}()
}
