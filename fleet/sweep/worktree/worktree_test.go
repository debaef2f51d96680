package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fleettop/fleet"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newSet makes a repository, of a user who has not told git their name, and a sweep in its folder app.
func newSet(t *testing.T) (*Set, git) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	g := git{dir: t.TempDir()}
	must(g.run("init"))
	must(g.run("config", "user.useConfigOnly", "true"))
	write(filepath.Join(g.dir, "app/kept"), "one\n")
	must(g.run("add", "."))
	must(g.run("-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "first"))
	return NewSet(*must(Find(g.dir + "/app")), "sw1", t.TempDir()), g
}

func write(path, text string) {
	must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func TestAChangeHoldsTheWorkersFilesAlone(t *testing.T) {
	set, g := newSet(t)
	const item = `-a "b"; $(touch c)/..é.lock`
	tree := set.Tree(0, item)
	must(0, tree.Create(t.Context(), `printf %s {item} > from-setup`))
	if got := must(os.ReadFile(tree.Dir() + "/from-setup")); string(got) != item {
		t.Errorf("setup saw the item as %q", got)
	}
	write(tree.Dir()+"/*new", "a\nb\n")
	must(0, os.Remove(tree.Dir()+"/kept"))
	branch, size, err := tree.Close()
	if files, _ := g.run("diff", "--name-only", "HEAD", branch); err != nil || size != "2 files +2 -1" || files != "app/*new\napp/kept" || tree.Exists() {
		t.Fatalf("%s (%s) changes %q: %v", branch, size, files, err)
	}
	for _, want := range []string{"fleettop-sw1/all", "fleettop-sw1/all-2"} {
		if applied := must(set.Apply(t.Context(), []fleet.SweepItem{{Item: item, Branch: branch}})); applied.Branch != want || len(applied.Items) != 1 {
			t.Errorf("got %+v, want one item on %s", applied, want)
		}
	}
}

func TestAHalfMadeWorktreeIsNotTakenForWork(t *testing.T) {
	set, _ := newSet(t)
	tree := set.Tree(0, "a")
	must(0, set.register("worktree", "add", "--detach", "--no-checkout", tree.Path))
	if tree.Exists() {
		t.Fatal("a worktree with no files counts as ready")
	}
	must(0, tree.Create(t.Context(), ""))
	if branch, _, err := tree.Close(); branch != "" || err != nil {
		t.Errorf("an untouched worktree left the branch %q: %v", branch, err)
	}
}

func TestWorkThatCannotBeCommittedIsKept(t *testing.T) {
	set, g := newSet(t)
	tree := set.Tree(0, "a")
	must(g.run("checkout", "-b", tree.branch))
	must(0, tree.Create(t.Context(), ""))
	write(tree.Dir()+"/new", "work")
	if _, _, err := tree.Close(); err == nil || !strings.Contains(err.Error(), tree.Path) || !tree.Exists() || must(g.run("status", "--short")) != "" {
		t.Errorf("with the item's branch checked out by the user: %v", err)
	}
}
