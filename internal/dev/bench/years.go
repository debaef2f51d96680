package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"fleettop/fleet/count"
	kept "fleettop/fleet/history"
	"fleettop/fleet/sweep"
	"fleettop/internal/atomicfile"
	"fleettop/internal/demo/claudefile"
	"fleettop/internal/paths"
	"fleettop/sessionfs/digest"
)

// years measures a home that has been in use for a long time.
func (b *bench) years(h *home) ([]row, error) {
	if _, err := h.adopt(b.small, "small"); err != nil {
		return nil, err
	}
	if err := cmp.Or(h.keepYears(), h.finishSweeps(1000)); err != nil {
		return nil, err
	}
	forgetPeakMemory()
	costs, err := medians(b.runs,
		h.fleettop("kill", "--all", "--yes"), h.fleettop("ls"), h.fleettop("ls", "--format", "{running} {today}"),
		h.fleettop("usage", "--since", "30d"), h.fleettop("usage", "--by", "month"))
	if err != nil {
		return nil, err
	}
	const limit = 50 * time.Millisecond
	return []row{
		within("`kill --all`, with 1,000 finished sweeps and three years of history", costs[0].time, limit),
		within("`ls` on the same", costs[1].time, limit),
		within("A status bar's `ls --format` on the same", costs[2].time, limit),
		{what: "`usage` on the same, of 30 days; of all", measured: costs[3].String() + "; " + costs[4].String()},
	}, nil
}

// keepYears gives each day 10 sessions of 200 responses.
func (h *home) keepYears() error {
	var news kept.News
	for n := range 3 * 365 * 10 {
		began := time.Now().AddDate(0, 0, -1-n/10).UnixMilli()
		part := count.Part{Born: began, Models: []string{claudefile.Sonnet}, Responses: make([]digest.Response, 200)}
		for i := range part.Responses {
			part.Responses[i] = digest.Response{
				Key: rand.Uint64(), At: began + int64(i)*9000,
				Input: 5, Output: 300, CacheRead: 80_000, CacheWrite: 900,
			}
		}
		news.Sessions = append(news.Sessions, &count.Spending{
			ID: claudefile.NewUUID(), Root: paths.Real(h.claudeDir()), Folder: fmt.Sprint("/project-", n%50),
			Parts: []count.Part{part},
		})
	}
	return kept.NewStore(h.stateDir()).Keep(h.ctx, news)
}

// finishSweeps runs one sweep of 200 items, and copies it.
func (h *home) finishSweeps(count int) error {
	if err := h.do("sweep", "run", "--items-command", "seq 200", "--prompt", "{item}", "--yes"); err != nil {
		return err
	}
	store := sweep.NewStore(h.stateDir())
	ids, _ := store.List()
	journal, err := os.ReadFile(store.Folder(ids[0]).JournalPath())
	for i := 1; i < count && err == nil; i++ {
		id := fmt.Sprintf("sw%08x", i)
		copied := strings.ReplaceAll(string(journal), ids[0], id)
		err = atomicfile.WriteVolatile(store.Folder(id).JournalPath(), []byte(copied), atomicfile.Private)
	}
	return err
}
