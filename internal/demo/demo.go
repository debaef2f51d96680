// Package demo simulates a fleet of Claude Code sessions in a temporary home.
//
// Each live session is a process of its own that writes real transcripts and runs the hooks in its
// settings.json, so fleettop watches, kills, pauses and ends it with its ordinary code. A host process
// owns the folder, and clears everything away when the program that started it ends in any way.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Demo is a running simulation.
type Demo struct {
	Home Home
	host *helper
}

// Start starts the simulation and moves this process into its home: from then on HOME, PATH and
// the working folder are the demo's, so that nothing of the user's is read, written or run.
func Start() (*Demo, error) {
	host, home, err := startHelper("host")
	if err != nil {
		return nil, fmt.Errorf("cannot start the demo: %w", err)
	}
	d := &Demo{Home: Home(home), host: host}
	if err := d.Home.enter(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close ends every process of the demo and removes its folder.
func (d *Demo) Close() error {
	d.host.lifeline.Close()
	return d.host.wait()
}

func scenes() []scene {
	return append([]scene{runaway(), trouble(), migration(), nightly()}, resting()...)
}

// Host makes the home, starts its sessions and prints its path. When in or ctx ends, it clears them away.
func Host(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "fleettop-demo-")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that you can write to", err)
	}
	// Claude Code records a working folder with its symbolic links resolved.
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	home := Home(resolved)
	defer func() { err = errors.Join(err, home.clear()) }()
	if err := home.furnish(binary); err != nil {
		return err
	}
	if err := home.furnishSecondHost(binary); err != nil {
		return err
	}
	if err := home.enter(); err != nil {
		return err
	}

	var setUp errgroup.Group
	setUp.Go(func() error { home.commit(); return nil })
	setUp.Go(func() error { home.secondHost().commit(); return nil })
	setUp.Go(func() error { return writeHistory(home, time.Now()) })
	for _, sc := range scenes() {
		setUp.Go(func() error {
			session, _, err := startHelper("session", sc.name)
			if err == nil {
				go session.wait() //nolint:errcheck // the user may end a session
			}
			return err
		})
	}
	if err := setUp.Wait(); err != nil {
		return err
	}
	fmt.Fprintln(out, home)
	<-untilEOF(ctx, in).Done()
	return nil
}

// clear kills the sessions and whatever the user started in the demo, such as a guard or a sweep, and removes the
// folder.
func (h Home) clear() error {
	h.marker().End()
	return os.RemoveAll(string(h))
}

// Play runs one live session under a host, until in or ctx ends.
func Play(ctx context.Context, name string, in io.Reader, out io.Writer) error {
	home := Home(os.Getenv(homeVar))
	i := slices.IndexFunc(scenes(), func(sc scene) bool { return sc.name == name })
	if home == "" || i < 0 {
		return errors.New("only `fleettop demo` starts its sessions")
	}
	sc := scenes()[i]
	if sc.onSecondHost {
		home = home.secondHost()
		if err := os.Setenv("HOME", string(home)); err != nil {
			return err
		}
	}
	if err := os.Chdir(home.join(sc.project)); err != nil {
		return err
	}
	s := newSession(home, sc, time.Now(), uint64(i))
	s.live = true
	s.listen(home.join("tmp/" + name))
	defer s.files.Exit()
	s.clock.catchUp(s.opened.Add(-time.Nanosecond))
	if err := s.files.Err(); err != nil {
		return err
	}
	fmt.Fprintln(out, s.files.ID)
	ctx = untilEOF(ctx, in)
	s.clock.run(ctx)
	<-ctx.Done()
	return s.files.Err()
}

func untilEOF(ctx context.Context, in io.Reader) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, in)
	}()
	return ctx
}
