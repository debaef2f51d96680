package history

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/price"
	"fleettop/sessionfs/digest"
)

var damages = flag.Int("damages", 40, "how many kinds of damage to try")

var newYear = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// sessions returns some with 50 responses each, one a day.
func sessions(from, to int) (news News) {
	for n := from; n < to; n++ {
		part := count.Part{Models: []string{"claude-sonnet-4-6"}, Born: newYear.UnixMilli()}
		for day := range 50 {
			at := newYear.AddDate(0, 0, day).UnixMilli()
			part.Responses = append(part.Responses, digest.Response{Key: uint64(1 + 50*n + day), At: at, Output: 1000})
		}
		news.Sessions = append(news.Sessions, &count.Spending{
			ID: fmt.Sprint("s", n), Root: "/claude", Folder: fmt.Sprint("/project-", n, "/"), Parts: []count.Part{part},
		})
	}
	return news
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func totalOf(t *testing.T, s Store) (fleet.Spend, error) {
	t.Helper()
	query := fleet.UsageQuery{By: fleet.ByDay}
	kept, fault := s.Read(t.Context(), []string{"/claude"}, query)
	usage, err := kept.Usage(query, price.NewList(nil))
	must(t, err)
	return usage.Total, fault
}

func expectSessions(t *testing.T, s Store, want int) {
	t.Helper()
	if total, err := totalOf(t, s); err != nil || total.Responses != 50*want {
		t.Fatalf("%d responses, want %d; %v", total.Responses, 50*want, err)
	}
}

func damage(t *testing.T, path string, random *rand.Rand) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	const page = 4096
	at := random.IntN(len(data)/page) * page
	switch random.IntN(6) {
	case 0:
		must(t, os.Remove(path))
		return
	case 1:
		data = data[:random.IntN(len(data))*random.IntN(2)]
	case 2:
		clear(data[at : at+page])
	case 3:
		for i := range page {
			data[at+i] = byte(random.Int())
		}
	case 4: // among a page's header and its first pointers
		data[at+random.IntN(80)] ^= 1 << random.IntN(8)
	case 5:
		data[random.IntN(len(data))] ^= 0xff
	}
	must(t, os.WriteFile(path, data, 0o600))
}

func TestDamageToOneCopyCostsNothing(t *testing.T) {
	for seed := range uint64(*damages) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			s := NewStore(t.TempDir())
			must(t, s.Keep(t.Context(), sessions(0, 30)))
			must(t, s.Keep(t.Context(), sessions(30, 40)))
			for i, path := range []string{s.mainCopy(), s.spareCopy(), s.mainCopy()} {
				damage(t, path, random)
				expectSessions(t, s, 40+i)
				must(t, s.Keep(t.Context(), sessions(40+i, 41+i)))
			}
			expectSessions(t, s, 43)
		})
	}
}

func TestDamageToBothCopiesIsToldAndItsBytesAreKept(t *testing.T) {
	s := NewStore(t.TempDir())
	must(t, s.Keep(t.Context(), sessions(0, 40)))
	for path, lost := range map[string][]string{s.mainCopy(): {"7", "8"}, s.spareCopy(): {"8", "9"}} {
		data, err := os.ReadFile(path)
		must(t, err)
		for _, n := range lost {
			data = bytes.ReplaceAll(data, []byte("/project-"+n+"/"), []byte("/PROJECT-"+n+"/"))
		}
		must(t, os.WriteFile(path, data, 0o600))
	}
	if total, err := totalOf(t, s); !errors.Is(err, errDamaged) || total.Responses != 39*50 {
		t.Errorf("%d responses, want all but one session's; %v", total.Responses, err)
	}
	must(t, s.Keep(t.Context(), sessions(40, 41)))
	expectSessions(t, s, 40)
	if setAside := s.Status(t.Context(), nil, nil).SetAside; len(setAside) != 2 {
		t.Errorf("set aside: %v", setAside)
	}
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	s := NewStore(t.TempDir())
	must(t, s.Keep(t.Context(), sessions(0, 1)))
	must(t, withFile(s.mainCopy(), false, func(db *bbolt.DB) error {
		return db.Update(func(tx *bbolt.Tx) error {
			value := asJSON(about{Format: format + 1})
			stored := binary.LittleEndian.AppendUint32(value, checksum([]byte(aboutKey), value))
			return tx.Bucket([]byte(bucketName)).Put([]byte(aboutKey), stored)
		})
	}))
	before, _ := os.ReadFile(s.mainCopy())
	_, readErr := totalOf(t, s)
	_, forgetErr := s.Forget(t.Context(), time.Now())
	for _, err := range []error{readErr, forgetErr, s.Keep(t.Context(), sessions(1, 2))} {
		if !errors.Is(err, errNewer) {
			t.Errorf("got %v", err)
		}
	}
	if after, _ := os.ReadFile(s.mainCopy()); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestSeveralWriteAtOnce(t *testing.T) {
	s := NewStore(t.TempDir())
	var writers sync.WaitGroup
	for n := range 8 {
		writers.Go(func() {
			if err := s.Keep(context.Background(), sessions(n, n+3)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	expectSessions(t, s, 10)
}

func TestForgettingLeavesNoTrace(t *testing.T) {
	s := NewStore(t.TempDir())
	news := sessions(0, 2)
	news.Sessions[0].Parts[0].Responses = news.Sessions[0].Parts[0].Responses[:10]
	news.Worktrees = Worktrees{"/project-0": "/old", "/project-1": "/shop"}
	must(t, s.Keep(t.Context(), news))
	forgotten, err := s.Forget(t.Context(), newYear.AddDate(0, 0, 10))
	must(t, err)
	if total, _ := totalOf(t, s); forgotten != 20 || total.Responses != 40 {
		t.Errorf("%d were forgotten and %d are left, want 20 and 40", forgotten, total.Responses)
	}
	for _, path := range []string{s.mainCopy(), s.spareCopy()} {
		data, _ := os.ReadFile(path)
		if bytes.Contains(data, []byte("project-0")) || !bytes.Contains(data, []byte("/shop")) {
			t.Errorf("%s has the forgotten project, or lacks the other's repository", path)
		}
	}
}

// everyField is what testdata/format-1 holds.
var everyField = &count.Spending{
	ID: "s1", Root: "/claude", Folder: "/shop", Started: 1, Fork: true, Mixed: true,
	Parts: []count.Part{{
		AgentID: "a1", AgentType: "Explore", Born: 2, Models: []string{"x", "y"},
		Responses: []digest.Response{{
			Key: 3, At: 4, Input: 5, Output: 6, CacheRead: 7, CacheWrite: 9, CacheWrite1h: 8, Model: 1, WebSearches: 10,
			Flags: digest.Fast | digest.NotFinal,
		}},
	}},
	Totals:    []digest.Total{{USD: 1.5, Tokens: 11, At: 12, Until: 13}},
	Unwritten: []count.Unwritten{{AgentID: "a1", Model: "y", At: 14, USD: 2.5, Unpriced: true}},
}

func TestFormat1Opens(t *testing.T) {
	s := Store(t.TempDir())
	must(t, os.CopyFS(string(s), os.DirFS(filepath.Join("testdata", "format-1"))))
	kept, err := s.Read(t.Context(), []string{"/claude"}, fleet.UsageQuery{})
	must(t, err)
	var got []*count.Spending
	kept.each(func(session *count.Spending) { got = append(got, session) })
	if len(got) != 1 || !reflect.DeepEqual(got[0], everyField) || kept.Worktrees["/fix"] != "/shop" {
		t.Errorf("got %+v, with %v", got, kept.Worktrees)
	}
}
