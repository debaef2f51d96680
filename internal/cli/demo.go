package cli

import "github.com/spf13/cobra"

func demoCommands(a *app) []*cobra.Command { return nil }
