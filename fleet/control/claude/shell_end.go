package claude

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
)

// shellGrace is how long a shell has to end by itself before it gets SIGKILL.
const shellGrace = 2 * time.Second

// EndShell ends a shell with everything under it, provided that its pid is still that shell's.
func EndShell(ctx context.Context, shell fleet.Shell) error {
	if id, err := proc.Of(shell.PID); err != nil || id.Start != shell.Start {
		return fmt.Errorf("pid %d: %w, so nothing was signalled", shell.PID, proc.ErrGone)
	}
	family := map[int]fleet.ProcessID{}
	for began := time.Now(); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		processes, err := proc.List()
		if err != nil {
			return err
		}
		// A loop starts new children while the old ones are being ended, so look again each time.
		alive, fresh := growFamily(family, shell, processes)
		if len(alive) == 0 {
			return nil
		}
		signal := syscall.SIGTERM
		if waited := time.Since(began); waited > 3*shellGrace {
			return fmt.Errorf("pid %d did not end, even on SIGKILL", alive[0].PID)
		} else if waited > shellGrace {
			signal = syscall.SIGKILL
			fresh = alive
		}
		for _, id := range fresh {
			if err := proc.Signal(id, time.Time{}, signal); err != nil && !errors.Is(err, proc.ErrGone) {
				return err
			}
		}
	}
	return ctx.Err()
}

// growFamily adds the shell, its process group and their descendants to family. It returns the
// members that still run, and those that are new.
func growFamily(
	family map[int]fleet.ProcessID, shell fleet.Shell, processes []proc.Info,
) (alive, fresh []fleet.ProcessID) {
	running := map[int]bool{}
	// A group's id cannot go to another process while the group has members.
	reused := slices.ContainsFunc(processes, func(p proc.Info) bool {
		return p.PID == shell.PID && p.Start != shell.Start
	})
	for grew := true; grew; {
		grew = false
		for _, process := range processes {
			known := family[process.PID] == process.ProcessID
			if running[process.PID] || !known && !running[process.Parent] &&
				(reused || process.PID != shell.PID && process.Group != shell.PID) {
				continue
			}
			running[process.PID] = true
			family[process.PID] = process.ProcessID
			grew = true
			alive = append(alive, process.ProcessID)
			if !known {
				fresh = append(fresh, process.ProcessID)
			}
		}
	}
	return alive, fresh
}
