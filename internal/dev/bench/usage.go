package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"fleettop/internal/demo/claudefile"
)

func (h *home) usageByDay() trial { return h.fleettop("usage", "--by", "day", "--json") }

func (b *bench) usage(h *home) ([]row, error) {
	if b.ccusage == "" {
		return nil, errors.New("needs -ccusage")
	}
	past, err := h.adopt(b.large, "large")
	if err != nil {
		return nil, err
	}
	if _, err := past.read(); err != nil { // into the system's file cache
		return nil, err
	}
	peer := func() (cost, error) { return measure(h.command(b.ccusage, "claude", "daily", "--offline", "--json")) }
	costs, err := medians(b.runs, past.read, peer, h.uncached(h.usageByDay()), h.usageByDay())
	if err != nil {
		return nil, err
	}
	read := costs[0]
	theirs := costs[1]
	cold := costs[2]
	warm := costs[3]
	speed := func(ours cost) float64 { return theirs.time.Seconds() / ours.time.Seconds() }
	share := float64(cold.memory) / float64(theirs.memory)
	return []row{
		{what: fmt.Sprintf("Merely reading %v in %d transcripts", past, len(past.files)), measured: read.String()},
		{what: "ccusage on the same", measured: theirs.String()},
		{
			"`usage --by day --json`, no cache and no history",
			fmt.Sprintf("%v: %.1f times as fast, in %.0f%% of the memory", cold, speed(cold), 100*share),
			"3 times as fast, in half the memory", speed(cold) >= 3 && share <= 0.5,
		},
		{
			"The same again", fmt.Sprintf("%v: %.1f times as fast", warm, speed(warm)), "15 times as fast",
			speed(warm) >= 15,
		},
	}, nil
}

// read reads every transcript on all cores and looks at none of it, which no reader can beat from cold.
func (h history) read() (cost, error) {
	began := time.Now()
	var readers errgroup.Group
	for share := range slices.Chunk(h.files, len(h.files)/runtime.NumCPU()+1) {
		readers.Go(func() error {
			buffer := make([]byte, 256<<10)
			for _, path := range share {
				file, err := os.Open(path)
				if err != nil {
					return err
				}
				for err == nil {
					_, err = file.Read(buffer)
				}
				file.Close()
			}
			return nil
		})
	}
	err := readers.Wait()
	return cost{time: time.Since(began)}, err
}

func (b *bench) scale(h *home) ([]row, error) {
	huge := b.newHome("huge")
	defer huge.remove()
	more, err := huge.adopt(b.huge, "huge")
	if err != nil {
		return nil, err
	}
	less, err := h.adopt(b.large, "large")
	if err != nil {
		return nil, err
	}
	// Each folder is read just before its turn, since the other may have pushed it out of the system's file cache.
	costs, err := medians(b.runs, h.uncached(h.usageByDay()), more.read, huge.uncached(huge.usageByDay()), less.read)
	if err != nil {
		return nil, err
	}
	costs = []cost{costs[0], costs[2]}
	slower := costs[1].time.Seconds() / costs[0].time.Seconds()
	larger := float64(costs[1].memory) / float64(costs[0].memory)
	limit := 1.1 * float64(more.bytes) / float64(less.bytes)
	return []row{{
		fmt.Sprintf("`usage` on %v against %v, no cache", more, less),
		fmt.Sprintf("%v against %v: %.1f times the time, %.1f times the memory", costs[1], costs[0], slower, larger),
		fmt.Sprintf("%.0f times", limit), slower <= limit && larger <= limit,
	}}, nil
}

func (b *bench) transcript(h *home) ([]row, error) {
	if err := h.furnish(); err != nil {
		return nil, err
	}
	s := claudefile.NewSession(h.claudeDir(), h.dir, claudefile.NewUUID())
	s.Main.Prompt("Read everything.")
	const resultSize = 10_000
	for turn, size := 0, int64(0); float64(size) < b.transcriptGB*1e9 && b.ctx.Err() == nil; turn++ {
		work(s.Main, fmt.Sprint("file-", turn), resultSize)
		info, err := os.Stat(s.Main.Path)
		if err = errors.Join(err, s.Err()); err != nil {
			return nil, err
		}
		size = info.Size()
	}
	costs, err := medians(1, h.uncached(h.fleettop("ls", "--all", "--json")), h.fleettop("show", s.ID))
	if err != nil {
		return nil, err
	}
	return []row{
		{
			fmt.Sprintf("`ls --all` on one transcript of %g GB, no cache, one run", b.transcriptGB), costs[0].String(),
			"200 MB", costs[0].memory < 200e6,
		},
		{what: "`show` on it, with the cache", measured: costs[1].String()},
	}, nil
}
