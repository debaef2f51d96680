package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"fleettop/fleet"
)

// locate returns a ref that says where it is.
func (f *Fleet) locate(ref fleet.Ref) (fleet.Ref, error) {
	snapshot := f.Snapshot()
	qualified, located := snapshot.Qualify(ref)
	if located {
		return qualified, nil
	}
	node, err := Find(snapshot, ref)
	return node.Ref(), err
}

// Find is the snapshot's, with an error that names the hosts on which it could not look.
func Find(snapshot *fleet.Snapshot, ref fleet.Ref) (fleet.Node, error) {
	node, err := snapshot.Find(ref)
	if qualified, located := snapshot.Qualify(ref); located && err != nil {
		return node, cmp.Or(snapshot.Host(qualified.Host).Err(), err)
	}
	return node, withUnreached(snapshot, err)
}

func withUnreached(snapshot *fleet.Snapshot, err error) error {
	if errors.Is(err, fleet.NotFound) {
		for _, host := range snapshot.Hosts {
			err = errors.Join(err, host.Err())
		}
	}
	return err
}

// at has the machine that holds a node answer.
func at[A any](f *Fleet, ref fleet.Ref, ask func(machine, fleet.Ref) (A, error)) (answer A, err error) {
	if ref, err = f.locate(ref); err != nil {
		return answer, err
	}
	return ask(f.machine(ref.Host), ref)
}

// eachAtOnce works on all at the same time, and returns the results and errors in the same order.
func eachAtOnce[T, A any](all []T, work func(T) (A, error)) ([]A, []error) {
	answers := make([]A, len(all))
	faults := make([]error, len(all))
	var working sync.WaitGroup
	for i, each := range all {
		working.Go(func() { answers[i], faults[i] = work(each) })
	}
	working.Wait()
	return answers, faults
}

// Details is part of fleet.Source.
func (f *Fleet) Details(ctx context.Context, ref fleet.Ref) (fleet.Details, error) {
	return at(f, ref, func(m machine, ref fleet.Ref) (fleet.Details, error) { return m.Details(ctx, ref) })
}

// Transcript is part of fleet.Source.
func (f *Fleet) Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	return at(f, query.Thread, func(m machine, ref fleet.Ref) (fleet.TranscriptPage, error) {
		query.Thread = ref
		return m.Transcript(ctx, query)
	})
}

// Salvage is part of fleet.Source.
func (f *Fleet) Salvage(ctx context.Context, ref fleet.Ref) (string, error) {
	return at(f, ref, func(m machine, ref fleet.Ref) (string, error) { return m.Salvage(ctx, ref) })
}

// ItemWork is part of fleet.Source.
func (f *Fleet) ItemWork(ctx context.Context, sweep fleet.Ref, index int) (fleet.ItemWork, error) {
	return at(f, sweep, func(m machine, ref fleet.Ref) (fleet.ItemWork, error) { return m.ItemWork(ctx, ref, index) })
}

// Shells is part of fleet.Source. For the zero Ref, it lists those of the machines that are connected.
func (f *Fleet) Shells(ctx context.Context, ref fleet.Ref) ([]fleet.Shell, error) {
	if ref != (fleet.Ref{}) {
		return at(f, ref, func(m machine, ref fleet.Ref) ([]fleet.Shell, error) { return m.Shells(ctx, ref) })
	}
	snapshot := f.Snapshot()
	isDown := func(name string) bool { return snapshot.Host(name).Status != fleet.HostConnected }
	shells, faults := eachAtOnce(slices.DeleteFunc(f.machines(), isDown), func(name string) ([]fleet.Shell, error) {
		return f.machine(name).Shells(ctx, ref)
	})
	return slices.Concat(shells...), errors.Join(faults...)
}
