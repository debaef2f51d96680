package child

import (
	"slices"
	"strings"
)

// WithoutRepo drops the variables that are set inside a git hook, which would point git in a
// worktree at the user's checkout.
func WithoutRepo(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
}
