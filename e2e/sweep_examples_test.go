package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"fleettop/internal/cli/schema"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func TestSweepExamplesWork(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case strings.Contains(r.Prompt, "Count uses"):
			return sweepCount(3)
		case r.Offers("Write") && r.Turn == 0:
			return scriptedapi.Use(sweepWrite("src/components/useButton.js", "export {}\n"))
		case r.Offers("Bash") && r.Turn == 0:
			return scriptedapi.Use(scriptedapi.Bash("git diff HEAD~"))
		case r.Offers("Bash"):
			return sweepAnswer(map[string]any{
				"bugs": strings.Count(r.Results[0].Text, "+class"), "nits": 2, "details": "see above",
			})
		}
		return scriptedapi.Say("fine")
	})
	c.Write(c.Settings, "{}")
	c.Write("packages/a/index.js", "")
	c.Write("packages/b/index.js", "")
	c.Commit()
	c.Write("src/components/Büton.jsx", "class Button {}\n")
	c.Commit()
	checks := map[string]func(schema.Sweep) bool{
		"audit.toml":     func(o schema.Sweep) bool { return *o.Count == 6 && *o.Summary == "fine" },
		"migration.toml": func(o schema.Sweep) bool { return o.Items[0].Diff == "1 file +1 -0" },
		"review.toml": func(o schema.Sweep) bool {
			return o.Items[0].Item == "src/components/Büton.jsx" && o.Totals["bugs"] == "1"
		},
	}
	files, _ := filepath.Glob(filepath.Join(testenv.Checkout(), "examples", "*.toml"))
	if len(files) != len(checks) {
		t.Fatalf("%d examples, and %d checks", len(files), len(checks))
	}
	for _, file := range files {
		if outcome := sweepOutcome(t, c.Env, 0, "sweep", "run", file, "--yes"); !checks[filepath.Base(file)](outcome) {
			t.Errorf("%s gave %+v", file, outcome)
		}
	}
}
