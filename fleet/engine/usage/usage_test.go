package usage_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/engine/usage"
	"fleettop/fleet/meter"
	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/paths"
	"fleettop/internal/rawfile"
	"fleettop/internal/xdg"
)

// A stamp is then trusted at once, as it is of any file a few seconds old.
func TestMain(m *testing.M) {
	rawfile.SettleTime = -time.Hour
	os.Exit(m.Run())
}

type machine struct {
	t    rapid.TB
	root string
	opts local.Options
}

func newMachine(t rapid.TB, dir string) *machine {
	m := &machine{t: t, root: filepath.Join(dir, "claude")}
	m.opts.Roots = []string{m.root}
	m.opts.Dirs = xdg.Dirs{Config: dir + "/config", State: dir + "/state", Cache: dir + "/cache"}
	m.must(os.MkdirAll(m.root, 0o700))
	return m
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) write(path, text string) {
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.must(os.WriteFile(path, []byte(text), 0o600))
}

// byCommand answers as `fleettop usage` does.
func (m *machine) byCommand(by fleet.Grouping) fleet.Usage {
	m.t.Helper()
	report, err := usage.Open(m.opts).Read(context.Background(), fleet.UsageQuery{By: by})
	m.must(err)
	if len(report.Faults) > 0 {
		m.t.Fatal(report.Faults)
	}
	return report
}

// byEngine answers as the UI does.
func (m *machine) byEngine(by fleet.Grouping) fleet.Usage {
	m.t.Helper()
	e := engine.New(m.opts)
	_, err := e.Load(context.Background())
	m.must(err)
	m.must(e.KeepHistory(context.Background()))
	report, err := e.Usage(context.Background(), fleet.UsageQuery{By: by})
	m.must(err)
	return report
}

func costs(report fleet.Usage) (text string) {
	for _, row := range report.Rows {
		text += fmt.Sprint(row.Key, "=", row.USD, " ")
	}
	return strings.TrimSpace(text)
}

var morning = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// reply is a line that costs $15 a million output tokens.
func reply(id string, second, output int, cwd string) string {
	const format = `{"type":"assistant","timestamp":%q,"cwd":%q,"version":"2.1.358","message":{"id":%q,` +
		`"model":"claude-sonnet-4-6","stop_reason":"end_turn","usage":{"output_tokens":%d}}}` + "\n"
	return fmt.Sprintf(format, morning.Add(time.Duration(second)*time.Second).Format(time.RFC3339), cwd, id, output)
}

func TestEachResponseCountsOnceWhateverBecomesOfItsFile(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		m := newMachine(rt, t.TempDir())
		files := map[string][]int{}
		seen := map[int]bool{}
		responses, edits := 0, 0
		anyPath := rapid.Custom(func(rt *rapid.T) string {
			const agent = "/subagents/agent-a0123456789abcdef"
			name := rapid.SampledFrom([]string{"a/s1", "a/s2", "b/s1", "b/s3", "a/s1" + agent, "a/s2" + agent})
			return filepath.Join(m.root, "projects", name.Draw(rt, "name")+".jsonl")
		})
		put := func(path string, numbers []int) {
			files[path] = numbers
			text := ""
			for _, n := range numbers {
				text += reply(fmt.Sprintf("msg_%020d", n), n, 1<<n, "/shop")
			}
			edits++
			m.write(path, text+strings.Repeat("\n", edits)) // a stamp that is sure to differ
			if numbers == nil {
				m.must(os.Remove(path))
			}
		}
		for range rapid.IntRange(1, 10).Draw(rt, "steps") {
			path := anyPath.Draw(rt, "path")
			held := slices.Clip(files[path])
			switch rapid.SampledFrom([]string{"add", "add", "copy", "move", "cut", "delete"}).Draw(rt, "edit") {
			case "add":
				responses++
				put(path, append(held, responses))
			case "copy":
				put(anyPath.Draw(rt, "to"), held)
			case "move":
				put(path, nil)
				put(anyPath.Draw(rt, "to"), held)
			case "cut":
				put(path, held[len(held)/2:])
			case "delete":
				put(path, nil)
			}
			for _, numbers := range files {
				for _, n := range numbers {
					seen[n] = true
				}
			}
			want := int64(0)
			for n := range seen {
				want += 1 << n
			}
			read := m.byCommand
			if rapid.Bool().Draw(rt, "in the UI") {
				read = m.byEngine
			}
			if got := read(fleet.ByDay).Total; got.Tokens.Output != want || got.Responses != len(seen) {
				rt.Fatalf("%b in %d responses, want %b", got.Tokens.Output, got.Responses, want)
			}
		}
	})
}

func TestAForkDoesNotTakeOverWhatItsDeletedOriginalSpent(t *testing.T) {
	m := newMachine(t, t.TempDir())
	first := reply("msg_0000000000001", 0, 100_000, "/shop")
	m.write(m.root+"/projects/a/original.jsonl", first)
	m.write(m.root+"/projects/a/fork.jsonl",
		`{"type":"system","timestamp":"2027-01-04T10:00:00Z"}`+"\n"+first+
			reply("msg_0000000000002", 4000, 1000, "/shop"))
	for range 2 {
		if got := costs(m.byCommand(fleet.BySession)); got != "original=1.5 fork=0.015" {
			t.Error(got)
		}
		_ = os.Remove(m.root + "/projects/a/original.jsonl")
	}
}

func TestAGatewaysConstantIDCountsOnceThroughAMove(t *testing.T) {
	m := newMachine(t, t.TempDir())
	turn := `{"type":"user","message":{"content":"again"}}` + "\n" + reply("msg_1", 0, 1000, "/shop")
	m.write(m.root+"/projects/a/s.jsonl", turn+turn)
	m.byCommand(fleet.ByDay)
	m.must(os.Rename(m.root+"/projects/a", m.root+"/projects/b"))
	if got := m.byCommand(fleet.ByDay).Total.Responses; got != 2 {
		t.Errorf("%d responses, want 2", got)
	}
}

func TestTheHistoryHasNoTextAndIsPricedAtReading(t *testing.T) {
	m := newMachine(t, t.TempDir())
	session := fixture.NewSession(t, m.root, "s1")
	session.Model = "home-made"
	session.Spawn("a0123456789abcdef", "a secret task").Run("cat secret").Say("a secret answer")
	if got := m.byCommand(fleet.ByModel); fmt.Sprint(got.Unpriced) != "[home-made]" {
		t.Errorf("unpriced: %v", got.Unpriced)
	}
	m.must(os.RemoveAll(m.root + "/projects"))
	m.write(m.opts.Dirs.Config+"/config.toml", "[prices.home-made]\ninput = 1000\noutput = 0\n")
	if got := costs(m.byCommand(fleet.ByAgentType)); got != "general-purpose=2 main thread=1" {
		t.Error(got)
	}
	for _, name := range []string{"usage.db", "usage-spare.db"} {
		stored, err := os.ReadFile(m.opts.Dirs.State + "/history/" + name)
		m.must(err)
		if text := string(stored); strings.Contains(text, "secret") || strings.Contains(text, "Review the shop") {
			t.Errorf("%s holds text of a transcript", name)
		}
	}
}

func TestAnotherClaudeFolderHasAHistoryOfItsOwn(t *testing.T) {
	m := newMachine(t, t.TempDir())
	m.write(m.root+"/projects/a/s.jsonl", reply("msg_0000000000001", 0, 1000, "/shop"))
	m.byCommand(fleet.ByDay)
	m.must(os.RemoveAll(m.root + "/projects"))
	m.must(os.Symlink(m.root, m.root+"-link"))
	for root, want := range map[string]int{m.root + "-link": 1, t.TempDir(): 0} {
		m.opts.Roots = []string{root}
		if got := m.byCommand(fleet.ByDay).Total.Responses; got != want {
			t.Errorf("%s has %d responses, want %d", root, got, want)
		}
	}
}

func TestAWorktreeCountsTowardItsRepositoryAfterItIsRemoved(t *testing.T) {
	dir := paths.Real(t.TempDir())
	m := newMachine(t, dir)
	m.write(dir+"/fix/.git", "gitdir: ../shop/.git/worktrees/fix\n")
	m.write(dir+"/shop/lib/.git", "gitdir: ../.git/modules/lib\n")
	for i, cwd := range []string{"/shop", "/fix/src", "/shop/.claude/worktrees/113", "/shop/lib"} {
		m.write(fmt.Sprintf("%s/projects/p%d/s%[2]d.jsonl", m.root, i),
			reply(fmt.Sprint("msg_000000000000", i), 0, 1000, dir+cwd))
	}
	for _, read := range []func(fleet.Grouping) fleet.Usage{m.byEngine, m.byCommand} {
		if got, want := costs(read(fleet.ByProject)), dir+"/shop=0.045 "+dir+"/shop/lib=0.015"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		m.must(os.RemoveAll(dir + "/fix"))
	}
}

func TestWhatAMeterSawOutlivesItAndCountsOnce(t *testing.T) {
	m := newMachine(t, t.TempDir())
	transcript := m.root + "/projects/a/s.jsonl"
	m.write(transcript, reply("msg_0000000000001", 0, 100_000, "/shop"))
	meters := meter.NewStore(m.opts.Dirs.State)
	seen := &fleet.Meter{ID: "m", SessionID: "s", Root: m.root, Revision: 1, Threads: []fleet.MeteredThread{{
		ID: "s", From: morning.UnixMilli(),
		Readings: []fleet.Reading{{AtMilli: morning.UnixMilli(), USD: 2, SideUSD: 0.5}},
	}}}
	expect := func(when string) {
		t.Helper()
		for _, read := range []func(fleet.Grouping) fleet.Usage{m.byCommand, m.byCommand, m.byEngine} {
			if got := read(fleet.ByDay).Total.USD; got != 2 {
				t.Errorf("%s: $%v, want $2", when, got)
			}
		}
	}
	seen.Closed = true
	m.must(meters.Save(seen))
	expect("with both")
	m.must(os.Remove(transcript))
	expect("with the meter alone")
	m.must(os.RemoveAll(string(meters)))
	expect("with neither")
}

func TestClaudeCodesOwnTotalAddsWhatLeftNoLine(t *testing.T) {
	total := func(usd float64, tokens int) string {
		const format = `{"type":"cost-state","totalCostUSD":%v,"modelUsage":{"m":{"outputTokens":%d}}}` + "\n"
		return fmt.Sprintf(format, usd, tokens)
	}
	first := reply("msg_0000000000001", 0, 100_000, "/shop")
	later := reply("msg_0000000000002", 86_400, 100_000, "/shop")
	forked := `{"type":"system","timestamp":"2027-01-04T10:00:00Z"}` + "\n" + first + later
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"a title":      {[]string{first + total(2, 110_000) + total(2, 110_000)}, "2027-01-04=2"},
		"other prices": {[]string{first + total(2, 100_000)}, "2027-01-04=1.5"},
		"a resume": {
			[]string{first + total(2, 110_000) + later + total(3.75, 220_000)}, "2027-01-04=2 2027-01-05=1.75",
		},
		"an open turn":  {[]string{first + total(2, 110_000) + later}, "2027-01-04=2 2027-01-05=1.5"},
		"a copied file": {[]string{first + total(2, 110_000), first + total(2, 110_000)}, "2027-01-04=2"},
		"a fork": {
			[]string{first + total(2, 110_000), forked + total(3.5, 210_000)}, "2027-01-04=2 2027-01-05=1.5",
		},
	} {
		for _, projects := range []int{1, 2} {
			m := newMachine(t, t.TempDir())
			for i, text := range c.files {
				m.write(fmt.Sprintf("%s/projects/p%d/s%d.jsonl", m.root, i%projects, i), text)
			}
			for _, read := range []func(fleet.Grouping) fleet.Usage{m.byCommand, m.byEngine, m.byCommand} {
				if got := costs(read(fleet.ByDay)); got != c.want {
					t.Errorf("%s, in %d projects: got %s, want %s", name, projects, got, c.want)
				}
				m.must(os.RemoveAll(m.root + "/projects/p0"))
			}
		}
	}
}

func TestARunningEngineKeepsWhatIsDeletedBetweenTwoSaves(t *testing.T) {
	m := newMachine(t, t.TempDir())
	session := fixture.NewSession(t, m.root, "s1")
	session.Say("one")
	e := engine.New(m.opts)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { e.Run(ctx) })
	await := func(responses int) {
		testenv.WaitFor(t, fmt.Sprint(responses, " responses"), func() bool {
			return !e.Snapshot().Loading && e.Snapshot().Total.Responses == responses
		})
	}
	await(1)
	session.Say("two")
	await(2)
	m.must(os.Remove(session.Path))
	await(0)
	shown, err := e.Usage(ctx, fleet.UsageQuery{By: fleet.ByDay})
	m.must(err)
	stop()
	running.Wait()
	if kept := m.byCommand(fleet.ByDay); shown.Total.Responses != 2 || kept.Total.Responses != 2 {
		t.Errorf("%d responses were shown and %d kept, want 2", shown.Total.Responses, kept.Total.Responses)
	}
}

func TestDeletingOneSideOfAClearChangesNothing(t *testing.T) {
	for _, session := range []string{"09b14690*", "0414054e*"} {
		m := newMachine(t, t.TempDir())
		m.must(os.CopyFS(m.root, os.DirFS("../../../testdata/recordings/interactive-2.1.358/claude")))
		before := costs(m.byCommand(fleet.BySession))
		files, _ := filepath.Glob(m.root + "/projects/*/" + session)
		for _, path := range files {
			m.must(os.RemoveAll(path))
		}
		if after := costs(m.byCommand(fleet.BySession)); after != before || len(files) == 0 {
			t.Errorf("%s, and without the %d files %s: %s", before, len(files), session, after)
		}
	}
}

func TestAnAgentThatEndedBeforeAClearLeavesTheTotalUsable(t *testing.T) {
	m := newMachine(t, t.TempDir())
	const agent = "/subagents/agent-a0123456789abcdef"
	const total = `{"type":"cost-state","totalCostUSD":3.5,"modelUsage":{"m":{"outputTokens":210000}}}` + "\n"
	m.write(m.root+"/projects/a/s1.jsonl", reply("msg_0000000000001", 0, 100_000, "/shop")+total)
	m.write(m.root+"/projects/a/s1"+agent+".jsonl", reply("msg_0000000000002", 1, 100_000, "/shop"))
	m.write(m.root+"/projects/a/s2"+agent+".meta.json", "{}")
	if got := costs(m.byCommand(fleet.BySession)); got != "s1=3.5" {
		t.Error(got)
	}
}

func TestTheCacheLetsGoOfAProjectThatIsGone(t *testing.T) {
	for _, gone := range []string{"/projects/-shop", "/projects/-shop/s1.jsonl"} {
		m := newMachine(t, t.TempDir())
		fixture.NewSession(t, m.root, "s1").Say("done")
		m.byEngine(fleet.ByDay)
		cached := func() bool {
			names, _ := filepath.Glob(m.opts.Dirs.Cache + "/*")
			return len(names) > 0
		}
		wasCached := cached()
		m.must(os.RemoveAll(m.root + gone))
		if m.byCommand(fleet.ByDay); !wasCached || cached() {
			t.Errorf("cached: %v, and without %s: %v", wasCached, gone, cached())
		}
	}
}
