package journal

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fleettop/fleet"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still give another
	m.Run()
}

// version1 is an edit sweep with a pilot, a failed check and a reduce step. It must always open.
const version1 = "testdata/version-1.jsonl"

func read(t *testing.T, path string) *Reader {
	t.Helper()
	reader := NewReader(path)
	reader.PreviewBytes = 100
	if _, err := reader.Update(); err != nil {
		t.Fatal(err)
	}
	return reader
}

func TestVersion1OpensWhole(t *testing.T) {
	reader := read(t, version1)
	s := reader.Sweep()
	if s.Status != fleet.SweepCompleted || s.Live() || s.Succeeded != 2 || s.Failed != 2 || *s.Count != 5 ||
		*s.BudgetUSD != 10 ||
		math.Abs(s.CostUSD-0.0416) > 1e-9 || len(s.Sessions) != 5 || s.Report != "/home/user/shop/REPORT.md" ||
		s.Summary == "" || !s.Edits {
		t.Errorf("got %+v", s)
	}
	item := s.Items[2]
	if !strings.HasPrefix(item.Error, "verify failed twice") || item.Diff != "1 file +2 -0" || item.Took <= 0 ||
		!reader.Jobs[2].Resumable {
		t.Errorf("got %+v", item)
	}
	if result, err := reader.Result(&reader.Jobs[3]); err != nil || !strings.Contains(string(result), "4 uses") {
		t.Errorf("got %s, %v", result, err)
	}
	plan := reader.Plan
	if plan.Spec.Validate() != nil || plan.Spec.Pilot != 1 || len(plan.Workers[0].Tools()) != 6 || !reader.PilotPassed {
		t.Errorf("got %+v", plan)
	}
}

func TestAnySplitIntoAppendsGivesTheSameState(t *testing.T) {
	data, _ := os.ReadFile(version1)
	want, path := read(t, version1).State, filepath.Join(t.TempDir(), "journal")
	rapid.Check(t, func(t *rapid.T) {
		reader := NewReader(path)
		reader.PreviewBytes = 100
		for size := bytes.IndexByte(data, '\n'); size < len(data); {
			size = rapid.IntRange(size+1, len(data)).Draw(t, "size")
			err := os.WriteFile(path, data[:size], 0o600)
			if _, read := reader.Update(); errors.Join(err, read) != nil {
				t.Fatal(err, read)
			}
		}
		if !reflect.DeepEqual(reader.State, want) {
			t.Fatalf("got %+v", reader.State)
		}
	})
}

func TestACrashLosesOnlyTheLineThatItCut(t *testing.T) {
	data, _ := os.ReadFile(version1)
	cut := bytes.Index(data, []byte(`"result":{"count":4`))
	for _, rest := range []string{"", "\x00\x00\x00\n"} {
		path := filepath.Join(t.TempDir(), "journal")
		err := os.WriteFile(path, append(data[:cut:cut], rest...), 0o600)
		writer, opened := OpenWriter(path)
		if errors.Join(err, opened) != nil {
			t.Fatal(err, opened)
		}
		if err := errors.Join(writer.Append(Event{Type: Ran, Width: 1}), writer.Close()); err != nil {
			t.Fatal(err)
		}
		s := read(t, path).Sweep()
		if s.Width != 1 || *s.Count != 1 || s.Items[3].Status != fleet.ItemPending || s.Items[3].CostUSD == 0 {
			t.Errorf("got %+v", s)
		}
	}
}

func TestAJournalThatCannotBeReadSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"plan","version":2}` + "\n": "upgrade", "": "does not start with a plan",
	} {
		path := filepath.Join(t.TempDir(), "journal")
		err := os.WriteFile(path, []byte(text), 0o600)
		if _, read := NewReader(path).Update(); err != nil || read == nil || !strings.Contains(read.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, read, want)
		}
	}
}
