package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"fleettop/internal/humanize"
	"fleettop/internal/paths"
)

// fileStat is one file of a change.
type fileStat struct {
	path           string
	from           string // its old path, if it was renamed
	added, removed int
}

// fileStats runs a command that compares trees.
func (g git) fileStats(command string, args ...string) (stats []fileStat, err error) {
	fields, err := g.paths(append([]string{command, "-z", "--numstat", "-M"}, args...)...)
	for len(fields) > 0 && err == nil {
		parts := strings.SplitN(fields[0], "\t", 3)
		stat := fileStat{path: parts[len(parts)-1]}
		stat.added, _ = strconv.Atoi(parts[0]) // a binary file has dashes
		stat.removed, _ = strconv.Atoi(parts[min(1, len(parts)-1)])
		if fields = fields[1:]; stat.path == "" && len(fields) >= 2 {
			stat.from = fields[0]
			stat.path = fields[1]
			fields = fields[2:]
		}
		stats = append(stats, stat)
	}
	return stats, err
}

func sizeOf(stats []fileStat) string {
	var added, removed int
	for _, stat := range stats {
		added += stat.added
		removed += stat.removed
	}
	return fmt.Sprintf("%s +%d -%d", humanize.Plural(len(stats), "file"), added, removed)
}

func pathsOf(stats []fileStat) (paths []string) {
	for _, stat := range stats {
		if stat.from != "" {
			paths = append(paths, stat.from)
		}
		paths = append(paths, stat.path)
	}
	return paths
}

// flags says what in a change a reviewer must not miss.
func (t Tree) flags(commit string, stats []fileStat) (notes []string, err error) {
	var weakened []string
	for _, stat := range stats {
		if !testPath().MatchString(stat.path) && !testPath().MatchString(stat.from) {
			continue
		}
		how, err := t.weakening(commit, stat)
		if err != nil {
			return nil, err
		} else if how != "" {
			weakened = append(weakened, how)
		}
	}
	if len(weakened) > 0 {
		notes = append(notes, "weakens tests: "+humanize.Some(weakened))
	}
	if outside := t.outsideItem(stats); len(outside) > 0 {
		notes = append(notes, "changes files outside the item: "+humanize.Some(outside))
	}
	return notes, nil
}

// outsideItem lists the files that are neither the item nor under it, if it is a path.
func (t Tree) outsideItem(stats []fileStat) (outside []string) {
	item := filepath.Join(t.set.repo.Prefix, t.values.Item)
	within := func(path string) bool { return item == "." || paths.Within(path, item) }
	if _, err := os.Lstat(filepath.Join(t.Path, item)); err != nil && !slices.ContainsFunc(pathsOf(stats), within) {
		return nil
	}
	for _, stat := range stats {
		if !within(stat.path) && !within(stat.from) {
			outside = append(outside, stat.path)
		}
	}
	return outside
}

var (
	testPath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[/._-])(?i:tests?|specs?|e2e)([/._-]|$)|[a-z](Tests?|Spec)\.`)
	})
	checkLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?i)assert|expect|should|\brequire\.|\bt\.(error|fatal|is|equal)|\b(it|test)\(|\b(def|func|fn) test`)
	})
	skipLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\.(skip|only|todo|xfail)|\bx(it|test|describe)\b|` +
			`@(disabled|ignore|skip)|#\[ignore|(assert|expect)\W*(true|1)\b`)
	})
)

// weakening says how a change to a test file makes it check less, if it seems to.
func (t Tree) weakening(commit string, stat fileStat) (string, error) {
	content, missing := os.ReadFile(filepath.Join(t.Path, stat.path))
	switch {
	case os.IsNotExist(missing):
		return stat.path + " is deleted", nil
	case stat.from != "" && !testPath().MatchString(stat.path):
		return stat.from + " is renamed to " + stat.path, nil
	case missing == nil && stat.removed > 0 && strings.TrimSpace(string(content)) == "":
		return stat.path + " is emptied", nil
	}
	base, _ := t.start()
	args := []string{"diff-tree", "-p", "-U0", "-M", base, commit, "--"}
	patch, err := t.set.in(t.Path).run(append(args, pathsOf([]fileStat{stat})...)...)
	var checks, skips int // those added, less those removed
	_, hunks, _ := strings.Cut(patch, "\n@@")
	for line := range strings.Lines(hunks) {
		sign := 0
		code := strings.TrimSpace(line[1:])
		switch {
		// two lines round old code
		case line[0] == '+' && (code == "/*" || code == `"""`) && stat.removed == 0 && stat.added == 2:
			skips++
		case strings.HasPrefix(code, "//"), strings.HasPrefix(code, "# "), strings.HasPrefix(code, "/*"):
		case line[0] == '+':
			sign = 1
		case line[0] == '-':
			sign = -1
		}
		checks += sign * len(checkLine().FindAllString(code, -1))
		skips += sign * len(skipLine().FindAllString(code, -1))
	}
	switch {
	case checks < 0:
		return stat.path + " loses checks", err
	case skips > 0:
		return stat.path + " skips a test or checks nothing", err
	case checks == 0 && stat.removed > 2*stat.added+2,
		checks == 0 && stat.removed > 0 && !checkLine().Match(content) && len(content) < 40:
		return stat.path + " loses much of its code", err
	}
	return "", err
}
