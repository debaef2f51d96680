package cli

import (
	"os"

	"github.com/spf13/cobra"

	"fleettop/fleet/engine"
)

func doctorCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what works here, what does not, and the fix",
		Long: "Check the Claude folders, Claude Code, the hook, rules, the watcher, damaged files and prices.\n" +
			"It changes nothing, and exits with 1 if a line says FAIL.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := a.read(cmd.Context(), engine.Everything)
			if err != nil {
				return err
			}
			return printFindings(e.Findings(cmd.Context()))
		},
	}
}

// printFindings prints each finding with its fix, and fails if one is a fault.
func printFindings(findings []engine.Finding) error {
	t := table{align: "lll"}
	var failed error
	for _, finding := range findings {
		verdict := "ok"
		if !finding.OK {
			verdict, failed = "FAIL", errReported
		} else if finding.Fix != "" {
			verdict = "warn"
		}
		t.add(verdict, finding.Topic, finding.What)
		if finding.Fix != "" {
			t.add("", "", "fix: "+finding.Fix)
		}
	}
	if err := t.print(os.Stdout); err != nil {
		return err
	}
	return failed
}
