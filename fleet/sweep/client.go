package sweep

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/detach"
)

// Start journals a plan, starts its runner, and returns its folder.
func (s Store) Start(ctx context.Context, plan spec.Plan) (Folder, error) {
	if len(plan.Items) == 0 {
		return "", errors.New("the plan has no items yet")
	}
	var id [4]byte
	_, _ = rand.Read(id[:]) // it cannot fail
	folder := s.Folder(idPrefix + hex.EncodeToString(id[:]))
	if err := journal.Create(folder.journal(), folder.ID(), plan); err != nil {
		return "", fmt.Errorf("cannot write the sweep's journal: %w", err)
	}
	if err := folder.launch(ctx, Request{Kind: fleet.ActResume}); err != nil {
		return "", errors.Join(err, os.RemoveAll(string(folder)))
	}
	return folder, nil
}

// launch waits for the runner's word even if ctx ends, so that the caller always learns of a
// runner that it must stop.
func (f Folder) launch(ctx context.Context, request Request) error {
	text, err := json.Marshal(request)
	if err == nil {
		command := detach.Command{Args: []string{"sweep", "runner", string(f), string(text)}, Dir: "/", Log: f.path("runner.log")}
		_, err = detach.Start(context.WithoutCancel(ctx), command)
	}
	return err
}

// Follow calls seen now and after each change, until it returns true or the runner is done.
func (v View) Follow(ctx context.Context, seen func() bool) error {
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	for first := true; ; first = false {
		changed, err := v.Refresh()
		if err != nil || ((changed || first) && seen()) || v.Exited {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

// Apply gathers the changes of the successful items onto one new branch.
func (v View) Apply(ctx context.Context) (fleet.Applied, error) {
	if v.Plan.Repo == nil {
		return fleet.Applied{}, errors.New("its workers did not edit, so there is nothing to apply")
	}
	var changed []fleet.SweepItem
	for _, item := range v.Sweep().Items {
		if item.Status == fleet.ItemSucceeded && item.Branch != "" {
			changed = append(changed, item)
		}
	}
	if len(changed) == 0 {
		return fleet.Applied{}, errors.New("no item has succeeded with a change, so there is nothing to apply")
	}
	return worktree.NewSet(*v.Plan.Repo, v.ID, v.Folder.worktrees()).Apply(ctx, changed)
}
