package control

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"fleettop/internal/atomicfile"
	"fleettop/internal/detach"
	"fleettop/internal/record"
)

// The hidden commands by which this binary is started again.
const (
	HookCommand    = "hook"    // STATE
	RelayCommand   = "relay"   // STATE ROOT
	CourierCommand = "courier" // STATE SOCKET PATH
	GuardCommand   = "guard"   // STATE CONFIG CACHE ROOT…
)

const (
	// GuardSocket is the name of the socket on which the guard answers the gate.
	GuardSocket    = "guard.sock"
	guardLockFile  = "guard.lock"
	guardStartFile = "guard.started"
	guardFailFile  = "guard.failed"
	// guardRetry keeps a hundred hooks from each starting a guard while the first is on its way.
	guardRetry = time.Second
	// failureLasts is how long requests pass at once after the guard could not be reached.
	failureLasts = time.Minute
)

// Guarded reports whether there is a budget, a rule or a notify command for a guard to serve.
func (s Store) Guarded() bool { return s.Has(guardedFlag) }

// GuardRunning reports whether a guard holds the lock.
func (s Store) GuardRunning() bool {
	lock := flock.New(s.Path(guardLockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	defer lock.Unlock()
	return err == nil && !free
}

// GuardLock is the right to be the one guard, and the socket that goes with it.
type GuardLock struct {
	Listener net.Listener
	lock     *flock.Flock
	file     os.FileInfo
}

// ErrGuardRunning is the error of TakeGuardPost when there is a guard already.
var ErrGuardRunning = errors.New("a guard is already running")

// TakeGuardLock makes this process the guard, unless answers says that one is at work. One that has
// the lock and does not answer is hung, or of an older fleettop: it loses its lock file, and so leaves.
func (s Store) TakeGuardLock(answers func() bool) (GuardLock, error) {
	var held GuardLock
	err := s.Locked(func() (err error) {
		path := s.Path(guardLockFile)
		if s.GuardRunning() && answers() {
			return ErrGuardRunning
		}
		if err := record.Remove(path); err != nil {
			return err
		}
		held.lock = flock.New(path, flock.SetPermissions(atomicfile.Private))
		if err := held.lock.Lock(); err != nil {
			return err
		}
		if held.file, err = os.Stat(path); err != nil {
			return err
		}
		if held.Listener, err = s.Listen(GuardSocket); err != nil {
			return err
		}
		return errors.Join(record.Remove(s.Path(guardFailFile)), record.Remove(s.Path(guardStartFile)))
	})
	return held, err
}

// Held is false once another guard has taken the post, or the state folder has been deleted.
func (g GuardLock) Held() bool {
	file, err := os.Stat(g.lock.Path())
	return err == nil && os.SameFile(file, g.file)
}

// Release gives the post up.
func (g GuardLock) Release() { _ = g.lock.Unlock() }

// StartGuard starts a guard and waits until it has applied the limits once, or found another at work.
func (s Store) StartGuard(ctx context.Context, setup Setup) error {
	return s.startGuard(ctx, setup, true)
}

// ReviveGuard is StartGuard for the gate, which does not wait.
func (s Store) ReviveGuard(ctx context.Context) error {
	if age(s.Path(guardStartFile)) < guardRetry {
		return nil
	}
	return s.startGuard(ctx, s.Setup(), false)
}

func (s Store) startGuard(ctx context.Context, setup Setup, wait bool) error {
	if len(setup.Roots) == 0 {
		return errors.New("it is not recorded which Claude folders to guard; run `fleettop hooks install`")
	}
	s.Fault("note the guard's start", s.createEmpty(guardStartFile))
	_, err := detach.Start(ctx, detach.Command{
		Args:   s.guardArgs(setup),
		Spare:  s.Path(BinaryFile),
		Dir:    "/",
		Log:    s.Path(debugFile),
		NoWait: !wait,
	})
	return err
}

// NoteGuardFailed records that a request passed unjudged, and reports whether that is news.
func (s Store) NoteGuardFailed() (news bool) {
	news = !s.Has(guardFailFile)
	s.Fault("note the guard's failure", s.createEmpty(guardFailFile))
	return news
}

// GuardJustFailed reports whether the guard could not be reached a moment ago, and none has started since.
func (s Store) GuardJustFailed() bool { return age(s.Path(guardFailFile)) < failureLasts }

// NoteGuardAnswered takes back NoteGuardFailed.
func (s Store) NoteGuardAnswered() {
	s.Fault("note that the guard answers", record.Remove(s.Path(guardFailFile)))
}

// BecomeGuard replaces this process with a guard of the installed binary, for all the Claude folders that have the
// hook.
func (s Store) BecomeGuard() error {
	args := append([]string{"fleettop"}, s.guardArgs(s.Setup())...)
	return syscall.Exec(s.Path(BinaryFile), args, os.Environ())
}

func (s Store) guardArgs(setup Setup) []string {
	installed := s.Setup()
	roots := slices.Clone(installed.Roots)
	for _, root := range setup.Roots {
		roots = append(roots, installed.Spelling(root))
	}
	slices.Sort(roots)
	return append([]string{GuardCommand, s.StateDir(), setup.ConfigDir, setup.CacheDir}, slices.Compact(roots)...)
}
