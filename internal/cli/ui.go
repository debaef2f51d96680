package cli

import (
	"context"
	"errors"

	"fleettop/fleet/engine"
)

// runUI opens the UI on an engine with these options, labelled as a demo if it is one.
func runUI(ctx context.Context, opts engine.Options, demo bool) error { return errors.ErrUnsupported }
