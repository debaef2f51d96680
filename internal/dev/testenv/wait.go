package testenv

import (
	"testing"
	"time"
)

// Patience is how long any wait lasts before it fails the test. It allows for a busy machine.
const Patience = 2 * time.Minute

// WaitFor returns once the condition holds, and fails the test if it never does.
func WaitFor(t testing.TB, what string, condition func() bool) {
	t.Helper()
	if !Eventually(Patience, condition) {
		t.Fatalf("gave up waiting for %s after %v", what, Patience)
	}
}

// Eventually reports whether the condition came to hold within the limit.
func Eventually(limit time.Duration, condition func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !condition(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
