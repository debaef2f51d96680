package fleet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fleettop/sessionfs"
)

// conversation is the sources of one thread, in the order in which they were written.
type conversation struct {
	sources []*source
	first   *sessionfs.Thread // nil if there is only a record of compaction calls, or nothing
	latest  *sessionfs.Thread
}

func newConversation(sources []*source) conversation {
	if len(sources) > 1 {
		sources = slices.SortedFunc(slices.Values(sources), compareSources)
	}
	c := conversation{sources: sources}
	for _, s := range sources {
		if s.file.Kind != sessionfs.ModelCallsFile {
			c.first, c.latest = cmp.Or(c.first, s.thread), s.thread
		}
	}
	return c
}

// compareSources orders by the last record. Of copies, the original comes last, as the one that counts.
func compareSources(a, b *source) int {
	return cmp.Or(cmp.Compare(a.thread.Last, b.thread.Last), compareClaims(claim{source: b}, claim{source: a}))
}

// fillThread sets what a main thread and an agent have in common.
func (b *builder) fillThread(t *Thread, c conversation) {
	for i, s := range c.sources {
		b.ledger.settle(s)
		t.Own.Add(s.spend)
		b.state.unpriced = append(b.state.unpriced, s.unpriced...)
		if len(t.Charges) == 0 {
			t.Charges = slices.Clip(s.charges)
		} else if len(s.charges) > 0 {
			t.Charges = sortedCharges(slices.Concat(t.Charges, s.charges))
		}
		if s.file.Kind == sessionfs.ModelCallsFile {
			continue
		}
		t.LastActive = cmp.Or(timeOf(s.thread.Newest()), t.LastActive)
		b.noteLatestTurn(t, s)
		if isCopy := slices.ContainsFunc(c.sources[i+1:], func(later *source) bool { return later.thread.First == s.thread.First }); !isCopy {
			t.Files, t.Tools = append(t.Files, s.file.Path), addTools(t.Tools, s.thread.Tools)
		}
	}
}

func (b *builder) noteLatestTurn(t *Thread, s *source) {
	for _, r := range slices.Backward(s.thread.Responses) {
		if r.Flags&sessionfs.Aside != 0 {
			continue
		}
		t.Model = s.file.Transcript.Models[r.Model]
		t.ContextUsed, t.ContextWindow = int64(r.Input)+int64(r.CacheRead)+int64(r.CacheWrite), smallContext
		if price := b.ledger.model(t.Model).price; price != nil && price.Context > 0 {
			t.ContextWindow = price.Context
		} else if t.ContextUsed > smallContext || strings.Contains(t.Model, "[1m]") {
			t.ContextWindow = largeContext
		}
		return
	}
}

func addTools(sum, more []ToolCount) []ToolCount {
	if len(sum) == 0 {
		return more
	}
	sum = slices.Clone(sum)
	for _, tool := range more {
		if i := slices.IndexFunc(sum, func(t ToolCount) bool { return t.Name == tool.Name }); i >= 0 {
			sum[i].Calls += tool.Calls
		} else {
			sum = append(sum, tool)
		}
	}
	return sum
}

// doing says what a thread that has not ended its turn is busy with.
func doing(thread *sessionfs.Thread) string {
	if thread.Phase >= sessionfs.Replied {
		return ""
	}
	if len(thread.Pending()) == 0 {
		return "thinking"
	}
	for _, call := range slices.Backward(thread.Pending()) {
		if !sessionfs.IsSpawnTool(call.Tool) {
			return callText(call)
		}
	}
	return waitsOn(len(thread.Pending()))
}

func callText(call sessionfs.Call) string {
	summary := strings.TrimPrefix(strings.TrimPrefix(call.Summary(), "https://"), "http://")
	return strings.TrimSpace(call.Tool + " " + summary)
}

func waitsOn(agents int) string { return "waits on " + strconv.Itoa(agents) }
