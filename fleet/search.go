package fleet

import (
	"cmp"
	"slices"
	"time"
)

// LongestSearch is the size of the longest text to search for.
const LongestSearch = 1024

// SearchQuery asks for the prompts, replies and tool calls that hold a text, in any letter case.
type SearchQuery struct {
	Text  string
	File  string // only the calls that read or change a file whose path is this one, or ends in it
	Limit int    // how many of the newest are wanted; 0 for all
	After string // the Next of the page before
}

// SearchPage is what a moment of searching has found. Transcripts are read newest first.
type SearchPage struct {
	Hits   []Hit
	Next   string    // empty after the last page
	Newest time.Time // no later page has a hit after this
	Unread []string  // why some transcripts could not be read
}

// Hit is one entry of a transcript. Its text is raw.
type Hit struct {
	Thread    Ref
	SessionID string
	AgentID   string // empty on a main thread
	Folder    string
	At        time.Time
	Kind      EntryKind
	Tool      string
	Text      string // the match, with some of what is around it, on one line
	Place     Place
	Entry     string    // names the entry, wherever it has been copied to
	Born      time.Time // of its file, since the oldest copy is the original
}

// Where says in a word what kind of entry it is.
func (h Hit) Where() string {
	if h.Kind == EntryUser {
		return "prompt"
	}
	return cmp.Or(h.Tool, "reply")
}

// Place is a line of a transcript.
type Place struct {
	File   string
	Offset int64
}

// Search gathers the pages of a query.
type Search struct {
	Query  SearchQuery // for the next page
	Hits   []Hit       // newest first
	Unread []string
	Done   bool
	More   bool // there may be older hits, past the limit
}

// Add takes in a page.
func (s *Search) Add(page SearchPage) {
	s.Unread = append(s.Unread, page.Unread...)
	s.Query.After = page.Next
	s.Done = page.Next == ""
	if len(page.Hits) > 0 {
		s.Hits = append(s.Hits, page.Hits...)
		slices.SortFunc(s.Hits, func(a, b Hit) int {
			return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Entry, b.Entry), a.Born.Compare(b.Born),
				cmp.Compare(a.Place.File, b.Place.File))
		})
		s.Hits = slices.CompactFunc(s.Hits, func(a, b Hit) bool { return a.Entry == b.Entry })
	}
	if limit := s.Query.Limit; limit > 0 && len(s.Hits) >= limit {
		s.More = s.More || len(s.Hits) > limit
		s.Hits = s.Hits[:limit]
		if !s.Done && s.Hits[limit-1].At.After(page.Newest) {
			s.Done = true
			s.More = true
		}
	}
}
