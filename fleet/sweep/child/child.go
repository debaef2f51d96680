// Package child runs the processes of a sweep so that none outlives the process that started it.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Grace is how long a process has to end after SIGTERM, before it is killed.
const Grace = 5 * time.Second

// Command returns a command that leads a process group, which gets SIGTERM when ctx ends.
func Command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = Grace
	return cmd
}

// Shell is Command for a line that a user wrote.
func Shell(ctx context.Context, dir, line string) *exec.Cmd {
	return Command(ctx, dir, "/bin/sh", "-c", line)
}

// Start starts a command under the watchdog, and returns the function that waits for it.
func Start(cmd *exec.Cmd) (wait func() error, err error) {
	dog, err := sharedWatchdog()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	dog.set(cmd.Process.Pid, true)
	return func() error {
		defer dog.set(cmd.Process.Pid, false)
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and left a daemon on its output
			return err
		}
		return nil
	}, nil
}

// Run is Start, and the wait.
func Run(cmd *exec.Cmd) error {
	wait, err := Start(cmd)
	if err != nil {
		return err
	}
	return wait()
}

// watchdog is a shell that is told the running process groups over a pipe, and ends them when
// the pipe closes, which it does however this process dies. A busy worker would otherwise go on
// spending. SIGKILL would orphan the worker's own shells, so it sends SIGTERM.
type watchdog struct {
	mu     sync.Mutex
	pipe   io.Writer
	groups map[int]struct{}
}

const watchdogScript = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -TERM "-$group"; done
eval "$1"`

var afterDeath string

// AfterDeath gives the watchdog a line of shell to run last. Call it before starting any command.
func AfterDeath(line string) { afterDeath = line }

var sharedWatchdog = sync.OnceValues(func() (*watchdog, error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "sh", afterDeath)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the workers' watchdog: %w", err)
	}
	return &watchdog{pipe: pipe, groups: map[int]struct{}{}}, nil
})

func (w *watchdog) set(group int, running bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if running {
		w.groups[group] = struct{}{}
	} else {
		delete(w.groups, group)
	}
	var line strings.Builder
	for group := range w.groups {
		line.WriteString(strconv.Itoa(group) + " ")
	}
	_, _ = io.WriteString(w.pipe, line.String()+"\n") // if someone killed it, a resume still ends the strays
}
