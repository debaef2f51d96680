package history

import (
	"strings"

	"fleettop/internal/paths"
)

// Worktrees gives, by the top of a worktree, the folder that its spend counts toward.
type Worktrees map[string]string

// Of returns the top of the worktree that a folder lies in, if it is known to.
func (w Worktrees) Of(folder string) (top string, found bool) {
	for dir := range paths.Upward(folder) {
		if w[dir] != "" {
			return dir, true
		}
	}
	return "", false
}

// project is the folder that spend in another counts toward.
func (w Worktrees) project(folder string) string {
	const mostSteps = 3 // a sweep can be started in a worktree
	for range mostSteps {
		folder, _, _ = strings.Cut(folder, "/.claude/worktrees/")
		if top, found := w.Of(folder); found {
			folder = w[top]
		}
	}
	return folder
}
