package paths

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFolderIsFoundInAnySpelling(t *testing.T) {
	real := filepath.Join(t.TempDir(), "shop")
	link := filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Mkdir(real, 0o700), os.Symlink(real, link)); err != nil {
		t.Fatal(err)
	}
	for _, spellings := range [][2]string{{real, link}, {link, real}, {real, real}} {
		if rest, found := Below(spellings[0]+"/not/yet", spellings[1]); rest != "not/yet" || !found {
			t.Errorf("%v gives %q, %v", spellings, rest, found)
		}
		if !Same(spellings[0], spellings[1]) || Inside(spellings[0]+"-2/file", spellings[1]) {
			t.Errorf("%v are not the same, or take in a neighbour", spellings)
		}
	}
}
