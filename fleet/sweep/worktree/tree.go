package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet/sweep/child"
	"fleettop/internal/atomicfile"
	"fleettop/internal/humanize"
)

// Tree is one item's worktree. Its path is the same each time, so that its sessions can be resumed.
type Tree struct {
	set    *Set
	item   string
	Path   string
	branch string
}

// Tree returns the worktree of the item at an index, which need not exist.
func (s *Set) Tree(index int, item string) Tree {
	words := strings.FieldsFunc(item, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	number, slug := strconv.Itoa(index+1), strings.Join(words, "-")
	name := strings.TrimSuffix(number+"-"+strings.TrimPrefix(slug[max(0, len(slug)-40):], "-"), "-")
	return Tree{set: s, item: item, Path: filepath.Join(s.dir, number), branch: s.branch(name)}
}

// Dir is the folder in which its workers run.
func (t Tree) Dir() string { return filepath.Join(t.Path, t.set.repo.Prefix) }

// marker exists while the worktree is whole and may hold work. It lists the files that setup
// and verify left there, which are no part of the change.
func (t Tree) marker() string { return t.Path + ".ready" }

// Exists reports whether the worktree is ready for a worker.
func (t Tree) Exists() bool {
	_, marked := os.Stat(t.marker())
	_, present := os.Stat(t.Path)
	return marked == nil && present == nil
}

// Create checks out the item's branch or, if it has none, the sweep's commit, and runs setup.
func (t Tree) Create(ctx context.Context, setup string) error {
	from := t.set.repo.Commit
	if t.set.has(t.branch) {
		from = "refs/heads/" + t.branch
	}
	err := t.set.add(t.Path, from)
	if err == nil {
		err = os.MkdirAll(t.Dir(), 0o777)
	}
	if err == nil && setup != "" {
		if err = t.shell(ctx, setup); err != nil {
			err = fmt.Errorf("setup failed: %w", err)
		}
	}
	if err == nil {
		err = t.mark()
	}
	if err != nil {
		return errors.Join(err, t.set.remove(t.Path))
	}
	return nil
}

// Verify runs a command in a worktree that has just been saved.
func (t Tree) Verify(ctx context.Context, command string) (rejection, err error) {
	rejection = t.shell(ctx, command)
	return rejection, t.mark()
}

// shell passes the item in a variable, so that it is never read as shell.
func (t Tree) shell(ctx context.Context, command string) error {
	const word = `"$FLEETTOP_ITEM"`
	cmd := child.Shell(ctx, t.Dir(), strings.NewReplacer(`"{item}"`, word, `'{item}'`, word, "{item}", word).Replace(command))
	cmd.Env = append(child.WithoutRepo(cmd.Environ()), "FLEETTOP_ITEM="+t.item, "FLEETTOP_CHECKOUT="+t.set.repo.Top)
	var output child.Tail
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := child.Run(cmd); err != nil {
		return fmt.Errorf("`%s`: %s", command, output.Explain(err))
	}
	return nil
}

func (t Tree) untracked() ([]string, error) {
	return t.set.in(t.Path).paths("ls-files", "-z", "--others", "--exclude-standard")
}

func (t Tree) mark() error {
	files, err := t.untracked()
	if err != nil {
		return err
	}
	slices.Sort(files)
	return atomicfile.Write(t.marker(), []byte(strings.Join(files, "\x00")), atomicfile.Private)
}

// Save makes the item's branch one commit that holds all its work. It returns the branch and
// the size of the change, which are empty if there is none.
func (t Tree) Save() (branch, size string, err error) {
	g, base := t.set.in(t.Path), t.set.repo.Commit
	if err := t.stage(); err != nil {
		return "", "", err
	}
	stat, err := g.run("diff-index", "--cached", "--numstat", "-M", base)
	if err != nil {
		return "", "", err
	}
	if stat == "" {
		if t.set.has(t.branch) {
			err = t.set.register("branch", "-D", t.branch)
		}
		return "", "", err
	}
	tree, err := g.run("write-tree")
	if err != nil {
		return "", "", err
	}
	g.stdin = fmt.Sprintf("Sweep %s\n\nMade by fleettop in sweep %s.\n", t.item, t.set.id)
	commit, err := g.run("commit-tree", tree, "-p", base)
	if err == nil {
		err = t.set.register("branch", "--force", t.branch, commit) // refused if the user has it checked out
	}
	return t.branch, sizeOf(stat), err
}

func (t Tree) stage() error {
	g := t.set.in(t.Path)
	listed, err := os.ReadFile(t.marker())
	if err != nil {
		return err
	}
	leftovers := splitPaths(string(listed))
	files, err := t.untracked()
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		_, found := slices.BinarySearch(leftovers, file)
		return found
	})
	if _, err = g.run("add", "--update"); err == nil && len(files) > 0 {
		g.stdin = strings.Join(files, "\x00")
		_, err = g.run("add", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	return err
}

func sizeOf(numstat string) string {
	var files, added, removed int
	for line := range strings.Lines(numstat) {
		var plus, minus int
		_, _ = fmt.Sscan(line, &plus, &minus) // a binary file has dashes
		files, added, removed = files+1, added+plus, removed+minus
	}
	return fmt.Sprintf("%s +%d -%d", humanize.Plural(files, "file"), added, removed)
}

// Close saves the worktree and then removes it. One that cannot be saved is kept.
func (t Tree) Close() (branch, size string, err error) {
	if branch, size, err = t.Save(); err != nil {
		return "", "", fmt.Errorf("cannot commit the change, which stays in %s: %w", t.Path, err)
	}
	if os.Remove(t.marker()) == nil {
		_ = t.set.remove(t.Path) // the work is safe, and files that setup made read-only must not fail it
	}
	return branch, size, nil
}

// add checks out a commit at a path, in place of whatever a crash left half made there.
func (s *Set) add(path, commit string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	err := s.register("worktree", "add", "--force", "--force", "--detach", "--no-checkout", path, commit)
	if err == nil {
		_, err = s.in(path).run("reset", "--hard", "--quiet")
	}
	return err
}

func (s *Set) remove(path string) error {
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return s.register("worktree", "remove", "--force", path)
}
