package control

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"fleettop/internal/atomicfile"
	"fleettop/internal/config"
	"fleettop/internal/detach"
	"fleettop/internal/xdg"
)

// The hidden commands by which this binary is started again.
const (
	HookCommand  = "hook"  // STATE
	RelayCommand = "relay" // STATE, then what the plugin asks
	GuardCommand = "guard" // STATE CONFIG CACHE ROOT…
)

const (
	guardLockFile  = "guard.lock"
	guardStartFile = "guard.started"
	guardLogFile   = "guard.log"
	// guardRetry keeps a hundred hooks from each starting a guard while the first is on its way.
	guardRetry = 2 * time.Second
)

// Setup is what the hook needs to know, since it runs in Claude Code's environment and not in fleettop's.
type Setup struct {
	ConfigDir string   `json:"config_dir"`
	CacheDir  string   `json:"cache_dir"`
	Roots     []string `json:"roots"` // where the hook is installed
}

// Setup returns what the installer recorded; it is empty if nothing is installed.
func (s Store) Setup() Setup {
	setup, _ := readRecord[Setup](s.path(setupFile))
	return setup
}

// Guarded reports whether there is a budget, a rule or a notify command for a guard to serve.
func (s Store) Guarded() bool { return s.has(guardedFlag) }

// GuardRunning reports whether a guard holds the lock.
func (s Store) GuardRunning() bool {
	lock := flock.New(s.path(guardLockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	defer lock.Unlock()
	return err == nil && !free
}

// GuardLock is the right to be the one guard.
type GuardLock struct {
	lock *flock.Flock
	file os.FileInfo
}

// ErrGuardRunning is the error of LockGuard when there is a guard already.
var ErrGuardRunning = errors.New("a guard is already running")

// LockGuard makes this process the guard.
func (s Store) LockGuard(ctx context.Context) (GuardLock, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // long enough to outwait GuardRunning and a guard on its way out
	defer cancel()
	lock := flock.New(s.path(guardLockFile), flock.SetPermissions(atomicfile.Private))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return GuardLock{}, ErrGuardRunning
	} else if err != nil {
		return GuardLock{}, err
	}
	file, err := os.Stat(lock.Path())
	return GuardLock{lock, file}, err
}

// Held is false once the state folder has been deleted, after which another guard could start.
func (g GuardLock) Held() bool {
	file, err := os.Stat(g.lock.Path())
	return err == nil && os.SameFile(file, g.file)
}

// Release gives the lock up.
func (g GuardLock) Release() { _ = g.lock.Unlock() }

// StartGuard starts the guard if it is needed and not running, and waits until it has applied the limits once.
func (s Store) StartGuard(ctx context.Context, dirs xdg.Dirs, roots []string) error {
	return s.startGuard(ctx, Setup{dirs.Config, dirs.Cache, roots}, true)
}

// reviveGuard is StartGuard for the hook, which neither waits nor complains.
func (s Store) reviveGuard(ctx context.Context) {
	if s.Guarded() && age(s.path(guardStartFile)) > guardRetry {
		_ = s.startGuard(ctx, s.Setup(), false)
	}
}

func (s Store) startGuard(ctx context.Context, setup Setup, wait bool) error {
	if !s.Guarded() || len(setup.Roots) == 0 || s.GuardRunning() {
		return nil
	}
	_ = atomicfile.WriteVolatile(s.path(guardStartFile), nil, atomicfile.Private)
	roots := slices.Concat(setup.Roots, s.Setup().Roots)
	slices.Sort(roots)
	_, err := detach.Start(ctx, detach.Command{
		Args:   append([]string{GuardCommand, s.stateDir(), setup.ConfigDir, setup.CacheDir}, slices.Compact(roots)...),
		Dir:    "/",
		Log:    s.path(guardLogFile),
		NoWait: !wait,
	})
	return err
}

// upkeep is what the hook does for the times when no fleettop is open.
func (s Store) upkeep(ctx context.Context, event string) {
	if event != PreToolUse && event != UserPromptSubmit {
		return
	}
	if setup := s.Setup(); setup.ConfigDir != "" && !s.configAdopted(config.Path(setup.ConfigDir)) {
		_ = s.AdoptConfig(setup.ConfigDir)
	}
	s.reviveGuard(ctx)
	if event == UserPromptSubmit && s.has(armedFlag) && age(s.path(armedFlag)) > tidyEvery {
		_ = s.Tidy()
	}
}
