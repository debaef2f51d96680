package testenv

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Result is what a command printed and how it ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 if a signal ended it
}

func (r Result) String() string {
	return fmt.Sprintf("exit status %d\nstdout:\n%s\nstderr:\n%s", r.Code, r.Stdout, r.Stderr)
}

// Command prepares a program to run in the project. A bare name is found on the Env's PATH alone.
func (e *Env) Command(name string, args ...string) *exec.Cmd {
	e.t.Helper()
	cmd := exec.Command(e.lookPath(name), args...)
	cmd.Dir = e.Project
	cmd.Env = e.Environ()
	cmd.WaitDelay = 5 * time.Second // a detached child may hold the output open
	return cmd
}

func (e *Env) lookPath(name string) string {
	e.t.Helper()
	if strings.Contains(name, "/") {
		return name
	}
	for _, dir := range []string{e.Bin, systemTools()} {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	e.t.Fatalf("%s is not on the test's PATH", name)
	return ""
}

// Run runs a program to its end, with no input and no terminal.
func (e *Env) Run(name string, args ...string) Result {
	e.t.Helper()
	return e.Start(name, args...).Wait()
}

// MustRun runs a program that must succeed, and returns its standard output.
func (e *Env) MustRun(name string, args ...string) string {
	e.t.Helper()
	result := e.Run(name, args...)
	if result.Code != 0 {
		e.t.Fatalf("%s %s: %v", name, strings.Join(args, " "), result)
	}
	return result.Stdout
}

// JSON runs fleettop, which must succeed, and decodes its standard output.
func JSON[T any](e *Env, args ...string) T {
	e.t.Helper()
	var value T
	out := e.MustRun("fleettop", args...)
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		e.t.Fatalf("fleettop %s: %v in:\n%s", strings.Join(args, " "), err, out)
	}
	return value
}

// Process is a program running in the background.
type Process struct {
	Cmd *exec.Cmd

	env            *Env
	stdout, stderr buffer
	done           chan struct{}
	err            error
}

// Start starts a program in the background.
func (e *Env) Start(name string, args ...string) *Process {
	e.t.Helper()
	return e.StartCommand(e.Command(name, args...))
}

// StartCommand starts what Command prepared, for a caller that sets its input or folder.
func (e *Env) StartCommand(cmd *exec.Cmd) *Process {
	e.t.Helper()
	p := e.newProcess(cmd)
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
		cmd.Stderr = &p.stderr
	}
	Check(e.t, cmd.Start())
	p.follow()
	return p
}

func (e *Env) newProcess(cmd *exec.Cmd) *Process {
	return &Process{Cmd: cmd, env: e, done: make(chan struct{})}
}

// follow waits for a process that has started, and has it ended with the test.
func (p *Process) follow() {
	p.env.mu.Lock()
	defer p.env.mu.Unlock()
	p.env.started = append(p.env.started, p)
	go func() {
		p.err = p.Cmd.Wait()
		close(p.done)
	}()
}

// PID is the process id.
func (p *Process) PID() int { return p.Cmd.Process.Pid }

// Stdout is the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is the standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool { return isClosed(p.done) }

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Wait waits for the process to end. Whole sweeps run under it, so it is more patient than other waits.
func (p *Process) Wait() Result {
	t := p.env.t
	t.Helper()
	select {
	case <-p.done:
	case <-time.After(3 * Patience):
		t.Fatalf("%v did not end\nstdout:\n%s\nstderr:\n%s", p.Cmd, p.Stdout(), p.Stderr())
	}
	if _, failed := errors.AsType[*exec.ExitError](p.err); p.err != nil && !failed {
		t.Fatalf("%v: %v", p.Cmd, p.err)
	}
	return Result{Stdout: p.Stdout(), Stderr: p.Stderr(), Code: p.Cmd.ProcessState.ExitCode()}
}

// buffer can be read while a process writes to it.
type buffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}
