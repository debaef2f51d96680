package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/internal/proc"
)

func (b *bench) idleCPU(h *home) ([]row, error) {
	past, err := h.withLive(0)
	if err != nil {
		return nil, err
	}
	if err := h.do("budget", "day", "1000000", "--yes"); err != nil {
		return nil, err
	}
	guard, err := h.processRunning("guard")
	if err != nil {
		return nil, err
	}
	s, err := h.openLoaded()
	if err != nil {
		return nil, err
	}
	defer s.close()
	// The first seconds still hold the writing of the cache and the return of memory.
	if err := b.wait(min(b.idle, 10*time.Second)); err != nil {
		return nil, err
	}

	pids := []int{s.cmd.Process.Pid, guard}
	before := []time.Duration{cpuTime(pids[0]), cpuTime(pids[1])}
	if err := b.wait(b.idle); err != nil {
		return nil, err
	}
	var rows []row
	for i, name := range []string{"UI", "guard"} {
		after := cpuTime(pids[i])
		if after == 0 {
			return rows, fmt.Errorf("the %s ended, or the kernel keeps no schedstat", name)
		}
		share := 100 * (after - before[i]).Seconds() / b.idle.Seconds()
		rows = append(rows, row{
			fmt.Sprintf("The %s while no agent runs, over %v", name, past), fmt.Sprintf("%.3f%% of a core", share),
			"0.1%", share < 0.1,
		})
	}
	return rows, nil
}

func (h *home) processRunning(command string) (int, error) {
	for _, process := range h.marker().Processes() {
		if args, _ := proc.Cmdline(process.PID); slices.Contains(args, command) {
			return process.PID, nil
		}
	}
	return 0, errors.New("no " + command + " is running")
}

// cpuTime adds up the scheduler's count for each thread, which is finer than the clock ticks in stat.
func cpuTime(pid int) (sum time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		var nanoseconds int64
		stat, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(stat), &nanoseconds) // a thread that just ended counts as 0
		sum += time.Duration(nanoseconds)
	}
	return sum
}

// footprint is what the demo holds at one moment, in all its processes but the hooks.
type footprint struct {
	memory              int64
	descriptors, agents int
}

func (f footprint) String() string {
	return fmt.Sprintf("%s and %d descriptors with %d agents", megabytes(f.memory), f.descriptors, f.agents)
}

func (h *home) demoFootprint() (f footprint) {
	for _, process := range h.marker().Processes() {
		if args, _ := proc.Cmdline(process.PID); !slices.Contains(args, "demo") {
			continue
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID))
		_, rest, _ := strings.Cut(string(status), "RssAnon:")
		var kilobytes int64
		_, _ = fmt.Sscan(rest, &kilobytes)
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", process.PID))
		f.memory = f.memory + kilobytes<<10
		f.descriptors = f.descriptors + len(open)
	}
	agents, _ := filepath.Glob(filepath.Join(h.dir, "*", ".claude", "projects", "*", "*", "subagents", "*.jsonl"))
	f.agents = len(agents)
	return f
}

// soakDemo compares the demo once its fleet has grown with the demo at the end.
func (b *bench) soakDemo(h *home) ([]row, error) {
	if err := h.furnish(); err != nil {
		return nil, err
	}
	s, err := h.open("demo")
	if err != nil {
		return nil, err
	}
	defer s.close()
	grown := b.soak / 6
	if err := b.wait(grown); err != nil {
		return nil, err
	}
	early := h.demoFootprint()
	if err := b.wait(b.soak - grown); err != nil {
		return nil, err
	}
	late := h.demoFootprint()
	if early.agents == 0 || late.agents == 0 {
		return nil, fmt.Errorf("the demo is not running:\n%s", s.Screen())
	}
	// The allowance is for where in its cycle the garbage collector happens to be.
	allowed := 1.15 * float64(late.agents) / float64(early.agents)
	return []row{{
		fmt.Sprintf("The demo after %v, and after %v", grown, b.soak), fmt.Sprintf("%v; %v", early, late),
		"No growth beyond its agents",
		float64(late.memory) <= allowed*float64(early.memory) && late.descriptors <= early.descriptors,
	}}, nil
}
