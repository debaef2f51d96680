package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/price"
	"fleettop/sessionfs/digest"
)

// conversation is the sources of one thread, in the order in which they were written.
type conversation struct {
	sources []*count.Source
	first   *digest.Thread // nil if there is only a record of compaction calls, or nothing
	latest  *digest.Thread
}

func newConversation(sources []*count.Source) conversation {
	if len(sources) > 1 {
		sources = slices.SortedFunc(slices.Values(sources), compareSources)
	}
	c := conversation{sources: sources}
	for _, s := range sources {
		if s.File.Kind != digest.ModelCallsFile {
			c.first = cmp.Or(c.first, s.Thread)
			c.latest = s.Thread
		}
	}
	return c
}

// compareSources orders by the last record. Of copies, the original comes last, as the one that counts.
func compareSources(a, b *count.Source) int {
	return cmp.Or(cmp.Compare(a.Thread.Last, b.Thread.Last), count.CompareSources(b, a))
}

// fillThread sets what a main thread and an agent have in common.
func (b *builder) fillThread(t *fleet.Thread, c conversation) {
	for i, s := range c.sources {
		if s.File.Kind == digest.MetaFile { // it has written nothing
			t.LastActive = timeOf(s.Thread.Last)
			continue
		}
		b.ledger.Settle(s)
		t.Own.Add(s.Spend)
		b.state.unpriced = append(b.state.unpriced, s.Unpriced...)
		if len(t.Charges) == 0 {
			t.Charges = slices.Clip(s.Charges)
		} else if len(s.Charges) > 0 {
			t.Charges = count.SortedCharges(slices.Concat(t.Charges, s.Charges))
		}
		if s.File.Kind == digest.ModelCallsFile {
			continue
		}
		t.LastActive = cmp.Or(timeOf(s.Thread.Newest()), t.LastActive)
		b.noteLatestTurn(t, s)
		isCopy := slices.ContainsFunc(c.sources[i+1:], func(later *count.Source) bool {
			return later.Thread.First == s.Thread.First
		})
		if !isCopy {
			t.Files, t.Tools = append(t.Files, s.File.Path), addTools(t.Tools, s.Thread.Tools)
		}
	}
}

func (b *builder) noteLatestTurn(t *fleet.Thread, s *count.Source) {
	for _, r := range slices.Backward(s.Thread.Responses) {
		if r.Flags&digest.Aside != 0 {
			continue
		}
		t.Model = s.File.Transcript.Models[r.Model]
		t.ContextUsed = int64(r.Input) + int64(r.CacheRead) + int64(r.CacheWrite)
		t.ContextWindow = price.SmallContext
		if rates := b.ledger.Prices().RatesOf(t.Model); rates != nil && rates.Context > 0 {
			t.ContextWindow = rates.Context
		} else if t.ContextUsed > price.SmallContext || strings.Contains(t.Model, "[1m]") {
			t.ContextWindow = price.LargeContext
		}
		return
	}
}

func addTools(sum, more []fleet.ToolCount) []fleet.ToolCount {
	if len(sum) == 0 {
		return more
	}
	sum = slices.Clone(sum)
	for _, tool := range more {
		if i := slices.IndexFunc(sum, func(t fleet.ToolCount) bool { return t.Name == tool.Name }); i >= 0 {
			sum[i].Calls += tool.Calls
		} else {
			sum = append(sum, tool)
		}
	}
	return sum
}

// doing says what a thread that has not ended its turn is busy with.
func doing(thread *digest.Thread) string {
	if thread.Phase >= digest.Replied {
		return ""
	}
	if len(thread.Pending()) == 0 {
		return "thinking"
	}
	for _, call := range slices.Backward(thread.Pending()) {
		if !digest.IsSpawnTool(call.Tool) {
			return call.Text()
		}
	}
	return waitsOn(len(thread.Pending()))
}

func waitsOn(agents int) string { return "waits on " + strconv.Itoa(agents) }
