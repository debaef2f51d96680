package fleet

import (
	"context"
	"time"
)

// Source is a fleet as the UI and the commands reach it. All that passes through it is plain values,
// so it need not be on this machine. Any call may be slow, and ends early with its context.
type Source interface {
	// Changes waits until the fleet is past a revision, and returns what has changed. After an
	// error it can be called again.
	Changes(ctx context.Context, since Revision) (Changes, error)

	// Plan says what an action would do and what to ask first, or why it cannot be taken. It changes nothing.
	Plan(ctx context.Context, action Action) (Plan, error)
	// Do carries out a plan. If it would now do something else, it does nothing, and the error is Outdated.
	Do(ctx context.Context, plan Plan) (Outcome, error)

	Details(ctx context.Context, ref Ref) (Details, error)
	Transcript(ctx context.Context, query TranscriptQuery) (TranscriptPage, error)
	// Search reads on through the transcripts for a moment.
	Search(ctx context.Context, query SearchQuery) (SearchPage, error)
	// Usage divides what has been spent, with what the history holds.
	Usage(ctx context.Context, query UsageQuery) (Usage, error)
	// Salvage returns one Markdown digest of what a node and all under it were asked, found and changed.
	Salvage(ctx context.Context, ref Ref) (string, error)
	// Attend says that the user is looking at this fleet, and can be taken to for so much longer.
	Attend(ctx context.Context, longer time.Duration) error
	// Shells lists the commands under a node that still run or, for the zero Ref, all of them.
	Shells(ctx context.Context, ref Ref) ([]Shell, error)
	// ItemWork reads what a reviewer needs of the item of a sweep at an index.
	ItemWork(ctx context.Context, sweep Ref, index int) (ItemWork, error)
}

// Next waits for a snapshot that is later than last.
func Next(ctx context.Context, source Source, last *Snapshot) (*Snapshot, error) {
	changes, err := source.Changes(ctx, last.Revision)
	if err != nil {
		return nil, err
	}
	return last.With(changes), nil
}
