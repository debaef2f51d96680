package worker

import (
	"slices"
	"testing"
)

func TestAWorkerInheritsNothingOfTheSessionThatStartedItsSweep(t *testing.T) {
	inherited := []string{
		"CLAUDE_CODE_MESSAGING_TOKEN=a", "CLAUDE_CODE_SESSION_ID=b", "CLAUDE_PID=1", "CLAUDECODE=1",
		"CLAUDE_CODE_USE_BEDROCK=1",
	}
	want := []string{"CLAUDE_CODE_USE_BEDROCK=1", "CLAUDE_CONFIG_DIR=/claude", "FLEETTOP_SWEEP=sw1"}
	if got := environment(inherited, "/claude", "sw1"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
