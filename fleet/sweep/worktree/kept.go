package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// keptDir holds what the item's workers wrote and no commit can hold.
func (t Tree) keptDir() string { return filepath.Join(t.set.keptDir(), filepath.Base(t.Path)) }

func (s *Set) keptDir() string { return filepath.Join(filepath.Dir(s.dir), "kept") }

// keepUncommittable keeps the worker's files that git ignores or that lie in another repository, and lists all
// that are kept.
func (t Tree) keepUncommittable(left leftovers, repositories []string) ([]string, error) {
	ignored, err := t.list("--others", "--ignored", "--directory")
	if err != nil {
		return nil, err
	}
	submodules, err := submodulesIn(t.Path)
	if err != nil {
		return nil, err
	}
	for _, top := range slices.Concat(ignored, submodules, repositories) {
		for _, file := range filesUnder(t.Path, top) {
			if path := filepath.Join(t.Path, file); left.olderThan(path) && !isPlaceholder(path) {
				err = errors.Join(err, link(path, filepath.Join(t.keptDir(), file)))
			}
		}
	}
	return filesUnder(t.keptDir(), "."), err
}

// restoreKept puts those files back for a worker that goes on.
func (t Tree) restoreKept() (err error) {
	for _, file := range filesUnder(t.keptDir(), ".") {
		err = errors.Join(err, link(filepath.Join(t.keptDir(), file), filepath.Join(t.Path, file)))
	}
	return err
}

// filesUnder lists the files and links at or under a path, relative to root, without git's own.
func filesUnder(root, path string) (files []string) {
	_ = filepath.WalkDir(filepath.Join(root, path), func(found string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() != ".git" && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink):
			files = append(files, strings.TrimPrefix(found, root+"/"))
		}
		return nil
	})
	return files
}

// link gives a file a second name, which costs nothing however large a build's output is.
func link(from, to string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.RemoveAll(to)); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	return os.Link(from, to)
}
