package demo

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// helper is this binary run as a hidden subcommand of demo. It ends when its standard input does.
type helper struct {
	cmd      *exec.Cmd
	lifeline io.Closer
	stderr   bytes.Buffer
}

// startHelper returns once the helper has printed the line that says it is ready.
func startHelper(args ...string) (h *helper, ready string, err error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, "", err
	}
	h = &helper{cmd: exec.Command(binary, append([]string{"demo"}, args...)...)}
	h.cmd.Stderr = &h.stderr
	h.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it must outlive the terminal to clean up
	if h.lifeline, err = h.cmd.StdinPipe(); err != nil {
		return nil, "", err
	}
	stdout, err := h.cmd.StdoutPipe()
	if err != nil {
		return nil, "", err
	}
	if err := h.cmd.Start(); err != nil {
		return nil, "", err
	}
	if ready, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		return nil, "", cmp.Or(h.wait(), err)
	}
	return h, strings.TrimSuffix(ready, "\n"), nil
}

func (h *helper) wait() error {
	err := h.cmd.Wait()
	if message := strings.TrimSpace(h.stderr.String()); err != nil && message != "" {
		return errors.New(strings.TrimPrefix(message, "fleettop: "))
	}
	return err
}
