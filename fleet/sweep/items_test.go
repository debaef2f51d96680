package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestReadItemsAsPeopleSaveThem(t *testing.T) {
	want := []string{"a b", "é"}
	for _, list := range []string{
		"a b\né", "\ufeffa b\r\n\r\n  é\t\r\n", "a b\ré\r", "a b\x00é\x00", "a b\n\ufeffé\n", "\xff\xfea\x00 \x00b\x00\r\x00\n\x00\xe9\x00",
	} {
		if items, err := ReadItems(strings.NewReader(list)); err != nil || !slices.Equal(items, want) {
			t.Errorf("%q gave %q, %v", list, items, err)
		}
	}
	if _, _, err := distinct([]string{"a", "caf\xe9"}); err == nil || !strings.Contains(err.Error(), "item 2") {
		t.Errorf("a list in Latin-1 gave %v", err)
	}
}

func TestGlobMatchesAsAShellDoes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my [project]")
	for _, path := range []string{"src/a.js", "src/deep/b.js", "src/.hidden.js", ".git/c.js", "../beside/d.js"} {
		if _, err := createFree(filepath.Join(dir, path)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("..", dir+"/src/loop"); err != nil {
		t.Fatal(err)
	}
	for glob, want := range map[string]string{
		"**/*.js": "src/a.js src/deep/b.js", "./src/*.js": "src/a.js", "src/d*/": "src/deep", "src/.h*": "src/.hidden.js",
		"../beside/*": "../beside/d.js", "src/{a,z}.js": "src/a.js", "src": "src", "src/l*/": "src/loop",
	} {
		if items, err := globItems(t.Context(), glob, dir); err != nil || strings.Join(items, " ") != want {
			t.Errorf("%s gave %q, %v; want %s", glob, items, err, want)
		}
	}
}
