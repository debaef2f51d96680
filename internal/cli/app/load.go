package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/doctor"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/remote"
	"fleettop/fleet/remote/wire"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/cli/output"
	"fleettop/internal/safetext"
)

// Source is an engine, or that and some hosts as one.
type Source interface {
	fleet.Source
	spec.Launcher
	Snapshot() *fleet.Snapshot
}

// Fleet is what a command works on.
type Fleet struct {
	Source
	Local *engine.Engine
	Hosts *remote.Fleet // nil if there are none
}

// open begins to connect to the hosts, and reads nothing here.
func (a *App) open(ctx context.Context, opts local.Options, reading wire.Reading) (Fleet, error) {
	a.Close()
	e := engine.New(opts)
	hosts, err := a.hosts(opts)
	if err != nil || len(hosts) == 0 {
		return Fleet{Source: e, Local: e}, err
	}
	all := remote.Start(ctx, e, hosts, reading)
	if a.Yes {
		all.PlanWait = 0
	}
	a.opened = Fleet{all, e, all}
	return a.opened, nil
}

// Open returns a fleet that has read nothing. It is the same each time.
func (a *App) Open(ctx context.Context) (Fleet, error) {
	if a.opened.Hosts != nil {
		return a.opened, nil
	}
	opts, err := a.Options()
	if err != nil {
		return Fleet{}, err
	}
	return a.open(ctx, opts, wire.ReadNothing)
}

// Read returns this machine alone, having read scope, whether or not there is a Claude folder.
func (a *App) Read(ctx context.Context, scope local.Scope) (*engine.Engine, error) {
	opts, err := a.Options()
	if err != nil {
		return nil, err
	}
	opts.Scope = scope
	e := engine.New(opts)
	return e, load(ctx, e)
}

func load(ctx context.Context, e *engine.Engine) error {
	defer paceCollector()()
	_, err := e.Load(ctx)
	return err
}

// Begin returns a fleet that has read scope here, while its hosts are still reading theirs.
func (a *App) Begin(ctx context.Context, scope local.Scope) (Fleet, error) {
	opts, err := a.Options()
	if err != nil {
		return Fleet{}, err
	}
	opts.Scope = scope
	f, err := a.open(ctx, opts, wire.ReadScope)
	if err != nil {
		return f, err
	}
	if err = load(ctx, f.Local); err == nil && scope == local.Everything {
		_ = f.Local.KeepHistory(ctx) // usage and doctor tell of a fault
	}
	return f, err
}

// Load returns a fleet that has read scope, or everything if one of refs is not in scope.
// It fails if no Claude folder can be read.
func (a *App) Load(ctx context.Context, scope local.Scope, refs ...fleet.Ref) (Fleet, *fleet.Snapshot, error) {
	f, err := a.Begin(ctx, scope)
	if err == nil {
		err = a.awaitHosts(ctx, f, func(snapshot *fleet.Snapshot) bool { return areFound(snapshot, refs) })
	}
	if err != nil {
		return f, nil, err
	}
	snapshot := f.Snapshot()
	for _, ref := range refs {
		node, err := remote.Find(snapshot, ref)
		qualified, _ := snapshot.Qualify(ref)
		isDay := strings.EqualFold(qualified.ID, fleet.BudgetDay)
		// a scope gets only the live figures right
		ended := node.Session != nil && !node.Session.Live() && scope != local.LiveTrees
		if (ended || errors.Is(err, fleet.NotFound) && !isDay) && scope != local.Everything {
			a.giveUp(snapshot.HostsThatAre(fleet.HostUnreachable))
			return a.Load(ctx, local.Everything, refs...)
		} else if errors.Is(err, fleet.Unreachable) {
			return f, snapshot, err
		}
	}
	return f, snapshot, CheckSources(snapshot.Roots, snapshot.Hosts)
}

// LoadWhole is load for a command that shows figures: a sweep's workers can be in any project.
func (a *App) LoadWhole(ctx context.Context, scope local.Scope, refs ...fleet.Ref) (Fleet, *fleet.Snapshot, error) {
	f, snapshot, err := a.Load(ctx, scope, refs...)
	if err == nil && len(refs) > 0 && scope != local.Everything {
		if node, _ := snapshot.Find(refs[0]); node.Sweep != nil {
			return a.Load(ctx, local.Everything, node.Ref())
		}
	}
	return f, snapshot, err
}

// Usage answers a query. It fails if no Claude folder can be read, and the history has nothing of them.
func (a *App) Usage(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	f, err := a.Open(ctx)
	if err == nil {
		err = a.AwaitHosts(ctx, f)
	}
	if err != nil {
		return fleet.Usage{}, err
	}
	defer paceCollector()()
	report, err := f.Usage(ctx, query)
	roots := f.Local.Options().CheckRoots()
	if f.Hosts != nil { // the report names those that it lacks
		roots = slices.DeleteFunc(roots, remote.IsNeedless)
		if len(roots)+len(f.Snapshot().HostsThatAre(fleet.HostConnected)) > 0 {
			return report, err
		} else if len(report.Rows) == 0 {
			return report, errors.New(strings.Join(report.Faults, "\n"))
		}
	}
	if fault := CheckSources(roots, nil); fault != nil && len(report.Rows) == 0 {
		return report, fault
	} else if fault != nil {
		report.Faults = append(report.Faults, fault.Error())
	}
	return report, err
}

// CheckSources fails if no Claude folder can be read, and warns of each folder and host that cannot if another can.
func CheckSources(roots []fleet.Root, hosts []fleet.Host) error {
	var faults []error
	tried := len(roots)
	for _, root := range roots {
		if root.Error != "" {
			text := fmt.Sprintf("cannot read the Claude folder %s: %s; %s", root.Path, root.Error, doctor.RootFix)
			faults = append(faults, errors.New(fleet.OnHost(root.Host, text)))
		}
	}
	for _, host := range hosts {
		if err := host.Err(); err != nil {
			faults = append(faults, err)
			tried++
		}
	}
	if len(faults) == tried {
		return errors.Join(faults...)
	}
	for _, fault := range faults {
		output.Say(os.Stderr, "fleettop: "+safetext.Line(fault.Error()))
	}
	return nil
}

// Watch keeps the fleet up to date until the function that it returns is called.
func (f Fleet) Watch(ctx context.Context) (stop func()) {
	if f.Hosts != nil {
		f.Hosts.Follow()
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { f.Local.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// ToComplete is the live fleet, with the hosts that answer at once.
func (a *App) ToComplete(ctx context.Context) *fleet.Snapshot {
	f, err := a.Begin(ctx, local.LiveTrees)
	if err != nil {
		return &fleet.Snapshot{}
	} else if f.Hosts == nil {
		return f.Snapshot()
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	snapshot, _ := f.Hosts.Await(ctx, haveAnswered)
	return snapshot
}

// CompleteIDs completes the ids of live sessions with their agents and runs, and of sweeps.
func (a *App) CompleteIDs(
	cmd *cobra.Command, _ []string, prefix string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	for node := range a.ToComplete(cmd.Context()).Nodes() {
		id := node.ID()
		if strings.ContainsAny(prefix, "/:") {
			id = node.Ref().String()
		}
		if strings.HasPrefix(id, prefix) && (prefix != "" || node.Sweep != nil || node.Session.Live()) {
			ids = append(ids, cobra.CompletionWithDesc(safetext.Line(id), safetext.Line(node.Label())))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
