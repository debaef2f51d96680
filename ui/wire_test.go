package ui

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"fleettop/fleet"
)

// wire is a Source at the far end of a line: nothing gets to it or comes back but bytes.
type wire struct {
	far  fleet.Source
	copy func(from, to any) error
}

func byJSON(from, to any) error {
	data, err := json.Marshal(from)
	return errors.Join(err, json.Unmarshal(data, to))
}

func byGob(from, to any) error {
	var line bytes.Buffer
	return errors.Join(gob.NewEncoder(&line).Encode(from), gob.NewDecoder(&line).Decode(to))
}

func across[Q, A any](ctx context.Context, w wire, question Q, call func(context.Context, Q) (A, error)) (A, error) {
	type reply struct {
		Answer A
		Fault  *fleet.Error
	}
	var heard Q
	var got reply
	if err := w.copy(question, &heard); err != nil {
		panic(err)
	}
	answer, err := call(ctx, heard)
	if err := w.copy(reply{answer, fleet.AsError(err)}, &got); err != nil {
		panic(err)
	}
	if got.Fault != nil {
		return got.Answer, got.Fault
	}
	return got.Answer, nil
}

func (w wire) Changes(ctx context.Context, since fleet.Revision) (fleet.Changes, error) {
	return across(ctx, w, since, w.far.Changes)
}

func (w wire) Plan(ctx context.Context, action fleet.Action) (fleet.Plan, error) {
	return across(ctx, w, action, w.far.Plan)
}

func (w wire) Do(ctx context.Context, plan fleet.Plan) (fleet.Outcome, error) {
	return across(ctx, w, plan, w.far.Do)
}

func (w wire) Details(ctx context.Context, ref fleet.Ref) (fleet.Details, error) {
	return across(ctx, w, ref, w.far.Details)
}

func (w wire) Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	return across(ctx, w, query, w.far.Transcript)
}

func (w wire) Shells(ctx context.Context, ref fleet.Ref) ([]fleet.Shell, error) {
	return across(ctx, w, ref, w.far.Shells)
}

func (w wire) Salvage(ctx context.Context, ref fleet.Ref) (string, error) {
	return across(ctx, w, ref, w.far.Salvage)
}

func (w wire) Search(ctx context.Context, query fleet.SearchQuery) (fleet.SearchPage, error) {
	return across(ctx, w, query, w.far.Search)
}

func (w wire) Usage(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	return across(ctx, w, query, w.far.Usage)
}

func (w wire) Attend(ctx context.Context, longer time.Duration) error {
	return w.far.Attend(ctx, longer)
}

func (w wire) ItemWork(ctx context.Context, sweep fleet.Ref, index int) (fleet.ItemWork, error) {
	return across(ctx, w, sweep, func(ctx context.Context, sweep fleet.Ref) (fleet.ItemWork, error) {
		return w.far.ItemWork(ctx, sweep, index)
	})
}

func TestAFleetOverAWireGivesTheSameScreen(t *testing.T) {
	play := func(seed int, reach func(fleet.Source) fleet.Source) (frames []string, done []fleet.Action) {
		source := busySource()
		onScreenThrough(t, reach(source), 80, 24, source, Options{}, func(s *screen) {
			frames = playAtRandom(s, seed, false)
		})
		return frames, source.done
	}
	actions := 0
	for seed := range *seeds {
		near, nearDone := play(seed, func(source fleet.Source) fleet.Source { return source })
		actions += len(nearDone)
		for name, copy := range map[string]func(from, to any) error{"JSON": byJSON, "gob": byGob} {
			far, farDone := play(seed, func(source fleet.Source) fleet.Source { return wire{source, copy} })
			for i := range near {
				if near[i] != far[i] {
					t.Fatalf("seed %d, by %s, frame %d is\n%s\nand not\n%s", seed, name, i, far[i], near[i])
				}
			}
			if fmt.Sprint(nearDone) != fmt.Sprint(farDone) {
				t.Errorf("seed %d, by %s, it did %v and not %v", seed, name, farDone, nearDone)
			}
		}
	}
	if actions == 0 {
		t.Error("no action crossed the wire")
	}
}
