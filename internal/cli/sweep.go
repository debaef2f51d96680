package cli

import "github.com/spf13/cobra"

func sweepCommands(a *app) []*cobra.Command { return nil }
