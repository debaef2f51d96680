package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/fleet/sweep/planning"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func sweepRunModel(c *testenv.Claude) {
	c.MustRun("fleettop", "sweep", "run", "--glob=packages/*", "--prompt", sweepModelPrompt, "--count", "--yes")
}

func sweepMedian(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

// The model sweep and the same workers under xargs, in turn. Replies take no time, which is the
// worst case for the runner's share.
func BenchmarkSweepAgainstXargs(b *testing.B) {
	c := testenv.NewClaude(b, testenv.Current, sweepModelWorker)
	sweepWriteModel(c.Env)
	s := spec.Default()
	s.Glob, s.Prompt, s.Count = "packages/*", sweepModelPrompt, true
	plan, err := planning.Defaults{Dir: c.Project, Claude: c.Bin + "/claude"}.Plan(b.Context(), s)
	testenv.Check(b, err)
	request := worker.Request{Worker: plan.Workers[0], Dir: c.Project, BudgetUSD: 0.5}
	for n, item := range plan.Items {
		request.Message = worker.Brief(spec.Fill(s.Prompt, spec.Values{Item: item}, ""))
		c.Write(fmt.Sprint(c.Root, "/input/", n), string(request.Input()))
	}
	const waves = `for from in 0 20 40; do
		seq $from $((from+19)) | xargs -P20 -I{} sh -c 'exec claude "$@" <"$0" >"$0.out"' ../input/{} "$@" || exit
	done`
	var own, xargs []time.Duration
	timed := func(times *[]time.Duration, run func()) {
		began := time.Now()
		run()
		*times = append(*times, time.Since(began))
		if asked := len(c.API.Turns().Since(began)); asked != 120 {
			b.Fatalf("%d requests, want two for each package", asked)
		}
	}
	for b.Loop() {
		timed(&xargs, func() { c.MustRun("sh", append([]string{"-c", waves, "sh"}, request.Args()...)...) })
		timed(&own, func() { sweepRunModel(c) })
	}
	b.ReportMetric(sweepMedian(own), "sweep-s")
	b.ReportMetric(sweepMedian(xargs), "xargs-s")
	b.ReportMetric(sweepMedian(own)/sweepMedian(xargs), "ratio")
}

// The model sweep, and one session that gives the same 60 tasks to Explore subagents, 20 at a time.
func BenchmarkSweepRequestBytes(b *testing.B) {
	c := testenv.NewClaude(b, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Prompt != "orchestrate" {
			return sweepModelWorker(r)
		} else if r.Turn >= 3 {
			return scriptedapi.Say("the report")
		}
		var calls []scriptedapi.ToolCall
		for n := range 20 {
			prompt := spec.Fill(sweepModelPrompt, spec.Values{Item: fmt.Sprintf("packages/p%02d", 20*r.Turn+n)}, "")
			calls = append(calls, scriptedapi.Tool("Agent", map[string]any{
				"description": "count", "prompt": prompt, "subagent_type": "Explore", "run_in_background": false,
			}))
		}
		return scriptedapi.Use(calls...)
	})
	sweepWriteModel(c.Env)
	for b.Loop() {
		began := time.Now()
		c.Print("orchestrate", "--model=sonnet").Wait()
		session := c.API.Turns().Since(began)
		if agents := len(session.Agents()); agents != 60 {
			b.Fatalf("%d subagents ran, want 60", agents)
		}
		began = time.Now()
		sweepRunModel(c)
		own := c.API.Turns().Since(began).Bytes()
		b.ReportMetric(float64(own)/1e6, "sweep-MB")
		b.ReportMetric(float64(session.Bytes())/1e6, "session-MB")
		b.ReportMetric(float64(own)/float64(session.Bytes()), "ratio")
	}
}

// The runner's peak memory. The workers are the stand-in, which writes transcripts as Claude Code does.
func BenchmarkSweepRunnerMemory(b *testing.B) {
	e := testenv.New(b)
	e.UseStandIn()
	e.Write("src/index.js", "legacyClient()\n")
	for b.Loop() {
		id := sweepOutcome(b, e, 0, "sweep", "run", "--items-command=seq 4096",
			"--prompt=Count legacyClient() in src for {item}", "--count", "--budget=100", "--yes", "--detach").ID
		status, peakKB := fmt.Sprintf("/proc/%d/status", sweepProcess(b, e, "sweep runner")), 0.0
		for range time.Tick(20 * time.Millisecond) {
			text, _ := os.ReadFile(status)
			_, peak, alive := strings.Cut(string(text), "VmHWM:")
			if _, _ = fmt.Sscan(peak, &peakKB); !alive {
				break
			}
		}
		if done := sweepNow(e, id).Succeeded; done != 4096 {
			b.Fatalf("%d items succeeded", done)
		}
		b.ReportMetric(peakKB/1000, "peak-MB")
	}
}
