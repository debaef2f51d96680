package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/proc"
)

// sweepNoOwnRetries leaves the retrying to fleettop.
func sweepNoOwnRetries(c *testenv.Claude) { c.Setenv("CLAUDE_CODE_MAX_RETRIES", "0") }

func TestSweepRetriesOnlyPassingFaults(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		var firstSession atomic.Pointer[string]
		c := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			switch sweepItemOf(r) {
			case "flaky":
				if firstSession.CompareAndSwap(nil, &r.SessionID); *firstSession.Load() != r.SessionID {
					return sweepCount(1)
				}
				return scriptedapi.Fail(529, "overloaded_error", "Overloaded")
			case "down":
				return scriptedapi.Fail(500, "api_error", "the shard is down")
			case "bad":
				return scriptedapi.Fail(400, "invalid_request_error", "the input is bad")
			}
			return scriptedapi.Say("prose in place of a count")
		})
		sweepNoOwnRetries(c)
		outcome := sweepOutcome(t, c.Env, 1, sweepArgs("flaky,down,bad,chatty", "--retries=1", "--count")...)
		sweepWantStatuses(t, outcome, "completed: succeeded failed failed failed")
		for i, want := range []int{2, 2, 1, 1} {
			if item := outcome.Items[i]; item.Attempts != want {
				t.Errorf("%s took %d attempts, want %d", item.Item, item.Attempts, want)
			}
		}
		sweepWantText(t, c.Read("REPORT.md"), "API Error: 500 the shard is down", "API Error: 400 the input is bad",
			"no structured result")
		_, failed := c.API.Turns().Session(*firstSession.Load()).Span()
		if retried, _ := c.API.Turns().Session(*outcome.Items[0].SessionID).Span(); retried.Sub(failed) < time.Second {
			t.Errorf("the retry came after %v, with no back-off", retried.Sub(failed))
		}
	})
}

func TestSweepNarrowsTheWaveOnARateLimit(t *testing.T) {
	var limited atomic.Bool
	limited.Store(true)
	release := make(chan struct{})
	c := testenv.NewClaude(t, testenv.Current, func(scriptedapi.Request) scriptedapi.Reply {
		if limited.Load() {
			return scriptedapi.Fail(429, "rate_limit_error", "slow down")
		}
		return scriptedapi.Reply{Text: "ok", Until: release}
	})
	sweepNoOwnRetries(c)
	id := sweepOutcome(t, c.Env, 0, sweepArgs(sweepNumbers(4), "--detach")...).ID
	testenv.WaitFor(t, "each worker to be refused", func() bool {
		return !slices.ContainsFunc(strings.Split(sweepNumbers(4), ","), func(item string) bool {
			return len(sweepCallsOf(c.API.Turns(), item).Where(func(c scriptedapi.Call) bool {
				return c.Status == 429
			})) == 0
		})
	})
	limited.Store(false)
	testenv.WaitFor(t, "a retry", func() bool { return len(c.API.Turns().InFlight()) > 0 })
	// Every first back-off is over within this time, so a full wave would show.
	if testenv.Eventually(3*time.Second, func() bool { return len(c.API.Turns().InFlight()) > 2 }) {
		t.Error("the wave of 4 was not narrowed")
	}
	close(release)
	sweepWantStatuses(t, sweepAwait(t, c.Env, id, fleet.SweepCompleted),
		"completed: succeeded succeeded succeeded succeeded")
}

func sweepQuotaSpent(resets time.Time) scriptedapi.Reply {
	quota := scriptedapi.Fail(429, "rate_limit_error", "quota")
	quota.Headers = map[string]string{
		"retry-after": "3600", "anthropic-ratelimit-unified-status": "rejected",
		"anthropic-ratelimit-unified-reset":                fmt.Sprint(resets.Unix()),
		"anthropic-ratelimit-unified-representative-claim": "five_hour",
	}
	return quota
}

func TestSweepHaltsOnAFaultThatEveryItemWouldHit(t *testing.T) {
	testenv.NeedClaude(t)
	resets := time.Now().Add(time.Hour).Truncate(time.Second)
	quota := sweepQuotaSpent(resets)
	for want, reply := range map[string]scriptedapi.Reply{
		"Not logged in":   {},
		"Invalid API key": scriptedapi.Fail(401, "authentication_error", "invalid x-api-key"),
		"selected model":  scriptedapi.Fail(404, "not_found_error", "model: nope"),
		"Credit balance": scriptedapi.Fail(400, "invalid_request_error",
			"Your credit balance is too low to access the Anthropic API."),
		"the quota resets": quota,
	} {
		t.Run(want, func(t *testing.T) {
			testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
				c := testenv.NewClaude(t, version, func(scriptedapi.Request) scriptedapi.Reply { return reply })
				sweepNoOwnRetries(c)
				if reply.Err == nil || reply.Headers != nil {
					c.Unsetenv("ANTHROPIC_API_KEY")
				}
				if reply.Headers != nil {
					c.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
				}
				outcome := sweepOutcome(t, c.Env, 1, sweepArgs("a,b,c", "--wave=1")...)
				sweepWantStatuses(t, outcome, "stopped: pending pending pending")
				sweepWantText(t, *outcome.Reason, want)
				if outcome.Items[1].Attempts > 0 || (reply.Headers != nil) != outcome.ResetsAt.Equal(resets) {
					t.Errorf("the next item had %d attempts; the quota resets at %v",
						outcome.Items[1].Attempts, outcome.ResetsAt)
				}
			})
		})
	}
}

func TestSweepTimesOutAHungWorker(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		return sweepEcho(r).After(time.Hour)
	})
	outcome := sweepOutcome(t, c.Env, 1, sweepArgs("hung", "--timeout=3s")...)
	sweepWantStatuses(t, outcome, "completed: failed")
	sweepWantText(t, *outcome.Items[0].Error, "timed out after 3s")
	testenv.WaitFor(t, "every process to end", func() bool { return len(c.Processes()) == 0 })
}

// sweepProcess returns the process of a test's own whose first arguments hold a text.
func sweepProcess(t testing.TB, e *testenv.Env, text string) int {
	t.Helper()
	for _, pid := range e.Processes() {
		if args, _ := proc.Cmdline(pid); strings.Contains(strings.Join(args[:min(len(args), 3)], " "), text) {
			return pid
		}
	}
	t.Fatalf("no process with %q", text)
	return 0
}

func sweepResponsesOnDisk(c *testenv.Claude) int64 {
	return testenv.JSON[struct{ Tokens testenv.Tokens }](c.Env, "ls", "--all",
		"--json").Tokens.Output / scriptedapi.DefaultUsage.Output
}

func TestSweepSurvivesTheDeathOfItsRunner(t *testing.T) {
	testenv.NeedClaude(t)
	for name, victims := range map[string][]string{
		"alone":             {"sweep runner"},
		"with its watchdog": {"for group in", "sweep runner"},
		"as in a power cut": {"for group in", "sweep runner", "claude -p"},
	} {
		t.Run(name, func(t *testing.T) {
			c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
				if sweepItemOf(r) != "busy" || strings.Contains(r.Latest, "Carry on") {
					return sweepEcho(r)
				} else if r.Turn < 2 {
					return scriptedapi.Use(scriptedapi.Tool("Glob", map[string]string{"pattern": "*"})).
						After(200 * time.Millisecond)
				}
				return scriptedapi.Say("never sent").After(time.Hour)
			})
			id := sweepOutcome(t, c.Env, 0, sweepArgs("done,busy,later", "--wave=1", "--detach")...).ID
			testenv.WaitFor(t, "the busy worker's spend", func() bool {
				return len(c.API.Turns()) == 4 && sweepResponsesOnDisk(c) == 3
			})
			for _, victim := range victims {
				testenv.Check(t, syscall.Kill(sweepProcess(t, c.Env, victim), syscall.SIGKILL))
			}
			if name != "with its watchdog" { // then it is for the resume to end the stray
				testenv.WaitFor(t, "every process to end", func() bool { return len(c.Processes()) == 0 })
			}
			testenv.WaitFor(t, "the death to show", func() bool {
				return sweepNow(c.Env, id).Status != fleet.SweepRunning
			})
			sweepWantStatuses(t, sweepList(c.Env)[0], "interrupted: succeeded pending pending")
			sweepWantText(t, c.MustRun("fleettop", "sweep", "report", id), "did done", "Not finished")
			if name == "alone" { // the watchdog has cleared up
				sweepWantText(t, c.Read("REPORT.md"), "interrupted", "did done", "Not finished")
				sweepWantCost(t, sweepNow(c.Env, id), c.API.Turns())
			}

			outcome := sweepOutcome(t, c.Env, 0, "sweep", "resume", id)
			if log := c.API.Turns(); len(sweepCallsOf(log, "done")) != 1 || len(log.InFlight()) > 0 {
				t.Errorf("the done item ran %d times, and %d requests are still open",
					len(sweepCallsOf(log, "done")), len(log.InFlight()))
			}
			sweepWantOneSessionEach(t, c.API.Turns())
			sweepWantCost(t, outcome, c.API.Turns())
		})
	}
}

func TestSweepCanBePausedAndItsWorkersKilled(t *testing.T) {
	release := make(chan struct{})
	c := testenv.NewClaude(t, testenv.Current, func(scriptedapi.Request) scriptedapi.Reply {
		return scriptedapi.Reply{Text: "ok", Until: release}
	})
	id := sweepOutcome(t, c.Env, 0, sweepArgs("a,b,c", "--wave=2", "--detach")...).ID
	testenv.WaitFor(t, "the first wave", func() bool { return len(c.API.Turns()) == 2 })
	victim := *sweepNow(c.Env, id).Items[0].SessionID
	testenv.WaitFor(t, "the worker to be listed", func() bool {
		return strings.Contains(c.Run("fleettop", "ls", "--json").Stdout, victim)
	})
	c.MustRun("fleettop", "kill", victim, "--yes")
	testenv.WaitFor(t, "its item to fail", func() bool { return sweepNow(c.Env, id).Failed == 1 })
	c.MustRun("fleettop", "pause", id)
	testenv.WaitFor(t, "the pause", func() bool { return sweepNow(c.Env, id).Status == fleet.SweepPaused })
	close(release)
	sweepWantStatuses(t, sweepAwait(t, c.Env, id, fleet.SweepPaused), "paused: failed succeeded pending")
	if !c.API.Turns().Session(victim)[0].Cut {
		t.Error("the killed worker's stream was not cut")
	}
	c.MustRun("fleettop", "resume", id)
	sweepWantStatuses(t, sweepAwait(t, c.Env, id, fleet.SweepCompleted), "completed: failed succeeded succeeded")
}

func TestSweepHaltsOnARateLimitThatDoesNotLift(t *testing.T) {
	reply := scriptedapi.Fail(429, "rate_limit_error", "come back in an hour")
	reply.Headers = map[string]string{"retry-after": "3600"}
	c := testenv.NewClaude(t, testenv.Current, func(scriptedapi.Request) scriptedapi.Reply { return reply })
	outcome := sweepOutcome(t, c.Env, 1, sweepArgs("a,b,c", "--wave=2", "--retries=1")...)
	sweepWantStatuses(t, outcome, "stopped: pending pending pending")
	sweepWantText(t, *outcome.Reason, "come back in an hour")
}

func TestSweepRetriesALostConnection(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		c := testenv.NewClaude(t, version, sweepEcho)
		sweepNoOwnRetries(c)
		c.API.Close()
		if item := sweepOutcome(t, c.Env, 1, sweepArgs("a", "--retries=1")...).Items[0]; item.Attempts != 2 {
			t.Errorf("%d attempts, want 2: %s", item.Attempts, *item.Error)
		}
	})
}
