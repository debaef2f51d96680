// Package detach runs this binary again as a process that outlives its parent and its terminal.
package detach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"fleettop/internal/atomicfile"
	"fleettop/internal/paths"
	"fleettop/internal/platform"
)

const (
	pipeVariable = "FLEETTOP_READY_PIPE"
	pipeFD       = 3
	readyWord    = "ready"
	errorPrefix  = "error: "
)

// Command says how to run this binary again.
type Command struct {
	Args   []string
	Spare  string // a copy of the binary, for when an upgrade has removed its own file
	Dir    string // empty for the current folder
	Log    string // the file that gets its output; empty to discard it
	NoWait bool   // return as soon as it has started, without waiting for Ready
}

// Start starts the command in a session of its own, and waits until it calls Ready. It returns
// the error that the command passed to Ready, or says that it ended without calling it.
func Start(ctx context.Context, command Command) (pid int, err error) {
	self, err := Self()
	if err != nil && command.Spare == "" {
		return 0, err
	}
	self = cmp.Or(self, command.Spare)
	cmd := exec.Command(self, command.Args...)
	cmd.Args[0] = "fleettop"
	cmd.Dir = command.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if command.Log != "" {
		log, err := openLog(command.Log)
		if err != nil {
			return 0, err
		}
		defer func() { _ = log.Close() }()
		cmd.Stdout = log
		cmd.Stderr = log
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer func() { _ = reader.Close() }()
	cmd.ExtraFiles = []*os.File{writer}
	cmd.Env = append(cmd.Environ(), pipeVariable+"=1")
	if err := errors.Join(cmd.Start(), writer.Close()); err != nil {
		return 0, fmt.Errorf("cannot start a background process: %w", err)
	}
	go func() { _ = cmd.Wait() }() // or it would stay a zombie for as long as this process lives
	if command.NoWait {
		return cmd.Process.Pid, nil
	}

	defer context.AfterFunc(ctx, func() { _ = reader.Close() })()
	answer, _ := io.ReadAll(reader)
	switch reason, failed := strings.CutPrefix(string(answer), errorPrefix); {
	case failed:
		return 0, errors.New(reason)
	case reason == readyWord:
		return cmd.Process.Pid, nil
	case ctx.Err() != nil:
		return cmd.Process.Pid, ctx.Err()
	case command.Log != "":
		return 0, fmt.Errorf("the background process ended before it was ready; see %s", command.Log)
	}
	return 0, errors.New("the background process ended before it was ready")
}

func openLog(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, atomicfile.Private)
}

var reported sync.Once

// Ready tells the process that called Start that start-up is over, with its error if it failed.
// Call it before starting any child. It does nothing the second time, or in a process that was not detached.
func Ready(err error) {
	reported.Do(func() {
		if os.Getenv(pipeVariable) == "" {
			return
		}
		_ = os.Unsetenv(pipeVariable)
		answer := readyWord
		if err != nil {
			answer = errorPrefix + err.Error()
		}
		pipe := os.NewFile(pipeFD, "ready")
		_, _ = pipe.WriteString(answer) // the parent may have gone
		_ = pipe.Close()
	})
}

// Self returns a path by which this binary can be read or run. On Linux that holds even after its file was
// deleted, as `go run` does, or replaced by an upgrade. On macOS it is then an error, or the upgrade's file.
func Self() (string, error) {
	const link = "/proc/self/exe"
	path, err := os.Executable()
	if _, noLink := os.Stat(link); noLink == nil && !platform.Mac && !paths.Same(path, link) {
		return link, nil
	}
	if _, gone := os.Stat(path); err == nil && gone != nil {
		return "", fmt.Errorf("%s has been removed, as by an upgrade; start fleettop again", path)
	}
	return path, err
}

// Keep makes path a copy of this binary, for use after `go run` or an upgrade has removed the
// original. A copy that is up to date is left alone. A new one is a new file, since macOS kills a program whose
// file was written over, and is written byte by byte, which leaves a download's quarantine behind.
func Keep(path string) error {
	self, err := Self()
	if err != nil {
		_, noCopy := os.Stat(path)
		if noCopy == nil {
			return nil
		}
		return err
	}
	running, err := os.Stat(self)
	if err != nil {
		return err
	}
	if kept, err := os.Stat(path); err == nil && kept.Size() == running.Size() &&
		kept.ModTime().Equal(running.ModTime()) {
		return nil
	}
	data, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, data, 0o700); err != nil {
		return err
	}
	return os.Chtimes(path, running.ModTime(), running.ModTime())
}
