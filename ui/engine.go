// Package ui is fleettop's screen: snapshots in, actions out. It does no I/O of its own. One
// root Model owns the views and dialogs, which are plain structs that draw lines and list
// their key bindings.
package ui

import (
	"context"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

// Engine is what the UI needs of a runtime. Apart from Snapshot, no method is called on the
// drawing path, so any may be slow.
type Engine interface {
	Watcher
	Actor
	Sweeper
	Reviewer
}

// Watcher reads a fleet.
type Watcher interface {
	Snapshot() *fleet.Snapshot
	Next(ctx context.Context, last *fleet.Snapshot) (*fleet.Snapshot, error)
	Details(id string) (fleet.Details, error)
	Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error)
	Shells(id string) ([]fleet.Shell, error)
}

// Actor takes actions.
type Actor interface {
	Confirm(action fleet.Action) (fleet.Confirmation, error)
	Do(ctx context.Context, action fleet.Action) (fleet.Outcome, error)
	Jump(ctx context.Context, id string) error
}

// Sweeper plans and starts sweeps.
type Sweeper interface {
	PlanSweep(ctx context.Context, s spec.Spec) (spec.Plan, error)
	ProposeItems(ctx context.Context, plan spec.Plan) (spec.Plan, error)
	StartSweep(ctx context.Context, plan spec.Plan) (string, error)
	SweepSpec(id string) (spec.Spec, error)
	LoadSweepSpec(path string) (spec.Spec, error)
	SaveSweepSpec(s spec.Spec, path string) (string, error)
	WorkerCommands(id, sessionID string) (fleet.WorkerCommands, error)
}

// Reviewer deals with what a sweep's items have made.
type Reviewer interface {
	ItemWork(id string, index int) (fleet.ItemWork, error)
	JudgeItems(id string, items []int, verdict fleet.Verdict) error
	ItemRevision(id string, index int) (fleet.Override, error)
	ConfirmRetry(id string, retry fleet.Retry) (fleet.Confirmation, error)
	RetryItems(ctx context.Context, id string, retry fleet.Retry, limits *fleet.SweepLimits) error
	ApplySweep(ctx context.Context, id string, onlyAccepted bool) (fleet.Applied, error)
	ConfirmRemoval(id string) (fleet.Confirmation, error)
	RemoveSweep(ctx context.Context, id string) error
}
