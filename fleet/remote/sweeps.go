package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/remote/link"
	"fleettop/fleet/remote/serve"
	"fleettop/fleet/remote/wire"
	"fleettop/fleet/sweep/spec"
)

// PlanSweep is part of spec.Launcher.
func (f *Fleet) PlanSweep(ctx context.Context, asked spec.Spec) (spec.Plan, error) {
	if asked.PlanningRunsProgram() {
		if err := f.permit(asked.Host, fleet.ActPrepareSweep); err != nil {
			return spec.Plan{}, err
		}
	}
	return f.machine(asked.Host).PlanSweep(ctx, asked)
}

// ProposeItems is part of spec.Launcher.
func (f *Fleet) ProposeItems(ctx context.Context, plan spec.Plan) (spec.Plan, error) {
	if err := f.permit(plan.Spec.Host, fleet.ActPrepareSweep); err != nil {
		return plan, err
	}
	return f.machine(plan.Spec.Host).ProposeItems(ctx, plan)
}

// StartSweep is part of spec.Launcher.
func (f *Fleet) StartSweep(ctx context.Context, plan spec.Plan) (fleet.Ref, error) {
	if err := f.permit(plan.Spec.Host, fleet.ActStartSweep); err != nil {
		return fleet.Ref{}, err
	}
	ref, err := f.machine(plan.Spec.Host).StartSweep(ctx, plan)
	return f.twins().counted(ref), err
}

// SweepSpec is part of spec.Launcher.
func (f *Fleet) SweepSpec(ctx context.Context, sweep fleet.Ref) (spec.Spec, error) {
	return at(f, sweep, func(m machine, ref fleet.Ref) (spec.Spec, error) { return m.SweepSpec(ctx, ref) })
}

// LoadSpec reads a file of this machine or, after a host's name and a colon, of that host.
func (f *Fleet) LoadSpec(ctx context.Context, path string) (spec.Spec, error) {
	host, path, _ := f.Snapshot().CutHost(path)
	return f.machine(host).LoadSpec(ctx, path)
}

// SaveSpec writes on the machine that the spec is for.
func (f *Fleet) SaveSpec(ctx context.Context, asked spec.Spec, path string) (string, error) {
	if err := f.permit(asked.Host, fleet.ActPrepareSweep); err != nil {
		return "", err
	}
	return f.machine(asked.Host).SaveSpec(ctx, asked, path)
}

// FindSweep returns the sweep that a person means by a name, on some hosts if any of those has one, or else anywhere.
func (f *Fleet) FindSweep(ctx context.Context, name string, preferred []string) (fleet.Ref, error) {
	host, bare, located := f.Snapshot().CutHost(name)
	if located {
		return f.findSweepOn(ctx, bare, []string{host})
	} else if len(preferred) > 0 {
		if ref, err := f.findSweepOn(ctx, name, preferred); !errors.Is(err, fleet.NotFound) {
			return ref, err
		}
	}
	return f.findSweepOn(ctx, name, f.machines())
}

func (f *Fleet) findSweepOn(ctx context.Context, name string, machines []string) (fleet.Ref, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	found, faults := eachAtOnce(machines, func(machine string) (sweep wire.FoundSweep, err error) {
		if host := f.Host(machine); host != nil {
			sweep, err = link.Call(ctx, host, wire.FindSweep, name)
		} else {
			sweep, err = serve.FindSweep(f.local, name)
		}
		if sweep.ID == name { // no other machine has that id
			cancel()
		}
		return sweep, err
	})
	var matches []fleet.Ref
	var newest time.Time
	for i, sweep := range found {
		ref := fleet.Ref{Origin: fleet.Origin{Host: machines[i], Provider: fleet.Claude}, ID: sweep.ID}
		switch {
		case errors.Is(faults[i], fleet.Ambiguous):
			return fleet.Ref{}, faults[i]
		case faults[i] != nil:
		case sweep.ID == name:
			return ref, nil
		case name != fleet.LastSweep:
			matches = append(matches, ref)
		case sweep.Started.After(newest):
			newest = sweep.Started
			matches = []fleet.Ref{ref}
		}
	}
	// A machine that cannot be asked may have the one that is meant.
	isUnknown := func(err error) bool { return err != nil && !errors.Is(err, fleet.NotFound) }
	if at := slices.IndexFunc(faults, isUnknown); at >= 0 && len(machines) > 1 {
		return fleet.Ref{}, fmt.Errorf("%w\nSo it is not known which sweep %q is; give its whole id, or HOST:%[2]s",
			faults[at], name)
	}
	switch len(matches) {
	case 0:
		return fleet.Ref{}, faults[0]
	case 1:
		return matches[0], nil
	}
	return fleet.Ref{}, fleet.Ambiguous.With(fmt.Sprintf("%q is ambiguous; name one of %v", name, matches))
}
