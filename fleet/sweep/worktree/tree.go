package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fleettop/fleet/sweep/child"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/atomicfile"
	"fleettop/internal/record"
)

// Tree is one item's worktree. Its path is the same each time, so that its sessions can be resumed.
type Tree struct {
	set    *Set
	values spec.Values
	Path   string
	branch string
}

// Tree returns the worktree of the item at an index, which need not exist.
func (s *Set) Tree(index int, values spec.Values) Tree {
	words := strings.FieldsFunc(values.Item, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	number := strconv.Itoa(index + 1)
	slug := strings.Join(words, "-")
	name := strings.TrimSuffix(number+"-"+strings.TrimPrefix(slug[max(0, len(slug)-40):], "-"), "-")
	return Tree{set: s, values: values, Path: filepath.Join(s.dir, number), branch: s.branch(name)}
}

// Dir is the folder in which its workers run.
func (t Tree) Dir() string { return filepath.Join(t.Path, t.set.repo.Prefix) }

// marker exists while the worktree is whole and may hold work. It lists the files that setup
// and verify left there, which are no part of the change. What is newer than it is the worker's.
func (t Tree) marker() string { return t.Path + ".ready" }

// Exists reports whether the worktree is ready for a worker.
func (t Tree) Exists() bool {
	_, marked := os.Stat(t.marker())
	_, present := os.Stat(t.Path)
	return marked == nil && present == nil
}

// Create checks out the item's branch or, if it has none, the sweep's commit, and runs setup.
func (t Tree) Create(ctx context.Context, setup string) error {
	from, err := t.chooseStart()
	if err == nil {
		err = t.set.add(t.Path, from)
	}
	if err == nil {
		err = os.MkdirAll(t.Dir(), 0o777)
	}
	if err == nil && setup != "" {
		if _, err = t.shell(ctx, setup, true); err != nil {
			err = fmt.Errorf("setup failed: %w", err)
		}
	}
	if err == nil {
		err = t.restoreKept()
	}
	if err == nil {
		err = t.markAfterSetup()
	}
	if err != nil {
		return errors.Join(err, t.set.remove(t.Path))
	}
	return nil
}

func (t Tree) shell(ctx context.Context, command string, mayLinger bool) (output string, err error) {
	filled, err := spec.FillCommand(command, t.values.Columns)
	if err != nil {
		return "", err
	}
	cmd := child.Shell(ctx, t.Dir(), filled)
	cmd.Env = append(child.WithoutRepo(cmd.Environ()), "FLEETTOP_CHECKOUT="+t.set.repo.Top)
	cmd.Env = append(cmd.Env, t.values.Environ()...)
	var tail child.Tail
	cmd.Stdout = &tail
	cmd.Stderr = &tail
	err = child.Run(cmd)
	if cmd.Process != nil && !mayLinger {
		_ = cmd.Cancel() // ends what it left running, if it left anything
	}
	if err != nil {
		return tail.String(), fmt.Errorf("`%s`: %s", spec.Fill(command, t.values, ""), tail.Explain(err))
	}
	return tail.String(), nil
}

// startFile exists if the user has made commits on the item's branch, which new work is then put on top of.
func (t Tree) startFile() string { return t.Path + ".start" }

// chooseStart returns the commit to check out.
func (t Tree) chooseStart() (string, error) {
	if err := record.Remove(t.startFile()); err != nil {
		return "", err
	}
	own, exists, err := t.set.spanOf(t.branch)
	if !exists || err != nil {
		return t.set.repo.Commit, err
	}
	message, err := t.set.in(t.set.repo.Top).run("log", "--max-count=1", "--no-show-signature", "--format=%B", own.tip)
	if err != nil || own.single && message == t.set.commitMessage(t.values.Item) {
		return own.tip, err
	}
	return own.tip, atomicfile.Write(t.startFile(), []byte(own.from+" "+own.tip), atomicfile.Private)
}

// start returns the commit from which the item's change is measured, and the parent of its next commit.
func (t Tree) start() (base, parent string) {
	text, _ := os.ReadFile(t.startFile())
	if base, parent, found := strings.Cut(string(text), " "); found {
		return base, parent
	}
	return t.set.repo.Commit, t.set.repo.Commit
}

// Close saves the worktree and then removes it. One that cannot be saved is kept.
func (t Tree) Close() (Change, error) {
	change, err := t.Save()
	if err != nil {
		return Change{}, fmt.Errorf("cannot commit the change, which stays in %s: %w", t.Path, err)
	}
	if os.Remove(t.marker()) == nil {
		_ = os.Remove(t.startFile()) // most have none
		_ = t.set.remove(t.Path)     // the work is safe, and files that setup made read-only must not fail it
	}
	return change, nil
}

// SetAside gives an item's earlier work other names, so that a retry starts from the sweep's commit and nothing is
// lost.
func (t Tree) SetAside(try int) error {
	if t.Exists() {
		if _, err := t.Close(); err != nil {
			return err
		}
	}
	suffix := fmt.Sprint(".try", try)
	if err := os.Rename(t.keptDir(), t.keptDir()+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return t.set.changeBranch("--move", t.branch, t.branch+suffix)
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
