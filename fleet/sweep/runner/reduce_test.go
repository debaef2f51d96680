package runner

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still give another
	m.Run()
}

func TestShardsCoverEachResultOnceAndEndInOneAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := journal.State{
			Plan: spec.Plan{
				Spec: spec.Spec{Reduce: "sum up"}, Items: make([]string, rapid.IntRange(1, 60).Draw(t, "items")),
			},
		}
		add := func() {
			size := rapid.IntRange(1, 2*shardBytes).Draw(t, "size")
			s.Jobs = append(s.Jobs, journal.Job{Status: fleet.ItemSucceeded, Result: journal.Span{Length: size}})
		}
		for range s.Plan.Items {
			add()
		}
		read := 0
		for shards := nextRound(&s); shards != nil; shards = nextRound(&s) {
			if inputs := len(s.Jobs) - read; len(shards) > (inputs+1)/2 {
				t.Fatalf("%d shards for %d results", len(shards), inputs)
			}
			s.Round = journal.Shard{From: len(s.Jobs), To: len(s.Jobs) + len(shards)}
			for _, shard := range shards {
				if shard.From != read || shard.To <= read {
					t.Fatalf("shard %v follows result %d", shard, read)
				}
				read = shard.To
				add()
			}
		}
		if s.Summary() == nil || read != len(s.Jobs)-1 {
			t.Fatalf("%d of %d results were read", read, len(s.Jobs)-1)
		}
	})
}
