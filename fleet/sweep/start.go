package sweep

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/detach"
	"fleettop/internal/safetext"
)

// NewFolder returns the folder for a new sweep, which does not exist yet.
func (s Store) NewFolder() Folder {
	var id [4]byte
	_, _ = rand.Read(id[:]) // it cannot fail
	return s.Folder(idPrefix + hex.EncodeToString(id[:]))
}

// Start journals a plan, and starts its runner.
func (f Folder) Start(ctx context.Context, plan spec.Plan) error {
	if len(plan.Items) == 0 {
		return errors.New("the plan has no items yet")
	}
	if err := journal.Create(f.JournalPath(), f.ID(), plan); err != nil {
		return fmt.Errorf("cannot write the sweep's journal: %w", err)
	}
	if err := f.launch(ctx, Request{Kind: fleet.ActResume}); err != nil {
		return errors.Join(err, os.RemoveAll(string(f)))
	}
	return nil
}

// launch waits for the runner's word even if ctx ends, so that the caller always learns of a
// runner that it must stop.
func (f Folder) launch(ctx context.Context, request Request) error {
	_, err := detach.Start(context.WithoutCancel(ctx),
		detach.Command{Args: f.runnerArgs(request), Dir: "/", Log: f.File("runner.log")})
	return err
}

func (f Folder) runnerArgs(request Request) []string {
	text, _ := json.Marshal(request) // its amounts are finite
	return []string{"sweep", "runner", string(f), string(text)}
}

// ClearUpCommand is the shell that starts clearUp, if the runner has left its pipe behind.
func (f Folder) ClearUpCommand() string {
	self, _ := os.Executable() // if it is gone, `sweep stop` or a resume clears up
	words := append([]string{self}, f.runnerArgs(Request{Kind: fleet.ActKill, Orphaned: true})...)
	return fmt.Sprintf("test -p %s && exec %s", safetext.ShellWord(f.PipePath()), safetext.ShellLine(words))
}
