package testenv

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// MainSealed is Main inside new network and process namespaces, where the system permits them.
// There the tests reach only loopback and can signal only their own processes, and the kernel
// ends whatever they leave running. Afterwards it counts the tests that were skipped.
func MainSealed(m *testing.M) {
	flag.Parse()
	if os.Getenv(sharedDirVar) != "" {
		os.Exit(withSharedDir(func() int { return runInsideSeal(m) }))
	}
	os.Exit(withSharedDir(func() int {
		defer reportSkipped()
		if sealed("true").Run() != nil {
			return m.Run()
		}
		return runSealedCopy()
	}))
}

func sealed(argv ...string) *exec.Cmd {
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	// The shell stays on as process 1, to reap orphans.
	args = append(args, "sh", "-c", `"$@"; exit $?`, "sh")
	return exec.Command("unshare", append(args, argv...)...)
}

func runSealedCopy() int {
	// Building comes first, since it may have modules to download.
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	cmd := sealed(os.Args...)
	cmd.Env = append(os.Environ(), sharedDirVar+"="+sharedDir)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	endWithParent(cmd)
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "sealed tests:", err)
		return 1
	}
	return 0
}

func runInsideSeal(m *testing.M) int {
	if err := raiseLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, "bringing up loopback:", err)
		return 1
	}
	return m.Run()
}
