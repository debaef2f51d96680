package fleet

import (
	"sort"
	"time"
)

// Thread is what a session's main thread and an agent have in common: one conversation.
// Its text comes from transcripts and is raw: pass it through safetext before showing it.
type Thread struct {
	ID             string
	Model          string // of the latest response; empty before the first
	Started        time.Time
	LastActive     time.Time
	TreeLastActive time.Time // the latest of itself and everything under it
	Now            string    // what it is doing, such as "WebFetch wise.com"; empty once ended
	Own            Spend
	Tree           Spend    // itself and everything under it
	Charges        []Charge // the responses that count toward it, oldest first
	ContextUsed    int64    // tokens in the latest request
	ContextWindow  int64
	Files          []string    // its transcripts, oldest first
	Tools          []ToolCount // how often it called each
}

// OwnSpendSince adds up the thread's responses given at or after t.
func (t *Thread) OwnSpendSince(since time.Time) Spend {
	var sum Spend
	from := since.UnixMilli()
	first := sort.Search(len(t.Charges), func(i int) bool { return t.Charges[i].AtMilli >= from })
	for i := range t.Charges[first:] {
		sum.AddCharge(&t.Charges[first+i])
	}
	return sum
}
