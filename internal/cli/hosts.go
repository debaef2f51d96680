package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/remote/serve"
	"fleettop/fleet/remote/wire"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
)

func hostsCommand(a *app.App) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "hosts",
		Short: "Say whether each host can be reached",
		Long:  "Connect to the hosts of the config and of --host. It exits with 1 if one cannot be reached.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			f, err := a.Open(cmd.Context())
			if err == nil {
				err = cmp.Or(a.HostsFault(), a.AwaitHosts(cmd.Context(), f))
			}
			if err != nil {
				return err
			}
			snapshot := f.Snapshot()
			if err := printHosts(snapshot.Hosts, asJSON); err != nil || app.Unreached(snapshot) == nil {
				return err
			}
			return app.ErrReported
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(&cobra.Command{
		Use: "upload", Short: "Send this binary to the hosts that --host names", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(a.Hosts) == 0 {
				return app.WrongUsage("name the host, with --host")
			}
			return a.ActOnMachine(cmd, local.LiveTrees, fleet.Action{Kind: fleet.ActUpload})
		},
	})
	return cmd
}

func printHosts(hosts []fleet.Host, asJSON bool) error {
	if asJSON {
		return output.JSON(os.Stdout, schema.NewHosts(hosts), app.IsTerminal(os.Stdout))
	} else if len(hosts) == 0 {
		output.Say(os.Stderr, "There are no hosts. Give --host NAME, or add a [[host]] to the config.")
		return nil
	}
	t := output.Table{Align: "lll"}
	for _, host := range hosts {
		about := cmp.Or(host.Fault.What, "fleettop "+host.Version)
		if host.ReadOnly {
			about += ", read-only"
		}
		t.Add(host.Name, string(host.Status), about)
		if host.Fault.Fix != "" {
			t.Add("", "", "fix: "+host.Fault.Fix)
		}
	}
	return t.Print(os.Stdout)
}

func serveCommand(a *app.App) *cobra.Command {
	var protocol bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer another machine's fleettop, on standard input and output",
		Long: "Answer another machine's fleettop, on standard input and output. That one starts it over ssh.\n" +
			"With --read-only, as the forced command of a key, it allows no action whatever the other end says.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if protocol {
				_, err := fmt.Println(wire.Protocol)
				return err
			} else if app.IsTerminal(os.Stdin) {
				return errors.New("serve is started by another fleettop, over ssh; run `fleettop --host NAME` there")
			}
			opts, err := a.Options()
			if err != nil {
				return err
			}
			// A lost client must not cut an action short.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)
			return serve.Serve(cmd.Context(), opts, buildVersion(), os.Stdin, os.Stdout)
		},
	}
	cmd.Flags().BoolVar(&protocol, "protocol", false, "print the number of the protocol, which both ends must share")
	return cmd
}

// runsForACaller reports whether a command is one that a host runs for its client. Each obeys --read-only.
func runsForACaller(cmd *cobra.Command) bool {
	words := strings.Fields(cmd.CommandPath())
	return !cmd.Hidden && len(words) > 1 && slices.Contains([]string{"doctor", "hooks", "log", "sweep"}, words[1])
}
