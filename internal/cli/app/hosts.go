package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/output"
	"fleettop/internal/config"
)

// hosts are those of the config, and then those of the command line.
func (a *App) hosts(opts local.Options) (hosts []config.Host, err error) {
	if a.Caller != nil || a.NoHosts && len(a.Hosts) == 0 {
		return nil, nil
	}
	hosts, a.hostsFault = config.Hosts(opts.Dirs.Config)
	if a.NoHosts {
		hosts = slices.DeleteFunc(hosts, func(host config.Host) bool { return !slices.Contains(a.Hosts, host.Name) })
	}
	for _, name := range a.Hosts {
		named := config.Host{Name: name}
		if err := named.Check(); err != nil {
			return nil, UsageError{Cause: err}
		} else if !slices.ContainsFunc(hosts, func(host config.Host) bool { return host.Name == name }) {
			hosts = append(hosts, named)
		}
	}
	return hosts, nil
}

// Close ends the lines to the hosts.
func (a *App) Close() {
	if a.opened.Hosts != nil {
		a.opened.Hosts.Close()
		a.opened.Hosts = nil
	}
}

// HostsFault says what is wrong with the config's hosts, if anything is.
func (a *App) HostsFault() error {
	if a.hostsFault == nil {
		return nil
	}
	return fmt.Errorf("%w; until that is mended, a host whose entry is at fault is read-only or left out", a.hostsFault)
}

// giveUp keeps a second reading from waiting for the hosts that the first has waited for.
func (a *App) giveUp(hosts []fleet.Host) { a.givenUp = append(a.givenUp, hosts...) }

func haveAnswered(snapshot *fleet.Snapshot) bool {
	return len(snapshot.HostsThatAre(fleet.HostConnecting)) == 0
}

// areFound reports whether no host that is still to answer could change what some refs mean.
func areFound(snapshot *fleet.Snapshot, refs []fleet.Ref) bool {
	const unmistakable = 8 // characters of an id
	isOpen := func(ref fleet.Ref) bool {
		if qualified, located := snapshot.Qualify(ref); located {
			return snapshot.Host(qualified.Host).Status == fleet.HostConnecting
		}
		node, err := snapshot.Find(ref)
		if err != nil || len(ref.ID) < unmistakable || !strings.HasPrefix(node.ID(), ref.ID) {
			return true
		}
		// Machines that share a home list the same session, and only one has its process.
		return node.Sweep == nil && node.Session.Process == nil
	}
	return len(refs) > 0 && !slices.ContainsFunc(refs, isOpen)
}

// awaitHosts waits until each has answered or failed, or until the fleet is enough without the rest.
func (a *App) awaitHosts(ctx context.Context, f Fleet, isEnough func(*fleet.Snapshot) bool) error {
	if f.Hosts == nil {
		return nil
	}
	for _, host := range a.givenUp {
		f.Hosts.Host(host.Name).GiveUp(host)
	}
	snapshot, err := f.Hosts.Await(ctx, func(snapshot *fleet.Snapshot) bool {
		return haveAnswered(snapshot) || isEnough(snapshot)
	})
	canAsk := a.Yes || IsTerminal(os.Stdin) && IsTerminal(os.Stderr)
	if err != nil || !canAsk || isEnough(snapshot) {
		return err
	}
	for _, host := range snapshot.Hosts {
		if host.CanUpload && !host.ReadOnly && !slices.Contains(a.givenUp, host) {
			output.Say(os.Stderr, host.Name+": "+host.Fault.What)
			upload := fleet.Action{Kind: fleet.ActUpload, Hosts: []string{host.Name}}
			if _, err := a.act(ctx, os.Stderr, f, upload); err != nil {
				output.Say(os.Stderr, err.Error())
			}
		}
	}
	return ctx.Err()
}

// AwaitHosts waits for every host, and offers this binary to those that lack it.
func (a *App) AwaitHosts(ctx context.Context, f Fleet) error {
	return a.awaitHosts(ctx, f, func(*fleet.Snapshot) bool { return false })
}

// AwaitNamedHosts is AwaitHosts for those that --host names.
func (a *App) AwaitNamedHosts(ctx context.Context) error {
	f, err := a.Open(ctx)
	if err != nil {
		return err
	}
	return a.awaitHosts(ctx, f, func(snapshot *fleet.Snapshot) bool {
		isOpen := func(name string) bool { return snapshot.Host(name).Status != fleet.HostConnected }
		return !slices.ContainsFunc(a.Hosts, isOpen)
	})
}

// Unreached is the errors of the hosts that are unreachable.
func Unreached(snapshot *fleet.Snapshot) error {
	var faults []error
	for _, host := range snapshot.Hosts {
		faults = append(faults, host.Err())
	}
	return errors.Join(faults...)
}
