package link

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet/remote/wire"
	"fleettop/fleet/sweep/child"
	"fleettop/internal/config"
	"fleettop/internal/paths"
)

// uploadPath is where a host keeps the binary that it was sent, under its home.
const uploadPath = ".local/share/fleettop/fleettop"

// absent begins the line that says what a host has in place of a fleettop that will do.
const absent = "fleettop is absent from "

// serveScript passes through the user's login shell, whichever that is, so it has no single quote,
// backslash, line break or exclamation mark. A shell that is not interactive lacks much of its usual PATH.
const serveScript = `PATH=$PATH:$HOME/go/bin:$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin; export PATH; ` +
	`for f in fleettop "$HOME/` + uploadPath + `"; do ` +
	`test "$("$f" serve --protocol 2>/dev/null </dev/null)" = ` + wire.Protocol + ` && exec "$f" serve; done; ` +
	`echo; echo "` + absent + `$(uname -sm);$(fleettop --version 2>/dev/null </dev/null)"`

// session is one run of ssh.
type session struct {
	cmd    *exec.Cmd
	in     *os.File
	out    *bufio.Reader
	closer io.Closer
	stderr child.Tail
	ended  chan struct{}
}

// startSSH runs a script on a host. With no terminal, ssh cannot ask about a jump host's key either.
func startSSH(host config.Host, script string, options ...string) (*session, error) {
	args := []string{"-T"}
	for _, option := range append(options,
		"BatchMode=yes", "ConnectTimeout=10", "RemoteCommand=none", "PermitLocalCommand=no", "ClearAllForwardings=yes",
		"ServerAliveInterval=15", // so that ssh ends by itself if fleettop is killed while the link is down
	) {
		args = append(args, "-o", option)
	}
	s := &session{ended: make(chan struct{})}
	args = append(args, "--", host.Name, "sh -c '"+script+"'")
	s.cmd = exec.Command(paths.ExpandHome(cmp.Or(host.SSH, "ssh")), args...)
	s.cmd.Env = append(s.cmd.Environ(), "SSH_ASKPASS_REQUIRE=never")
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s.cmd.Stderr = &s.stderr
	s.cmd.WaitDelay = 200 * time.Millisecond // a master that persists holds the pipe
	theirIn, ourIn, inErr := os.Pipe()
	ourOut, theirOut, outErr := os.Pipe()
	defer theirIn.Close()
	defer theirOut.Close()
	s.cmd.Stdin = theirIn
	s.cmd.Stdout = theirOut
	s.in = ourIn
	s.out = bufio.NewReader(ourOut)
	s.closer = ourOut
	err := cmp.Or(inErr, outErr)
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		ourIn.Close()
		ourOut.Close()
		if host.SSH != "" {
			return nil, problem{What: err.Error(), Fix: "a host's ssh is one program; put options in ~/.ssh/config"}
		}
		return nil, problem{What: err.Error(), Fix: "install OpenSSH's client"}
	}
	go func() {
		_ = s.cmd.Wait() // what it printed says more
		close(s.ended)
	}()
	return s, nil
}

// close signals ssh alone, since its group can hold the jump of a master that the user shares.
func (s *session) close() {
	s.in.Close()
	s.closer.Close()
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	select {
	case <-s.ended:
	case <-time.After(time.Second):
		_ = s.cmd.Process.Kill()
		<-s.ended
	}
}

// awaitLine skips what the host's rc files print, up to a line that begins in one of some ways.
func (s *session) awaitLine(ctx context.Context, starts ...string) (string, error) {
	const mostNoise = 4 << 20
	defer context.AfterFunc(ctx, func() { s.closer.Close() })()
	for read := 0; read < mostNoise; {
		line, err := s.out.ReadSlice('\n')
		read += len(line)
		for _, start := range starts {
			if err == nil && strings.HasPrefix(string(line), start) {
				return strings.TrimSpace(string(line)), nil
			}
		}
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", io.EOF
		}
	}
	return "", problem{What: "it prints without end at login", Fix: "have its rc files print only to a terminal"}
}

// greet waits for the host's greeting, and gives ours.
func (s *session) greet(ctx context.Context, host string) error {
	stopNudging := s.nudge()
	line, err := s.awaitLine(ctx, wire.Greeting, absent)
	stopNudging()
	if err != nil {
		return err
	} else if found, isAbsent := strings.CutPrefix(line, absent); isAbsent {
		return absence(host, found)
	} else if line != wire.Greeting+wire.Protocol { // its sshd forces a command of its own
		return problem{
			What: "its fleettop is of another version", Fix: "install the same on both machines", lasting: true,
		}
	}
	_, err = fmt.Fprint(s.in, "\n", line, "\n")
	return err
}

// nudge sends empty lines, in case an rc file waits for one.
func (s *session) nudge() (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case done <- struct{}{}:
				return
			case <-time.After(time.Second):
				fmt.Fprintln(s.in)
			}
		}
	}()
	return func() { <-done }
}
