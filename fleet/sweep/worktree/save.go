package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/internal/atomicfile"
	"fleettop/internal/humanize"
)

// Change is an item's work. With none on its branch, all but Notes is empty.
type Change struct {
	Branch string
	Commit string
	Size   string
	Files  []string
	Notes  []string
}

// leftovers are the files that setup and verify left in a worktree, and when they were done.
type leftovers struct {
	files []string // sorted
	at    time.Time
}

// has reports whether a file, or a folder that holds it, is listed.
func (l leftovers) has(file string) bool {
	for name := file; name != "./"; name = filepath.Dir(strings.TrimSuffix(name, "/")) + "/" {
		if _, found := slices.BinarySearch(l.files, name); found {
			return true
		}
	}
	return false
}

func (l leftovers) olderThan(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().After(l.at)
}

func (t Tree) leftovers() (leftovers, error) {
	info, err := os.Stat(t.marker())
	if err != nil {
		return leftovers{}, err
	}
	listed, err := os.ReadFile(t.marker())
	return leftovers{splitPaths(string(listed)), info.ModTime()}, err
}

// mark lists some tracked files and all untracked ones. The ignored are among them, since a worker can change what
// git ignores.
func (t Tree) mark(modified []string) error {
	untracked, err := t.list("--others")
	ignored, unlisted := t.list("--others", "--ignored", "--directory")
	if err := errors.Join(err, unlisted); err != nil {
		return err
	}
	files := slices.Concat(modified, untracked, ignored)
	slices.Sort(files)
	return atomicfile.Write(t.marker(), []byte(strings.Join(files, "\x00")), atomicfile.Private)
}

func (t Tree) markAfterSetup() error {
	modified, err := t.list("--modified")
	if err != nil {
		return err
	}
	return t.mark(modified)
}

func (t Tree) list(kinds ...string) ([]string, error) {
	return t.set.in(t.Path).paths(append([]string{"ls-files", "-z", "--exclude-standard"}, kinds...)...)
}

// Save makes the item's branch one commit that holds all its work, and keeps aside what no commit can hold.
func (t Tree) Save() (change Change, err error) {
	g := t.set.in(t.Path)
	base, parent := t.start()
	if change.Notes, err = t.stage(); err != nil {
		return Change{}, err
	}
	stats, err := g.fileStats("diff-index", "--cached", base)
	if err != nil {
		return Change{}, err
	}
	if len(stats) == 0 {
		if parent != base { // the worker has undone the user's commits, which must not be lost
			err = t.set.register("branch", "--force", t.branch+".undone", parent)
		}
		if err == nil {
			err = t.set.changeBranch("-D", t.branch)
		}
		return change, err
	}
	tree, err := g.run("write-tree")
	if err != nil {
		return Change{}, err
	}
	g.stdin = t.set.commitMessage(t.values.Item)
	if change.Commit, err = g.run("commit-tree", tree, "-p", parent); err != nil {
		return Change{}, err
	}
	// refused if the user has it checked out
	if err := t.set.register("branch", "--force", t.branch, change.Commit); err != nil {
		return Change{}, err
	}
	change.Branch = t.branch
	change.Size = sizeOf(stats)
	change.Files = pathsOf(stats)
	flags, err := t.flags(change.Commit, stats)
	change.Notes = append(flags, change.Notes...)
	return change, err
}

func (s *Set) commitMessage(item string) string {
	return fmt.Sprintf("Sweep %s\n\nMade by fleettop in sweep %s.\n", item, s.id)
}

// stage adds what the worker wrote to the index, and says what it leaves out.
func (t Tree) stage() (notes []string, err error) {
	left, err := t.leftovers()
	if err != nil {
		return nil, err
	}
	changed, err := t.list("--others", "--modified")
	if err != nil {
		return nil, err
	}
	var own, others, repositories []string
	for _, file := range changed {
		switch path := filepath.Join(t.Path, file); {
		case strings.HasSuffix(file, "/"):
			repositories = append(repositories, file)
		case isPlaceholder(path):
		case left.has(file) && !left.olderThan(path):
			// a link to the checkout's dependencies is no part of any change
			if _, err := os.Readlink(path); err != nil {
				others = append(others, file)
			}
		default:
			own = append(own, file)
		}
	}
	if len(own) > 0 {
		g := t.set.in(t.Path)
		g.stdin = strings.Join(own, "\x00")
		if _, err := g.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
			return nil, err
		}
	}
	kept, err := t.keepUncommittable(left, repositories)
	if len(kept) > 0 {
		notes = append(notes, fmt.Sprintf("not on the branch, being ignored by git or in a submodule: %s; kept in %s",
			humanize.Some(kept), t.keptDir()))
	}
	if len(others) > 0 {
		notes = append(notes, "not on the branch, being the work of setup or verify: "+humanize.Some(others))
	}
	return notes, err
}

// isPlaceholder recognises the empty files that the sandbox puts in a worktree, and leaves there if it is cut short.
func isPlaceholder(path string) bool {
	names := []string{
		".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".gitconfig", ".gitmodules",
		".idea", ".vscode", ".mcp.json", ".ripgreprc", ".claude",
	}
	if !slices.Contains(names, filepath.Base(path)) && filepath.Base(filepath.Dir(path)) != ".claude" {
		return false
	}
	info, err := os.Lstat(path)
	return err == nil && info.Size() == 0
}
