package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/cli/schema"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// sweepPrompt names its item in a way that sweepItemOf finds.
const sweepPrompt = "Look at <<{item}>>"

var sweepItemPattern = regexp.MustCompile(`(?s)<<(.*?)>>`)

func sweepItemOf(r scriptedapi.Request) string {
	if match := sweepItemPattern.FindStringSubmatch(r.Prompt); match != nil {
		return match[1]
	}
	return ""
}

func sweepCallsOf(log scriptedapi.Log, item string) scriptedapi.Log {
	return log.Where(func(c scriptedapi.Call) bool { return sweepItemOf(c.Request) == item })
}

// sweepArgs is `sweep run` on items that are given as one string, with commas between them.
func sweepArgs(items string, flags ...string) []string {
	args := []string{"sweep", "run", "--yes", "--prompt", sweepPrompt}
	for item := range strings.SplitSeq(items, ",") {
		args = append(args, "--items="+item)
	}
	return append(args, flags...)
}

func sweepNumbers(n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprint(i)
	}
	return strings.Join(items, ",")
}

// sweepOutcome runs a command with --json, which must exit with a status.
func sweepOutcome(t testing.TB, e *testenv.Env, status int, args ...string) (outcome schema.Sweep) {
	t.Helper()
	result := e.Run("fleettop", append(args, "--json")...)
	if err := json.Unmarshal([]byte(result.Stdout), &outcome); err != nil || result.Code != status {
		t.Fatalf("want an outcome and status %d, got %v", status, result)
	}
	return outcome
}

func sweepNow(e *testenv.Env, id string) schema.Sweep {
	return testenv.JSON[schema.Sweep](e, "sweep", "report", id, "--json")
}

func sweepList(e *testenv.Env) []schema.Sweep {
	return testenv.JSON[struct{ Sweeps []schema.Sweep }](e, "sweep", "ls", "--json").Sweeps
}

// sweepAwait waits until a sweep has a status and a report.
func sweepAwait(t *testing.T, e *testenv.Env, id string, status fleet.SweepStatus) (outcome schema.Sweep) {
	t.Helper()
	testenv.WaitFor(t, "the sweep to be "+string(status), func() bool {
		outcome = sweepNow(e, id)
		return outcome.Status == status && outcome.Report != nil
	})
	return outcome
}

func sweepWantStatuses(t *testing.T, outcome schema.Sweep, want string) {
	t.Helper()
	got := string(outcome.Status) + ":"
	for _, item := range outcome.Items {
		got += " " + string(item.Status)
	}
	if got != want {
		text, _ := json.MarshalIndent(outcome, "", " ")
		t.Fatalf("got %q, want %q\n%s", got, want, text)
	}
}

func sweepWantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// sweepWantCost holds a sweep's cost to what the API served, at Sonnet's price.
func sweepWantCost(t *testing.T, outcome schema.Sweep, log scriptedapi.Log) {
	t.Helper()
	served := log.Usage()
	want := (2*float64(served.Input) + 10*float64(served.Output)) / 1e6
	if want == 0 || math.Abs(outcome.CostUSD-want) > 1e-9 {
		t.Errorf("the sweep cost $%v, but the API served $%v", outcome.CostUSD, want)
	}
}

// sweepTools are the tools that a request offers, without Claude Code's own placeholder.
func sweepTools(c scriptedapi.Call) []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(c.Tools), func(tool string) bool {
		return tool == "DeferredToolPlaceholder"
	})))
}

func sweepAnswer[T any](result T) scriptedapi.Reply {
	return scriptedapi.Use(scriptedapi.Tool("StructuredOutput", result))
}

func sweepCount(n int) scriptedapi.Reply {
	return sweepAnswer(map[string]any{"count": n, "details": fmt.Sprint("found ", n)})
}

func sweepEcho(r scriptedapi.Request) scriptedapi.Reply {
	return scriptedapi.Say("did " + sweepItemOf(r))
}
