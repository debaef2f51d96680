package engine_test

import (
	"context"
	"os"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/xdg"
)

// BenchmarkLoad is for profiling. It reads the Claude folder that FLEETTOP_BENCH_DIR names.
func BenchmarkLoad(b *testing.B) {
	root := os.Getenv("FLEETTOP_BENCH_DIR")
	if root == "" {
		b.Skip("FLEETTOP_BENCH_DIR is not set")
	}
	load := func(b *testing.B, cache string) {
		opts := local.Options{
			Roots: []string{root}, Dirs: xdg.Dirs{Config: b.TempDir(), State: b.TempDir(), Cache: cache},
		}
		if snapshot, err := engine.New(opts).Load(context.Background()); err != nil || len(snapshot.Sessions) == 0 {
			b.Fatal("no sessions were read", err)
		}
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			load(b, b.TempDir())
		}
	})
	b.Run("cached", func(b *testing.B) {
		cache := b.TempDir()
		for load(b, cache); b.Loop(); {
			load(b, cache)
		}
	})
}

// BenchmarkSearch is the same for a search with no hit.
func BenchmarkSearch(b *testing.B) {
	root := os.Getenv("FLEETTOP_BENCH_DIR")
	if root == "" {
		b.Skip("FLEETTOP_BENCH_DIR is not set")
	}
	for _, text := range []string{"quixotic zebra", "the sea rose", "größe überall"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				e := engine.New(local.Options{Roots: []string{root}, Dirs: xdg.Dirs{State: b.TempDir()}})
				for search := (fleet.Search{Query: fleet.SearchQuery{Text: text}}); !search.Done; {
					page, _ := e.Search(b.Context(), search.Query)
					search.Add(page)
				}
			}
		})
	}
}
