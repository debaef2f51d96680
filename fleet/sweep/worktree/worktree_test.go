package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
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
	return NewSet(*must(Find(g.dir + "/app")), "sw1", t.TempDir()+"/worktrees"), g
}

func write(path, text string) {
	must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func TestAChangeHoldsTheWorkersFilesAlone(t *testing.T) {
	set, g := newSet(t)
	const item = `-a "b"; $(touch c)/..é.lock`
	tree := set.Tree(0, spec.Values{Item: item})
	must(0, tree.Create(t.Context(), `printf %s {item} > from-setup`))
	if got := must(os.ReadFile(tree.Dir() + "/from-setup")); string(got) != item {
		t.Errorf("setup saw the item as %q", got)
	}
	write(tree.Dir()+"/*new", "a\nb\n")
	must(0, os.Remove(tree.Dir()+"/kept"))
	change, err := tree.Close()
	branch, size := change.Branch, change.Size
	files, _ := g.run("diff", "--name-only", "HEAD", branch)
	if err != nil || size != "2 files +2 -1" || files != "app/*new\napp/kept" || tree.Exists() {
		t.Fatalf("%s (%s) changes %q: %v", branch, size, files, err)
	}
	for _, want := range []string{"fleettop-sw1/all", "fleettop-sw1/all-2"} {
		applied := must(set.Apply(t.Context(), []fleet.SweepItem{{Item: item, Branch: branch}}))
		if applied.Branch != want || len(applied.Items) != 1 {
			t.Errorf("got %+v, want one item on %s", applied, want)
		}
	}
}

func TestAHalfMadeWorktreeIsNotTakenForWork(t *testing.T) {
	set, _ := newSet(t)
	tree := set.Tree(0, spec.Values{Item: "a"})
	must(0, set.register("worktree", "add", "--detach", "--no-checkout", tree.Path))
	if tree.Exists() {
		t.Fatal("a worktree with no files counts as ready")
	}
	must(0, tree.Create(t.Context(), ""))
	if change, err := tree.Close(); change.Branch != "" || err != nil {
		t.Errorf("an untouched worktree left the branch %q: %v", change.Branch, err)
	}
}

func TestWorkThatCannotBeCommittedIsKept(t *testing.T) {
	set, g := newSet(t)
	tree := set.Tree(0, spec.Values{Item: "a"})
	must(g.run("checkout", "-b", tree.branch))
	must(0, tree.Create(t.Context(), ""))
	write(tree.Dir()+"/new", "work")
	_, err := tree.Close()
	if err == nil || !strings.Contains(err.Error(), tree.Path) || !tree.Exists() ||
		must(g.run("status", "--short")) != "" {
		t.Errorf("with the item's branch checked out by the user: %v", err)
	}
}

// worked runs setup in a new worktree, writes files as a worker would, and returns the worktree.
func worked(t *testing.T, set *Set, index int, item, setup string, files map[string]string) Tree {
	tree := set.Tree(index, spec.Values{Item: item})
	must(0, tree.Create(t.Context(), setup))
	for name, text := range files {
		path, later := filepath.Join(tree.Dir(), name), time.Now().Add(time.Millisecond)
		write(path, text)
		must(0, os.Chtimes(path, later, later)) // file times are coarse
	}
	time.Sleep(10 * time.Millisecond)
	return tree
}

func commitFiles(g git, files map[string]string) {
	for name, text := range files {
		write(filepath.Join(g.dir, name), text)
	}
	must(g.run("add", "."))
	must(g.run("-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "more"))
}

func TestWhatAWorkerWroteIsOnItsBranchOrKeptAndNamed(t *testing.T) {
	set, g := newSet(t)
	commitFiles(g, map[string]string{".gitignore": "lib/\n", "app/lock": "old\n", "app/style": "old\n"})
	must(g.run("update-index", "--add", "--cacheinfo", "160000,"+set.repo.Commit+",app/sub"))
	must(g.run("-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "submodule"))
	set.repo.Commit = must(g.run("rev-parse", "HEAD"))

	const setup = "mkdir lib; echo a > lib/dep; echo a > lib/patched; echo a > generated; echo a > edited; " +
		"echo new > lock; git init -q nested"
	tree := worked(t, set, 0, "kept", setup, map[string]string{
		"kept": "two\n", "edited": "b\n", "lib/patched": "b\n", "sub/notes": "b\n", "nested/file": "b\n", ".bashrc": "",
	})
	verification := must(tree.Verify(t.Context(), "echo new > style; echo a > lib/cache"))
	if !slices.Equal(verification.Changed, []string{"app/style"}) {
		t.Errorf("verify is said to have changed %q", verification.Changed)
	}
	change := must(tree.Close())
	if want := []string{"app/edited", "app/kept", "app/style"}; !slices.Equal(change.Files, want) {
		t.Errorf("the branch holds %q, want %q", change.Files, want)
	}
	notes := strings.Join(change.Notes, "\n")
	for _, want := range []string{
		"submodule: app/lib/patched, app/nested/file, app/sub/notes; kept in", "verify: app/generated, app/lock",
		"outside the item: app/edited, app/style",
	} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	must(0, tree.Create(t.Context(), ""))
	if got := must(os.ReadFile(tree.Dir() + "/lib/patched")); string(got) != "b\n" {
		t.Errorf("a worker that goes on finds %q", got)
	}
}

func TestAWeakenedTestIsFlagged(t *testing.T) {
	const test = "test('adds', () => {\n  expect(add(1, 2)).toBe(3)\n  expect(add(0, 0)).toBe(0)\n})\n"
	set, g := newSet(t)
	commitFiles(g, map[string]string{"app/add.test.js": test})
	set.repo.Commit = must(g.run("rev-parse", "HEAD"))
	for text, want := range map[string]string{
		"\n":                       "is emptied",
		"test('adds', () => {})\n": "loses checks",
		strings.ReplaceAll(test, "  expect", "// expect"):                "loses checks",
		strings.Replace(test, "})\n", "})\nit.skip('b')\n", 1):           "skips a test",
		strings.Replace(test, "add(1, 2)).toBe(3", "true).toBe(true", 1): "checks nothing",
		strings.ReplaceAll(test, "add(", "sum("):                         "",
		test + test:                                                      "",
	} {
		change := must(worked(t, set, 0, "add.test.js", "", map[string]string{"add.test.js": text}).Close())
		if got := strings.Join(change.Notes, ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q has the notes %q, want %q", text, got, want)
		}
		must(g.run("branch", "-D", change.Branch))
	}
}

func TestApplyAndRemovalFollowWhatTheUserDidToTheBranches(t *testing.T) {
	set, g := newSet(t)
	began := time.Now()
	var items []fleet.SweepItem
	for i, name := range []string{"plain", "deleted", "merged", "rebased", "reset", "left"} {
		change := must(worked(t, set, i, name, "", map[string]string{name: "work\n"}).Close())
		items = append(items, fleet.SweepItem{Item: name, Branch: change.Branch, Commit: change.Commit})
	}
	trunk := must(g.run("branch", "--show-current"))
	commitFiles(g, map[string]string{"later": "a\n"})
	user := set.in(g.dir)
	for _, args := range [][]string{
		{"branch", "-D", items[1].Branch}, {"checkout", items[2].Branch}, {"merge", "--no-edit", trunk},
		{"rebase", trunk, items[3].Branch}, {"branch", "-f", items[4].Branch, set.repo.Commit},
	} {
		must(user.run(args...))
	}
	commitFiles(g, map[string]string{"app/by-hand": "a\n"})
	if err := set.Remove(must(set.Branches())); err == nil {
		t.Error("a branch that is checked out was deleted")
	}
	must(g.run("checkout", trunk))

	applied := must(set.Apply(t.Context(), items[:5]))
	files := must(g.run("diff", "--name-only", set.repo.Commit, applied.Branch))
	if files != "app/by-hand\napp/merged\napp/plain\napp/rebased" || len(applied.Missing) != 2 {
		t.Errorf("%+v changes %q", applied, files)
	}
	diff, remark, err := set.Diff(&items[3])
	if err != nil || !strings.Contains(diff, "by-hand") || strings.Contains(diff, "later") || remark == "" {
		t.Errorf("the diff of an edited branch is %q, %q, %v", diff, remark, err)
	}
	lost := must(set.OnlyCopies(must(set.Branches()), began))
	if !slices.Equal(lost, []string{"the branch " + items[5].Branch}) {
		t.Errorf("the work that is nowhere else is %q", lost)
	}
	must(0, set.Remove(must(set.Branches())))
	if left := must(g.run("branch", "--list", "fleettop-*")); strings.TrimSpace(left) != applied.Branch {
		t.Errorf("the branches left are %q", left)
	}
}

func TestVerifySeesTheChangeAsUnstagedAndCannotUndoIt(t *testing.T) {
	set, _ := newSet(t)
	tree := worked(t, set, 0, "kept", "", map[string]string{"kept": "two\n", "new": "a\n"})
	seen := must(tree.Verify(t.Context(), "git diff --name-only"))
	if seen.Output != "app/kept\napp/new" || len(seen.Changed) > 0 {
		t.Errorf("verify gave %+v", seen)
	}
	_, err := tree.Verify(t.Context(), "git reset -q --hard; rm -f new")
	if err == nil || !strings.Contains(err.Error(), "undid") {
		t.Errorf("a verify that undoes the change gave %v", err)
	}
	if change := must(tree.Close()); len(change.Files) != 2 {
		t.Errorf("the branch holds %q", change.Files)
	}
}

func TestWorkGoesOnTopOfTheUsersCommitsAndTakesNoSecretOfSetups(t *testing.T) {
	set, g := newSet(t)
	commitFiles(g, map[string]string{"app/.gitignore": ".env\n"})
	set.repo.Commit = must(g.run("rev-parse", "HEAD"))
	first := must(worked(t, set, 0, "a", "", map[string]string{"a": "one\n"}).Close())
	items := []fleet.SweepItem{{Item: "a", Branch: first.Branch}}
	trunk := must(g.run("branch", "--show-current"))
	commitFiles(g, map[string]string{"later": "a\n"})
	must(set.in(g.dir).run("rebase", trunk, first.Branch))
	if set.CheckRetry(items, true) == nil {
		t.Error("a branch that is checked out can be retried")
	}
	rebased := must(g.run("rev-parse", "HEAD"))
	must(g.run("checkout", trunk))

	second := must(worked(t, set, 0, "a", "echo secret > .env", map[string]string{".gitignore": "other\n"}).Close())
	parent := must(g.run("rev-parse", second.Commit+"^"))
	if parent != rebased || !slices.Equal(second.Files, []string{"app/.gitignore", "app/a"}) {
		t.Errorf("the change is %q on %s, and the user left %s", second.Files, parent, rebased)
	}
	must(g.run("branch", "-D", first.Branch))
	if set.CheckRetry(items, true) == nil || set.CheckRetry(items, false) != nil {
		t.Error("with its branch gone, an item can only start afresh")
	}
}
