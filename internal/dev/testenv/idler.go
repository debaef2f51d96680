package testenv

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

// Idler starts a process that only waits, with an environment that even a Mac shows. It ends with the test.
// The package's TestMain must call Main.
func Idler(t testing.TB, environ ...string) *os.Process {
	t.Helper()
	self, err := os.Executable()
	Check(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(environ, idlerVar+"=1")
	Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // the test may have
		_ = cmd.Wait()
	})
	return cmd.Process
}

const idlerVar = "FLEETTOP_TEST_IDLER"

func idleIfAsked() {
	if os.Getenv(idlerVar) != "" {
		time.Sleep(10 * Patience)
		os.Exit(0)
	}
}
