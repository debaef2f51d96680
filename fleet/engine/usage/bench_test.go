package usage_test

import (
	"os"
	"testing"

	"fleettop/fleet"
)

// BenchmarkRead is for profiling. It reads the Claude folder that FLEETTOP_BENCH_DIR names.
func BenchmarkRead(b *testing.B) {
	root := os.Getenv("FLEETTOP_BENCH_DIR")
	if root == "" {
		b.Skip("FLEETTOP_BENCH_DIR is not set")
	}
	first := func(b *testing.B) *machine {
		m := newMachine(b, b.TempDir())
		m.opts.Roots = []string{root}
		m.byCommand(fleet.ByDay)
		return m
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			first(b)
		}
	})
	b.Run("warm", func(b *testing.B) {
		for m := first(b); b.Loop(); {
			m.byCommand(fleet.ByDay)
		}
	})
}
