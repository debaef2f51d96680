package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"fleettop/internal/demo/standin"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// workerEvent holds the fields of stream-json that the stand-in must give as Claude Code does.
type workerEvent struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	Model, Stderr string
	Tools         []string
	IsError       bool   `json:"is_error"`
	Reason        string `json:"terminal_reason"`
	Status        int    `json:"api_error_status"`
	Result        string
	Structured    struct{ Count int } `json:"structured_output"`
	Errors        []string
	CostUSD       float64 `json:"total_cost_usd"`
}

func TestStandInSpeaksAsClaudeCodeDoes(t *testing.T) {
	testenv.NeedClaude(t)
	script := func(r scriptedapi.Request) (reply scriptedapi.Reply) {
		switch {
		case strings.Contains(r.Prompt, "broken"):
			return scriptedapi.Fail(400, "invalid_request_error", "no good")
		case strings.Contains(r.Prompt, "hung"):
			return scriptedapi.Say("never").After(time.Hour)
		case r.Turn == 0:
			reply = scriptedapi.Use(scriptedapi.Tool("Grep", map[string]string{"pattern": "old", "path": "good"}))
		case r.Offers("StructuredOutput"):
			reply = scriptedapi.Use(scriptedapi.Tool("StructuredOutput", map[string]int{"count": 2}))
		default:
			reply = scriptedapi.Say("2 uses of old() in good")
		}
		reply.Usage = scriptedapi.Usage(standin.ReplyUsage)
		return reply
	}
	for name, args := range map[string][]string{
		"text":   {"good"},
		"schema": {"good", "--json-schema", `{"type":"object","properties":{"count":{"type":"integer"}}}`},
		"hook": {
			"good", "--settings", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo on >&2"}]}]}}`,
		},
		"turns":     {"good", "--max-turns", "1"},
		"budget":    {"good", "--max-budget-usd", "0.001"},
		"API error": {"broken"},
		"interrupt": {"hung"},
	} {
		t.Run(name, func(t *testing.T) {
			claude := testenv.NewClaude(t, testenv.Current, script)
			want, wantCode := runWorker(t, claude.Env, args, func() bool { return len(claude.API.Turns()) > 0 })
			imitation := testenv.New(t)
			imitation.UseStandIn()
			got, code := runWorker(t, imitation, args, func() bool { return true })
			if !reflect.DeepEqual(got, want) || code != wantCode {
				t.Errorf("the stand-in exits with %d after\n%+v\nClaude Code with %d after\n%+v",
					code, got, wantCode, want)
			}
		})
	}
}

func runWorker(t *testing.T, e *testenv.Env, args []string, asking func() bool) ([]workerEvent, int) {
	e.Write("good/a.js", "old()\nnew()\nold()\n")
	e.Write("broken/"+standin.ErrorFile, "no good\n")
	e.Write("hung/"+standin.HangFile, "")
	cmd := e.Command("claude", append([]string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--permission-mode",
		"dontAsk",
		"--strict-mcp-config", "--model", "sonnet", "--tools", "Grep,Read", "--session-id",
		"0b6f3c52-4d1e-4a7b-8c9d-0e1f2a3b4c5d",
	}, args[1:]...)...)
	in, err := cmd.StdinPipe()
	testenv.Check(t, err)
	worker := e.StartCommand(cmd)
	fmt.Fprintf(in, `{"type":"user","message":{"role":"user","content":"Count old() in %s"}}`+"\n", args[0])
	interrupted := args[0] == "hung"
	if interrupted {
		testenv.WaitFor(t, "the worker to ask", func() bool { return asking() && worker.Stdout() != "" })
		fmt.Fprintln(in, `{"type":"control_request","request_id":"1","request":{"subtype":"interrupt"}}`)
	}
	in.Close()
	result := worker.Wait()

	var events []workerEvent
	for line := range strings.Lines(result.Stdout) {
		var event workerEvent
		testenv.Check(t, json.Unmarshal([]byte(line), &event))
		event.CostUSD = math.Round(event.CostUSD*1e9) / 1e9
		if interrupted {
			event.Errors, event.CostUSD = nil, 0 // a diagnostic, and the start of the cut stream
		}
		if event.Subtype != "model_fallback" {
			events = append(events, event)
		}
	}
	if len(events) < 3 || events[len(events)-1].Type != "result" {
		t.Fatalf("no result: %v", result)
	}
	return events, result.Code
}
