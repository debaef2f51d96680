// Package checkout finds the git checkout that a folder lies in, without running git.
package checkout

import (
	"os"
	"path/filepath"
	"strings"

	"fleettop/internal/paths"
)

// Checkout is a repository's main working folder, or one of its worktrees.
type Checkout struct {
	Top    string
	GitDir string // of the repository, if this is a worktree
}

// Of returns the checkout that holds a folder. One at the top of the home does not count.
func Of(folder string) (checkout Checkout, found bool) {
	home, _ := os.UserHomeDir()
	for dir := range paths.Upward(folder) {
		if paths.Same(dir, home) {
			break
		}
		info, err := os.Stat(filepath.Join(dir, ".git"))
		if err != nil {
			continue
		}
		checkout.Top = dir
		if info.Mode().IsRegular() {
			link, _ := os.ReadFile(filepath.Join(dir, ".git")) // without it, this is a checkout of its own
			own := paths.Resolve(dir, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir: ")))
			if list := filepath.Dir(own); filepath.Base(list) == "worktrees" {
				checkout.GitDir = filepath.Dir(list)
			}
		}
		return checkout, true
	}
	return checkout, false
}

// Main is the top of the repository's main checkout or, for a bare repository, of this one.
func (c Checkout) Main() string {
	if filepath.Base(c.GitDir) == ".git" {
		return filepath.Dir(c.GitDir)
	}
	return c.Top
}

// Repository is the folder by which people know the repository.
func (c Checkout) Repository() string {
	switch {
	case c.GitDir == "":
		return c.Top
	case strings.HasPrefix(filepath.Base(c.GitDir), "."): // also a bare one, hidden beside its worktrees
		return filepath.Dir(c.GitDir)
	}
	return c.GitDir
}
