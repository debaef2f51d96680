package sessionfs_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/model"
	"fleettop/fleet/price"
	"fleettop/internal/xdg"
	"fleettop/sessionfs"
	"fleettop/sessionfs/digest"
)

func TestMain(m *testing.M) {
	// Seeded and short unless the command line says otherwise.
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "60"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

type sampleFile struct {
	path string // below the Claude folder
	data []byte
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// drawSet picks one of the sets in testdata and returns its transcripts and meta files.
func drawSet(t *rapid.T) []sampleFile {
	sets, err := filepath.Glob("../testdata/*/*/claude")
	must(t, err)
	sets = slices.DeleteFunc(sets, func(set string) bool { return strings.Contains(set, "default-cap") })
	set := rapid.SampledFrom(sets).Draw(t, "set")
	var files []sampleFile
	must(t, fs.WalkDir(os.DirFS(set), "projects", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(set, path))
		files = append(files, sampleFile{path, data})
		return err
	}))
	return files
}

type scratch struct {
	t          *rapid.T
	root, home string
}

func newScratch(t *rapid.T) scratch {
	home, err := os.MkdirTemp("", "fleettop-property-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	return scratch{t, filepath.Join(home, "claude"), home}
}

func (s scratch) engine(cache string) *engine.Engine {
	dirs := xdg.Dirs{Config: filepath.Join(s.home, "config"), State: filepath.Join(s.home, "state"), Cache: cache}
	return engine.New(local.Options{Roots: []string{s.root}, Dirs: dirs, ReadOnly: true})
}

// write changes a file in place, until its time of change shows it.
func (s scratch) write(path string, data []byte, mode int) {
	path = filepath.Join(s.root, path)
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	var before, after unix.Stat_t
	_ = unix.Stat(path, &before)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	must(s.t, err)
	_, err = file.Write(data)
	must(s.t, err)
	for must(s.t, unix.Stat(path, &after)); after.Ctim == before.Ctim &&
		after.Size == before.Size; must(s.t, unix.Stat(path, &after)) {
		must(s.t, file.Chmod(0o600))
	}
	must(s.t, file.Close())
}

// describe writes out everything that a snapshot says of the files.
func describe(t rapid.TB, snapshot *fleet.Snapshot) string {
	text, err := json.MarshalIndent(fleet.Snapshot{
		Sessions: snapshot.Sessions, Total: snapshot.Total, Unpriced: snapshot.Unpriced, Damage: snapshot.Damage,
	}, "", " ")
	must(t, err)
	text = regexp.MustCompile(`"Revision": \d+`).ReplaceAll(text, nil)
	return strings.ReplaceAll(string(text), "[]", "null")
}

func load(t rapid.TB, e *engine.Engine) *fleet.Snapshot {
	snapshot, err := e.Load(context.Background())
	must(t, err)
	return snapshot
}

func same(t rapid.TB, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("after\n%s\ngot  %s\nwant %s",
				strings.Join(gotLines[max(0, i-12):i], "\n"), gotLines[i], wantLines[i])
		}
	}
	if got != want {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}

func TestAnySplitIntoAppendsGivesTheSameFleet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, left := newScratch(t), drawSet(t)
		follower := s.engine("")
		for len(left) > 0 {
			i := rapid.IntRange(0, len(left)-1).Draw(t, "file")
			file := &left[i]
			size := min(len(file.data), 1+rapid.IntRange(0, len(file.data)).Draw(t, "size")+len(file.data)/8)
			s.write(file.path, file.data[:size], os.O_APPEND)
			file.data = file.data[size:]
			if len(file.data) == 0 {
				left = slices.Delete(left, i, i+1)
			}
			earlier := follower.Snapshot()
			check := rapid.IntRange(0, 9).Draw(t, "check") == 9
			before := ""
			if check {
				before = describe(t, earlier)
			}
			if now := load(t, follower); check {
				same(t, describe(t, earlier), before) // a published snapshot never changes
				same(t, describe(t, now), describe(t, load(t, s.engine(""))))
			}
		}
		same(t, describe(t, follower.Snapshot()), describe(t, load(t, s.engine(""))))
	})
}

func TestTheOrderOfFilesDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newScratch(t)
		for _, file := range drawSet(t) {
			s.write(file.path, file.data, 0)
		}
		store, batches := sessionfs.NewStore([]string{s.root}, ""), make(chan sessionfs.Batch, 64)
		store.Load(context.Background(), sessionfs.Want{All: true}, func(batch sessionfs.Batch) { batches <- batch })
		close(batches)
		var changes []digest.Change
		for batch := range batches {
			some, _ := store.Adopt(batch)
			changes = append(changes, some...)
		}
		slices.SortFunc(changes, func(a, b digest.Change) int { return strings.Compare(a.New.Path, b.New.Path) })
		build := func(changes []digest.Change) string {
			model := model.New(price.NewList(nil), model.NoEnvironment{})
			for _, change := range changes {
				model.Apply(change)
				model.Update(time.Now())
			}
			return describe(t, model.Snapshot(time.Now()))
		}
		same(t, build(rapid.Permutation(changes).Draw(t, "order")), build(changes))
	})
}

func TestTheCacheNeverChangesAResult(t *testing.T) {
	t.Run("of new files", checkCache)
	t.Run("of settled files", func(t *testing.T) {
		sessionfs.TrustStampsAtOnce(t)
		checkCache(t)
	})
}

func checkCache(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, files := newScratch(t), drawSet(t)
		cache := filepath.Join(s.home, "cache")
		written := make([]int, len(files))
		for i, file := range files {
			written[i] = rapid.IntRange(len(file.data)/2, len(file.data)).Draw(t, "written")
			s.write(file.path, file.data[:written[i]], 0)
		}
		follower := s.engine(cache)
		load(t, follower)
		for range 12 {
			i := rapid.IntRange(0, len(files)-1).Draw(t, "file")
			file := &files[i]
			switch rapid.SampledFrom([]string{
				"append", "rewrite", "truncate", "delete", "cut cache", "spoil cache", "price", "read", "read",
			}).Draw(t, "step") {
			case "append":
				s.write(file.path, file.data[written[i]:], os.O_APPEND)
				written[i] = len(file.data)
			case "rewrite":
				file.data = bytes.Replace(file.data, []byte(`"output_tokens":1`), []byte(`"output_tokens":9`), 3)
				file.data = bytes.Replace(file.data, []byte(`"output_tokens":5`), []byte(`"output_tokens":1`), 3)
				s.write(file.path, file.data[:written[i]], 0)
			case "truncate":
				written[i] /= 2
				s.write(file.path, file.data[:written[i]], os.O_TRUNC)
			case "delete":
				written[i] = 0
				must(t, os.RemoveAll(filepath.Join(s.root, file.path)))
			case "cut cache":
				alterCache(t, cache, func(data []byte) []byte { return data[:len(data)*2/3] })
			case "spoil cache":
				alterCache(t, cache, func(data []byte) []byte {
					return bytes.ReplaceAll(data, []byte("claude-"), []byte("cloudy-"))
				})
			case "price":
				price := fmt.Sprintf("[prices.opus-5-6]\noutput = %[1]d\n[prices.sonnet-4-6]\noutput = %[1]d\n",
					rapid.IntRange(1, 99).Draw(t, "price"))
				s.write("../config/config.toml", []byte(price), os.O_TRUNC)
			case "read":
				want := describe(t, load(t, s.engine("")))
				same(t, describe(t, load(t, s.engine(cache))), want)
				same(t, describe(t, load(t, follower)), want)
			}
		}
		same(t, describe(t, load(t, s.engine(cache))), describe(t, load(t, s.engine(""))))
	})
}

func alterCache(t *rapid.T, dir string, alter func([]byte) []byte) {
	paths, err := filepath.Glob(filepath.Join(dir, "project-*"))
	must(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, alter(data), 0o600))
	}
}
