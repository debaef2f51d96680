package report

import (
	"encoding/csv"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/cli/schema"
)

func sweepOf(t *testing.T, schema string, items []string, events ...journal.Event) *journal.Reader {
	t.Helper()
	path := filepath.Join(t.TempDir(), "journal.jsonl")
	err := journal.Create(path, "sw1",
		spec.Plan{Spec: spec.Default(), Items: items, Workers: []spec.Worker{{Schema: schema}}})
	writer, opened := journal.OpenWriter(path)
	if err := errors.Join(err, opened); err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	for _, event := range events {
		err = errors.Join(err, writer.Append(event))
	}
	reader := journal.NewReader(path)
	if _, read := reader.Update(); errors.Join(err, read) != nil {
		t.Fatal(err, read)
	}
	return reader
}

func success(job int, result string) journal.Event {
	return journal.Event{Type: journal.Succeeded, Job: job, Result: journal.Result(result)}
}

func wantInOrder(t *testing.T, j *journal.Reader, parts ...string) {
	t.Helper()
	var out strings.Builder
	if err := Markdown(&out, j); err != nil {
		t.Fatal(err)
	}
	rest := out.String()
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q in its place in:\n%s", part, out.String())
		}
	}
}

func TestReportAddsUpExactlyAndKeepsItemOrder(t *testing.T) {
	long := strings.Repeat("long ", 100)
	j := sweepOf(t, `{"properties":{"hours":{"type":"number"},"count":{},"details":{}}}`, []string{"a", "b", "c", "d"},
		success(3, `{"count":9007199254740993,"hours":0.2,"details":"`+long+`"}`),
		journal.Event{Type: journal.Failed, Job: 1, Text: "API Error: 400 *bad*"},
		success(0, `{"count":-1,"hours":0.1,"details":"7"}`))
	wantInOrder(t, j, "Total count: 9007199254740992**", "Total hours: 0.3**",
		"2 succeeded and 1 failed; 1 not finished",
		"### b\n\n```text\nAPI Error: 400 *bad*\n```", "| Item | hours | count | details | Cost |",
		"| a | 0.1 | -1 | 7 |", "| d |", "### d", long, "- Item c")
	outcome, err := schema.NewSweep("", j)
	if err != nil || *outcome.Count != 9007199254740992 || len(outcome.Totals) != 2 || outcome.Items[1].Result != nil {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestItemsAndResultsStayText(t *testing.T) {
	j := sweepOf(t, `{"properties":{"n":{},"note":{}}}`, []string{"=a|b_c <i> __d__", "@e\x1b[2J"},
		success(0, `{"n":-1,"note":"-1+[x](y)\n| z"}`),
		journal.Event{Type: journal.Failed, Job: 1, Text: "+\n```\n# out"})
	wantInOrder(t, j, "### @e\ufffd\\[2J", "````text\n+\n```\n# out\n````",
		`| =a\|b_c \<i\> \_\_d\_\_ | -1 | -1+\[x\](y)<br>\| z |`)

	var out strings.Builder
	err := CSV(&out, j)
	rows, read := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if errors.Join(err, read) != nil {
		t.Fatal(err, read)
	}
	got := []string{rows[0][10], rows[1][0], rows[1][10], rows[1][11], rows[2][0], rows[2][7]}
	want := []string{"result.n", "'=a|b_c <i> __d__", "-1", "'-1+[x](y)\n| z", "'@e\ufffd[2J", "'+\n```\n# out"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
