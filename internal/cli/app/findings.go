package app

import (
	"os"

	"fleettop/fleet/engine/doctor"
	"fleettop/internal/cli/output"
)

// PrintFindings prints each finding with its fix, and fails if one is a fault.
func PrintFindings(findings []doctor.Finding) error {
	t := output.Table{Align: "lll"}
	var failed error
	for _, finding := range findings {
		verdict := "ok"
		if !finding.OK {
			verdict = "FAIL"
			failed = ErrReported
		} else if finding.Fix != "" {
			verdict = "warn"
		}
		t.Add(verdict, finding.Topic, finding.What)
		if finding.Fix != "" {
			t.Add("", "", "fix: "+finding.Fix)
		}
	}
	if err := t.Print(os.Stdout); err != nil {
		return err
	}
	return failed
}
