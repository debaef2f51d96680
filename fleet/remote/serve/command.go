package serve

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"fleettop/fleet/engine/local"
	"fleettop/fleet/remote/wire"
	"fleettop/internal/detach"
)

// command runs fleettop itself for a client. It has no terminal, so it asks its questions through a pipe.
type command struct {
	server *server
	opts   local.Options
	output chan wire.Output

	mu      sync.Mutex
	process *os.Process
	answers io.Writer
}

func handleCommand(s *server, opts local.Options) {
	const piecesAhead = 8
	c := &command{server: s, opts: opts, output: make(chan wire.Output, piecesAhead)}
	handle(s, wire.StartCommand, c.start)
	handle(s, wire.CommandOutput, c.next)
	handle(s, wire.TellCommand, c.tell)
}

func (c *command) start(_ context.Context, asked wire.Command) (wire.None, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	self, err := detach.Self()
	if err != nil {
		return wire.None{}, err
	} else if c.process != nil {
		return wire.None{}, errors.New("a command is running already")
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return wire.None{}, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	ours := os.NewFile(uintptr(ends[0]), "requests")
	theirs := os.NewFile(uintptr(ends[1]), "answers")
	defer theirs.Close()

	cmd := exec.CommandContext(c.server.ctx, self, asked.Args...)
	// As when a terminal is lost, a sweep goes on.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGHUP) }
	cmd.WaitDelay = time.Second
	cmd.Dir = c.opts.WorkDir
	cmd.Env = append(cmd.Environ(), callerOf(c.opts).variable())
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.Stdin = bytes.NewReader(asked.Stdin)
	stdout, outErr := cmd.StdoutPipe()
	stderr, errErr := cmd.StderrPipe()
	if err := cmp.Or(outErr, errErr, cmd.Start()); err != nil {
		ours.Close()
		return wire.None{}, err
	}
	c.process = cmd.Process
	c.answers = ours
	go c.passRequests(ours)
	c.server.working.Go(func() {
		var passing sync.WaitGroup
		passing.Go(func() { c.passText(stdout, func(text string) wire.Output { return wire.Output{Stdout: text} }) })
		passing.Go(func() { c.passText(stderr, func(text string) wire.Output { return wire.Output{Stderr: text} }) })
		passing.Wait()
		_ = cmd.Wait() // its status says how it ended
		c.mu.Lock()
		c.process = nil
		c.mu.Unlock()
		c.pass(wire.Output{Status: new(cmd.ProcessState.ExitCode() & 0xff)})
	})
	return wire.None{}, nil
}

func (c *command) pass(output wire.Output) {
	select {
	case c.output <- output:
	case <-c.server.ctx.Done():
	}
}

// passText cuts no character in two.
func (c *command) passText(from io.Reader, as func(string) wire.Output) {
	in := bufio.NewReaderSize(from, 64<<10)
	for {
		var text strings.Builder
		for text.Len() == 0 || in.Buffered() > 0 && text.Len() < in.Size() {
			r, _, err := in.ReadRune()
			if err != nil {
				return
			}
			text.WriteRune(r)
		}
		c.pass(as(text.String()))
	}
}

func (c *command) passRequests(from *os.File) {
	const afterItsText = 50 * time.Millisecond // which comes through another pipe
	defer from.Close()
	for requests := json.NewDecoder(from); ; {
		var request wire.Request
		if requests.Decode(&request) != nil {
			return
		}
		time.Sleep(afterItsText)
		c.pass(wire.Output{Request: &request})
	}
}

// next gathers what has come, since each answer costs a round trip.
func (c *command) next(ctx context.Context, _ wire.None) (output wire.Output, err error) {
	select {
	case output = <-c.output:
	case <-ctx.Done():
		return output, ctx.Err()
	}
	for range len(c.output) {
		if output.Request != nil || output.Status != nil || output.Stdout != "" && output.Stderr != "" {
			break
		}
		more := <-c.output
		more.Stdout = output.Stdout + more.Stdout
		more.Stderr = output.Stderr + more.Stderr
		output = more
	}
	return output, nil
}

func (c *command) tell(_ context.Context, input wire.Input) (wire.None, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.process == nil:
		return wire.None{}, nil
	case input.Interrupt:
		return wire.None{}, c.process.Signal(os.Interrupt)
	}
	return wire.None{}, json.NewEncoder(c.answers).Encode(input)
}
