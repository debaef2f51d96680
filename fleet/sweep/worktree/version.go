package worktree

import (
	"errors"
	"fmt"
	"os/exec"

	"fleettop/internal/platform"
)

// The oldest git that sweeps have been tested with.
const oldestMajor, oldestMinor = 2, 24

// CheckGit says why git cannot serve, and what to do about it.
func CheckGit() error {
	if _, err := exec.LookPath("git"); err != nil {
		return errors.New("no git is on PATH; install it")
	}
	version, err := git{dir: "/"}.run("version")
	if err != nil && platform.Mac { // its git is only a stub until then
		return fmt.Errorf("git does not run (%w); `xcode-select --install` installs it", err)
	} else if err != nil {
		return fmt.Errorf("git does not run (%w); install it again", err)
	}
	var major, minor int
	_, unread := fmt.Sscanf(version, "git version %d.%d", &major, &minor)
	if unread == nil && (major < oldestMajor || major == oldestMajor && minor < oldestMinor) {
		return fmt.Errorf("%s is too old; install %d.%d or later", version, oldestMajor, oldestMinor)
	}
	return nil
}
