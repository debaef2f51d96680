package worker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutcomeOfWhatAWorkerPrints(t *testing.T) {
	const (
		begin  = `echo '{"type":"system","subtype":"init"}';`
		result = `echo '{"type":"result","subtype":"success",`
	)
	for _, test := range []struct {
		name, script string
		request      Request
		ending       Ending
		text         string
	}{
		{
			"the last result", "echo a wrapper speaks;" + result + `"result":"early"}';` + result + `"result":"a<b"}'`,
			Request{}, Answered, `"a<b"`,
		},
		{
			"success with an error", result + `"is_error":true,"result":"API Error: 400 no","api_error_status":400}'`,
			Request{}, Refused, "API Error: 400 no",
		},
		{
			"a monthly limit",
			result + `"is_error":true,"result":"You have reached your specified API usage ` +
				`limits.","api_error_status":400}'`, Request{}, Fatal, "limits",
		},
		{
			"no connection", result + `"is_error":true,"result":"refused","terminal_reason":"api_error"}'`, Request{},
			Passing, "refused",
		},
		{"stopped by a hook", result + `"terminal_reason":"hook_stopped"}'`, Request{}, Unfinished, "hook_stopped"},
		{"a crash", begin + "echo out of memory >&2; exit 1", Request{}, Passing, "out of memory"},
		{"killed as it starts", "kill -KILL $$", Request{}, Passing, "killed"},
		{"died waiting for agents", result + `"result":"started"}'; exit 143`, Request{Depth: 1}, Passing, "143"},
		{"too old", "echo unknown option >&2; exit 1", Request{}, Fatal, "unknown option"},
		{
			"hooks turned off", begin + "exec sleep 600", Request{Confinement: Confinement{Fence: "true"}}, Fatal,
			"hooks are off",
		},
	} {
		test.request.Claude = filepath.Join(t.TempDir(), "claude")
		if err := os.WriteFile(test.request.Claude, []byte("#!/bin/sh\n"+test.script), 0o700); err != nil {
			t.Fatal(err)
		}
		got := Run(t.Context(), test.request)
		if got.Ending != test.ending || !strings.Contains(got.Error+string(got.Result), test.text) {
			t.Errorf("%s: got ending %d with %q %s, want %d with %q",
				test.name, got.Ending, got.Error, got.Result, test.ending, test.text)
		}
	}
}
