package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/inspect"
	"fleettop/internal/cli/schema"
	"fleettop/internal/xdg"
)

// keyedListing is a listing in the shape of an expected.json.
type keyedListing struct {
	schema.Listing
	Sessions   map[string]schema.Session `json:"sessions"`
	Agents     map[string]schema.Agent   `json:"agents"`
	AgentCount int                       `json:"agent_count"`
	CacheReads []int64                   `json:"agent_cache_reads"`
}

func keyed(l schema.Listing) keyedListing {
	k := keyedListing{
		Listing: l, Sessions: map[string]schema.Session{}, Agents: map[string]schema.Agent{}, AgentCount: len(l.Agents),
	}
	for _, session := range l.Sessions {
		k.Sessions[session.ID] = session
	}
	for _, agent := range l.Agents {
		k.Agents[agent.ID], k.CacheReads = agent, append(k.CacheReads, agent.Tokens.CacheRead)
	}
	slices.Sort(k.CacheReads)
	return k
}

func differences(want, got json.RawMessage, path string) []string {
	var wantFields, gotFields map[string]json.RawMessage
	if json.Unmarshal(want, &wantFields) == nil && wantFields != nil {
		var choices []json.RawMessage
		if json.Unmarshal(wantFields["one_of"], &choices) == nil {
			if slices.ContainsFunc(choices, func(choice json.RawMessage) bool {
				return differences(choice, got, path) == nil
			}) {
				return nil
			}
			return []string{fmt.Sprintf("%s: got %s, want %s", path, got, want)}
		}
		_ = json.Unmarshal(got, &gotFields)
		delete(wantFields, "about")
		var found []string
		for key, value := range wantFields {
			found = append(found, differences(value, gotFields[key], path+"."+key)...)
		}
		return found
	}
	var wantNumber, gotNumber *float64
	var wantText, gotText *string
	switch {
	case json.Unmarshal(want, &wantNumber) == nil && json.Unmarshal(got, &gotNumber) == nil && wantNumber != nil &&
		gotNumber != nil:
		if math.Abs(*wantNumber-*gotNumber) < 1e-6 {
			return nil
		}
	case json.Unmarshal(want, &wantText) == nil && json.Unmarshal(got, &gotText) == nil && wantText != nil &&
		gotText != nil:
		if *wantText == *gotText {
			return nil
		}
	default:
		if compact, _ := json.Marshal(want); string(compact) == string(got) {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s: got %s, want %s", path, got, want)}
}

func TestEverySetMatchesWhatIsExpected(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/*/*/expected.json")
	if len(paths) == 0 {
		t.Fatal("no sets found")
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			root, _ := filepath.Abs(filepath.Join(filepath.Dir(path), "claude"))
			opts := local.Options{
				Roots: []string{root}, Dirs: xdg.Dirs{Config: t.TempDir(), State: t.TempDir(), Cache: t.TempDir()},
			}
			for _, read := range []string{"first", "cached"} {
				snapshot, _ := engine.New(opts).Load(context.Background())
				chosen, _ := inspect.Choose(snapshot, nil, true)
				got, _ := json.Marshal(keyed(inspect.NewListing(snapshot, chosen)))
				for _, difference := range differences(want, got, read) {
					t.Error(difference)
				}
			}
		})
	}
}
