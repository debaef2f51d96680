package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// The model sweep: 60 packages in 3 waves of 20. Package n has n%4 uses.
const sweepModelPrompt = "Count uses of legacyClient() in {item}"

var sweepPackagePattern = regexp.MustCompile(`packages/p(\d\d)`)

func sweepPackageOf(r scriptedapi.Request) int {
	n, _ := strconv.Atoi(sweepPackagePattern.FindStringSubmatch(r.Prompt)[1])
	return n
}

func sweepWriteModel(e *testenv.Env) {
	for n := range 60 {
		e.Write(fmt.Sprintf("packages/p%02d/index.js", n), strings.Repeat("legacyClient()\n", n%4))
	}
	e.Commit()
}

// sweepModelWorker really searches its package, and counts what the tool gives back.
func sweepModelWorker(r scriptedapi.Request) scriptedapi.Reply {
	if r.Turn == 0 {
		input := map[string]string{
			"pattern": "legacyClient", "path": fmt.Sprintf("packages/p%02d", sweepPackageOf(r)),
			"output_mode": "content",
		}
		return scriptedapi.Use(scriptedapi.Tool("Grep", input))
	}
	count := strings.Count(r.Results[0].Text, "legacyClient()")
	if !r.Offers("StructuredOutput") {
		return scriptedapi.Say(fmt.Sprint("found ", count))
	}
	return sweepCount(count)
}

func TestSweepFromTheForm(t *testing.T) {
	faults := map[int]string{7: "package seven is cursed", 42: "no answer for 42"}
	waves := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{})}
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		n, reply := sweepPackageOf(r), sweepModelWorker(r)
		if r.Turn > 0 && faults[n] != "" {
			return scriptedapi.Fail(400, "invalid_request_error", faults[n])
		}
		reply.Until = waves[n/20]
		return reply
	})
	sweepWriteModel(c.Env)
	c.Write("REPORT.md", "my own report")

	term := c.Terminal(140, 45, "fleettop")
	term.WaitText("Sweeps")
	term.Press("s")
	term.WaitText("New sweep")
	term.Type("packages/*\t" + sweepModelPrompt + "\t\t\t ")
	term.WaitText("StructuredOutput")
	term.Press("enter")
	sweepWantText(t, term.WaitText("Start this sweep?"), "60 items", "3 waves of 20", "$10.00", "packages/p59")
	if len(c.API.All()) > 0 {
		t.Fatal("the preview spent something")
	}
	term.Press("y")
	for wave, release := range waves {
		testenv.WaitFor(t, "a whole wave to run at once", func() bool { return len(c.API.Turns().InFlight()) == 20 })
		term.WaitText(fmt.Sprintf("wave %d/3", wave+1))
		term.WaitText(fmt.Sprintf("packages/p%d5", 2*wave)) // a worker, under its sweep
		if wave == 2 {
			term.Press("q") // the sweep does not need the UI
			term.Wait()
		}
		close(release)
		testenv.WaitFor(t, "the wave to end", func() bool {
			o := sweepList(c.Env)[0]
			return o.Succeeded+o.Failed >= 20*(wave+1)
		})
	}
	outcome := sweepAwait(t, c.Env, sweepList(c.Env)[0].ID, fleet.SweepCompleted)

	log := c.API.Turns()
	overlap := log.PeakBy(func(c scriptedapi.Call) string { return fmt.Sprint(sweepPackageOf(c.Request) / 20) })
	if overlap != 1 {
		t.Errorf("%d waves ran at once", overlap)
	}
	for _, call := range log {
		if tools := sweepTools(call); !slices.Equal(tools, []string{"Glob", "Grep", "Read", "StructuredOutput"}) {
			t.Fatalf("a worker was offered %v", tools)
		}
	}
	text, total := c.Read("REPORT-2.md"), 0
	for n := range 60 {
		if faults[n] != "" {
			sweepWantText(t, text, fmt.Sprintf("### packages/p%02d\n\n```text\nAPI Error: 400 %s\n```", n, faults[n]))
			continue
		}
		total += n % 4
		sweepWantText(t, text, fmt.Sprintf("| packages/p%02d | %d | found %[2]d |", n, n%4))
	}
	sweepWantText(t, text, fmt.Sprintf("Total count: %d**", total), "58 succeeded and 2 failed")
	sweepWantCost(t, outcome, log)
	if c.Read("REPORT.md") != "my own report" {
		t.Error("the existing report was overwritten")
	}
}
