package sweeps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/planning"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/schema"
)

// find returns the sweep that a name means: a view of it or, if a host has it, its ref.
func find(ctx context.Context, a *app.App, e *engine.Engine, name string) (_ sweep.View, onHost fleet.Ref, _ error) {
	store := e.Options().Sweeps()
	if a.Caller != nil {
		name = strings.TrimPrefix(name, a.Caller.Host+":")
	}
	view, err := store.Read(name)
	if err == nil && view.ID == name {
		return view, onHost, nil
	}
	f, openErr := a.Open(ctx)
	if openErr != nil || f.Hosts == nil {
		return view, onHost, cmp.Or(openErr, err)
	}
	found, err := f.Hosts.FindSweep(ctx, name, a.Hosts)
	if err != nil || found.Host != "" {
		return view, found, err
	}
	view, err = store.Read(found.ID)
	return view, onHost, err
}

func removeOnHosts(a *app.App, cmd *cobra.Command, sweeps []fleet.Ref) (err error) {
	for i, ref := range sweeps {
		if slices.Contains(sweeps[:i], ref) {
			continue
		}
		a.Args = []string{"sweep", "rm", ref.ID}
		err = errors.Join(err, a.Forward(cmd.Context(), ref.Host, nil))
	}
	return err
}

// runOnHost has the host that --host names plan and run a sweep.
func runOnHost(a *app.App, cmd *cobra.Command, readsStdin bool) error {
	if len(slices.Compact(a.Hosts)) > 1 {
		return app.WrongUsage("a sweep runs on one machine; give one --host")
	}
	var stdin []byte
	err := a.AwaitNamedHosts(cmd.Context())
	if err == nil && readsStdin {
		stdin, err = planning.ReadList(cmd.Context(), func() (io.ReadCloser, error) {
			return io.NopCloser(cmd.InOrStdin()), nil
		})
	}
	if err != nil {
		return err
	}
	return a.Forward(cmd.Context(), a.Hosts[0], stdin)
}

// sweepsOf reads what hosts have printed for `sweep ls --json`.
func sweepsOf(all []app.Printed) (sweeps []schema.Sweep, err error) {
	for _, printed := range all {
		var list schema.Sweeps
		if fault := json.Unmarshal(printed.Stdout, &list); fault != nil && printed.Err == nil {
			printed.Err = fmt.Errorf("%s: %w", printed.Host, fault)
		}
		for _, each := range list.Sweeps {
			each.Host = &printed.Host
			sweeps = append(sweeps, each)
		}
		err = errors.Join(err, printed.Err)
	}
	return sweeps, err
}
