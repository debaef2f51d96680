package planning

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fleettop/fleet/sweep/itemlist"
)

func TestARepeatedRowRunsOnceAndOtherTextIsRefused(t *testing.T) {
	rows := [][]string{{"a", "1"}, {"a", "2"}, {"a", "1"}}
	list, repeated, err := distinct(itemlist.List{
		Items: []string{"a", "a", "a"}, Columns: []string{"file", "line"}, Rows: rows,
	})
	if err != nil || len(list.Rows) != 2 || !slices.Equal(repeated, []string{"a"}) {
		t.Errorf("got %+v, %q, %v", list, repeated, err)
	}
	if _, _, err := distinct(itemlist.List{Items: []string{"a", "caf\xe9"}}); err == nil ||
		!strings.Contains(err.Error(), "item 2") {
		t.Errorf("a list in Latin-1 gave %v", err)
	}
}

func TestGlobMatchesAsAShellDoes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my [project]")
	for _, path := range []string{"src/a.js", "src/deep/b.js", "src/.hidden.js", ".git/c.js", "../beside/d.js"} {
		if _, err := CreateFree(filepath.Join(dir, path)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("..", dir+"/src/loop"); err != nil {
		t.Fatal(err)
	}
	for glob, want := range map[string]string{
		"**/*.js": "src/a.js src/deep/b.js", "./src/*.js": "src/a.js", "src/d*/": "src/deep",
		"src/.h*":     "src/.hidden.js",
		"../beside/*": "../beside/d.js", "src/{a,z}.js": "src/a.js", "src": "src", "src/l*/": "src/loop",
	} {
		if items, err := globItems(t.Context(), glob, dir); err != nil || strings.Join(items, " ") != want {
			t.Errorf("%s gave %q, %v; want %s", glob, items, err, want)
		}
	}
}
