package claude

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fleettop/fleet"
)

// openNumbered opens a conversation of two files that says "line 0" to "line 299".
func openNumbered(t *testing.T) (*Conversation, []string) {
	var paths, want []string
	for part := range 2 {
		var text strings.Builder
		for i := 150 * part; i < 150*(part+1); i++ {
			want = append(want, fmt.Sprint("Line ", i))
			fmt.Fprintf(&text, `{"type":"progress","data":%q}`+"\nnot JSON\n", strings.Repeat("x", i*i%5000))
			fmt.Fprintf(&text, `{"type":"assistant","message":{"content":[{"type":"text","text":"Line %d"}]}}`+"\n", i)
		}
		paths = append(paths, filepath.Join(t.TempDir(), "agent-a1.jsonl"))
		if err := os.WriteFile(paths[part], []byte(text.String()+`{"type":"assis`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := OpenConversation(paths, "a1", true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c, want
}

func textsOf(t *testing.T, c *Conversation, query fleet.TranscriptQuery) ([]string, fleet.TranscriptPage) {
	page, err := c.Read(context.Background(), query)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, entry := range page.Entries {
		texts = append(texts, entry.Text)
	}
	return texts, page
}

func TestPagesCoverAConversationInBothDirections(t *testing.T) {
	c, want := openNumbered(t)
	var forward, backward []string
	for texts, page := textsOf(t, c, fleet.TranscriptQuery{Limit: 7}); len(texts) > 0; texts, page = textsOf(t, c,
		fleet.TranscriptQuery{Cursor: page.End, Limit: 7}) {
		forward = append(forward, texts...)
	}
	for cursor := fleet.TranscriptEnd; cursor != 0; {
		texts, page := textsOf(t, c, fleet.TranscriptQuery{Cursor: cursor, Backward: true, Limit: 7})
		backward, cursor = append(texts, backward...), page.Start
	}
	if !slices.Equal(forward, want) || !slices.Equal(backward, want) {
		t.Errorf("forward: %v\nbackward: %v", forward, backward)
	}
}

func TestASearchLandsOnTheNearestMatch(t *testing.T) {
	c, _ := openNumbered(t)
	for _, search := range []struct {
		query fleet.TranscriptQuery
		want  []string
	}{
		{fleet.TranscriptQuery{Search: "LINE 20", Limit: 2}, []string{"Line 20", "Line 21"}},
		{
			fleet.TranscriptQuery{Search: "line 14", Cursor: fleet.TranscriptEnd, Backward: true, Limit: 2},
			[]string{"Line 148", "Line 149"},
		},
		{fleet.TranscriptQuery{Search: "xxx", Limit: 2}, nil},
	} {
		if got, _ := textsOf(t, c, search.query); !slices.Equal(got, search.want) {
			t.Errorf("%+v: got %v", search.query, got)
		}
	}
}
