package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"fleettop/fleet"
	"fleettop/fleet/remote"
	"fleettop/fleet/remote/link"
	"fleettop/fleet/remote/wire"
	"fleettop/internal/cli/output"
	"fleettop/internal/safetext"
	"fleettop/ui"
)

// Some commands are about a machine's own files: its journals, its log and its settings. A host runs those itself.

// Forward has a host of the open fleet run this command line, and stands between it and the user.
func (a *App) Forward(ctx context.Context, name string, stdin []byte) error {
	host := a.opened.Hosts.Host(name)
	ask := func(request wire.Request) (string, error) {
		if request.Review == "" {
			return a.Ask(fleet.OnHost(host.Name(), request.Question), safetext.Line(request.Choices))
		}
		sweep := fleet.Ref{Origin: fleet.Origin{Host: host.Name(), Provider: fleet.Claude}, ID: request.Review}
		return "", a.Review(ctx, sweep)
	}
	console := link.Console{Stdout: os.Stdout, Stderr: os.Stderr, Ask: ask}
	status, err := host.RunCommand(ctx, wire.Command{Args: a.Args, Stdin: stdin}, console)
	if err == nil && status != 0 {
		return ExitStatus(status)
	}
	view := host.View()
	if wasReached := view.Err() == nil || !view.HeardAt.IsZero(); wasReached && errors.Is(err, fleet.Unreachable) {
		const format = "%w. A sweep that has begun there goes on: `fleettop --host %s sweep ls` shows it"
		return fmt.Errorf(format, err, safetext.ShellWord(name))
	}
	return err
}

// Review opens the UI on a sweep's items.
func (a *App) Review(ctx context.Context, sweep fleet.Ref) error {
	if a.Caller != nil {
		_, err := a.Caller.Ask(wire.Request{Review: sweep.ID})
		return err
	} else if !IsTerminal(os.Stdout) {
		return fmt.Errorf("the review needs a terminal; `fleettop sweep diff %s` prints the changes", sweep)
	}
	return a.RunUI(ctx, ui.Options{Review: sweep})
}

// Printed is what a command has printed on a host.
type Printed struct {
	Host   string
	Stdout []byte
	Err    error
}

// OnEveryHost starts a command that asks nothing on all of them at once. The function that it returns waits for them.
func (a *App) OnEveryHost(ctx context.Context, args ...string) (wait func() []Printed, err error) {
	f, err := a.Open(ctx)
	if err != nil || f.Hosts == nil {
		return func() []Printed { return nil }, err
	}
	all := make([]Printed, len(f.Hosts.Hosts()))
	var running sync.WaitGroup
	for i, host := range f.Hosts.Hosts() {
		running.Go(func() { all[i] = capture(ctx, host, args) })
	}
	return func() []Printed {
		running.Wait()
		return all
	}, nil
}

func capture(ctx context.Context, host *link.Host, args []string) Printed {
	var stdout, stderr boundedBuffer
	refuse := func(wire.Request) (string, error) { return "", errors.New("nobody can be asked") }
	console := link.Console{Stdout: &stdout, Stderr: &stderr, Ask: refuse}
	status, err := host.RunCommand(ctx, wire.Command{Args: args}, console)
	if err == nil && status != 0 {
		err = ErrReported
		if said := strings.TrimSpace(strings.TrimPrefix(stderr.text.String(), "fleettop: ")); said != "" {
			err = errors.New(fleet.OnHost(host.Name(), strings.TrimPrefix(said, host.Name()+": ")))
		}
	}
	return Printed{host.Name(), stdout.text.Bytes(), err}
}

type boundedBuffer struct{ text bytes.Buffer }

func (b *boundedBuffer) Write(data []byte) (int, error) {
	const largest = 256 << 20
	if b.text.Len()+len(data) > largest {
		return 0, wire.Garbled(wire.ErrTooLarge)
	}
	return b.text.Write(data)
}

// HereAndOnHosts prints a report of this machine, and then the same command's of each host.
func (a *App) HereAndOnHosts(ctx context.Context, out io.Writer, here func() error) error {
	wait, err := a.OnEveryHost(ctx, a.Args...)
	if err != nil {
		return err
	}
	var faults []error
	if a.opened.Hosts == nil {
		return here()
	} else if opts, _ := a.Options(); len(slices.DeleteFunc(opts.CheckRoots(), remote.IsNeedless)) > 0 {
		output.Say(out, fleet.ThisMachine+":")
		faults = append(faults, here())
		fmt.Fprintln(out)
	}
	for _, printed := range wait() {
		output.Say(out, printed.Host+":")
		if errors.Is(printed.Err, fleet.Unreachable) {
			printed.Stdout = []byte("FAIL  " + safetext.Line(printed.Err.Error()) + "\n")
			printed.Err = ErrReported
		}
		fmt.Fprintf(out, "%s\n", printed.Stdout)
		faults = append(faults, printed.Err)
	}
	isUnsaid := func(err error) bool { return err != nil && !errors.Is(err, ErrReported) }
	if unsaid := slices.IndexFunc(faults, isUnsaid); unsaid >= 0 {
		return faults[unsaid]
	}
	return errors.Join(faults...)
}
