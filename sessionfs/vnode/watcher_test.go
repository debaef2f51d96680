package vnode

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"fleettop/internal/atomicfile"
	"fleettop/internal/dev/testenv"
)

type rig struct {
	*Watcher
	t        *testing.T
	dir      string
	reported sync.Map
}

func newRig(t *testing.T, share int) *rig {
	r := &rig{t: t, dir: t.TempDir()}
	var err error
	r.Watcher, err = New(func(path string, _ bool) { r.reported.Store(path, true) })
	testenv.Check(t, err)
	t.Cleanup(func() { _ = r.Close() })
	r.locked(func() { r.share = share })
	return r
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) append(names ...string) {
	for _, name := range names {
		file, err := os.OpenFile(filepath.Join(r.dir, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		testenv.Check(r.t, err)
		_, err = file.WriteString("line\n")
		testenv.Check(r.t, errors.Join(err, file.Close()))
	}
}

// want waits for a report of each name, and then forgets all reports.
func (r *rig) want(names ...string) {
	r.t.Helper()
	for _, name := range names {
		testenv.WaitFor(r.t, "a report of "+name, func() bool {
			_, found := r.reported.Load(filepath.Join(r.dir, name))
			return found
		})
	}
	r.reported.Clear()
}

func agents(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("agent-", i, ".jsonl"))
	}
	return names
}

func TestEveryChangeIsReportedWhateverTheShare(t *testing.T) {
	for _, share := range []int{0, 1, 8, 64} {
		t.Run(fmt.Sprint(share), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, share)
			r.append("old")
			lastYear := time.Now().AddDate(-1, 0, 0)
			testenv.Check(t, os.Chtimes(filepath.Join(r.dir, "old"), lastYear, lastYear))
			testenv.Check(t, r.Add(r.dir))
			for range 2 {
				r.append(agents(100)...)
				r.want(agents(100)...)
			}
			r.append("old")
			r.want("old")
			testenv.Check(t, atomicfile.WriteVolatile(filepath.Join(r.dir, "old"), nil, 0o600))
			r.want("old")
			r.GiveBack()
			r.append("old", "new")
			r.want("old", "new")
			testenv.Check(t, os.Remove(filepath.Join(r.dir, "new")))
			r.want("new")
			r.locked(func() {
				if len(r.open) > share/2 {
					t.Errorf("it holds %d descriptors", len(r.open))
				}
			})
			testenv.Check(t, os.RemoveAll(r.dir))
			r.want("")
			r.locked(func() {
				if len(r.open)+len(r.folders)+len(r.due) > 0 {
					t.Errorf("it still has %v, %v and %v", r.open, r.folders, r.due)
				}
			})
		})
	}
}

func TestAFolderOfAgentsIsNotListedForEachOne(t *testing.T) {
	r := newRig(t, 16)
	r.append(agents(2000)...)
	testenv.Check(t, r.Add(r.dir))
	began := time.Now()
	more := agents(2500)[2000:]
	r.append(more...)
	r.want(more...)
	r.locked(func() {
		if most := 2 + int(time.Since(began)/(2000*listRest)); r.listings > most {
			t.Errorf("%d listings, want at most %d", r.listings, most)
		}
	})
}

func TestOnlyAFoldersOwnPlainFilesAreOpened(t *testing.T) {
	r := newRig(t, 16)
	elsewhere := filepath.Join(t.TempDir(), "settings.json")
	r.append(".credentials.json", "own")
	testenv.Check(t, errors.Join(os.WriteFile(elsewhere, nil, 0o600), os.Symlink(elsewhere, r.dir+"/link"),
		os.Mkdir(r.dir+"/folder", 0o700), unix.Mkfifo(r.dir+"/pipe", 0o600), r.Add(r.dir)))
	r.locked(func() {
		for _, e := range r.open {
			if e.path != r.dir && e.path != r.dir+"/own" {
				t.Errorf("it opened %s", e.path)
			}
		}
	})
	testenv.Check(t, os.WriteFile(elsewhere, []byte("{}"), 0o600))
	r.want("link")
}
