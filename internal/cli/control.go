package cli

import "github.com/spf13/cobra"

// runHook serves the hook before any other set-up, since it runs on every tool call.
func runHook(args []string) (status int, handled bool) { return 0, false }

func controlCommands(a *app) []*cobra.Command { return nil }
