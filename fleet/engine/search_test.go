package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
)

func searchFor(e *testenv.Env, args ...string) (found []string) {
	type hit struct {
		SessionID string `json:"session_id"`
		AgentID   string `json:"agent_id"`
		In        string
	}
	for _, hit := range testenv.JSON[struct{ Hits []hit }](e, append([]string{"search", "--json"}, args...)...).Hits {
		found = append(found, strings.Join(strings.Fields(hit.SessionID+" "+hit.AgentID+" "+hit.In), "/"))
	}
	return found
}

func TestSearchFindsWhatAPersonWouldRead(t *testing.T) {
	e := testenv.New(t)
	s := fixture.NewSession(t, e.ClaudeDir, "s1")
	s.Prompt("Why is <Größe> \"wrong\"?").Say(strings.Repeat("long ", 100_000) + "the END")
	s.Call("Read", "file_path", s.Cwd+"/src/cart.py").Result("only in a result", false)
	helper := s.Spawn("helper", "Mend it.")
	helper.Call("Edit", "file_path", s.Cwd+"/src/cart.py").Result("ok", false)
	helper.Call("Write", "file_path", s.Cwd+"/src/minicart.py").Result("refused", true)
	copied := strings.ReplaceAll(e.Read(s.Path), `"s1"`, `"s2"`)
	e.Write(filepath.Join(filepath.Dir(s.Path), "s2.jsonl"), copied)

	for query, want := range map[string][]string{
		`<GRÖ`: {"s1/prompt"}, `e> "wrong"`: {"s1/prompt"}, "the end": {"s1/reply"},
		"only in a result": nil, "file_path": nil, "u003c": nil,
		"cart.py":            {"s1/helper/Write", "s1/helper/Edit", "s1/Read"},
		"--file=Cart.py":     {"s1/helper/Edit", "s1/Read"},
		"--file=src/cart.py": {"s1/helper/Edit", "s1/Read"},
	} {
		if got := searchFor(e, query); !slices.Equal(got, want) {
			t.Errorf("%s finds %v, want %v", query, got, want)
		}
	}
	shown := testenv.JSON[struct {
		Files []string `json:"files_changed"`
	}](e, "show", "helper", "--json")
	if !slices.Equal(shown.Files, []string{"src/cart.py"}) {
		t.Errorf("the agent changed %q", shown.Files)
	}
}

func TestALimitedSearchHasTheNewestHitsWhateverFileTheyAreIn(t *testing.T) {
	e := testenv.New(t)
	for i := range 40 { // the files that were touched last have the oldest lines
		s := fixture.NewSession(t, e.ClaudeDir, fmt.Sprint("s", i))
		s.Now = time.Now().Add(time.Duration(i-100) * time.Hour)
		s.Prompt("Find the leak.")
		touched := time.Now().Add(-time.Duration(i) * time.Minute)
		testenv.Check(t, os.Chtimes(s.Path, touched, touched))
	}
	if got := searchFor(e, "leak", "--limit=2"); !slices.Equal(got, []string{"s39/prompt", "s38/prompt"}) {
		t.Errorf("got %v", got)
	}
	if all := searchFor(e, "leak", "--limit=0"); len(all) != 40 {
		t.Errorf("%d hits in all", len(all))
	}
}
