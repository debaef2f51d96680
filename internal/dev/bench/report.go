package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

// row is one line of the table.
type row struct {
	what, measured, target string
	met                    bool
}

func (r row) String() string {
	verdict := ""
	if r.target != "" {
		verdict = map[bool]string{true: "yes", false: "**no**"}[r.met]
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", r.what, r.measured, r.target, verdict)
}

// within is a row whose target is a time.
func within(what string, took, limit time.Duration) row {
	return row{what, duration(took), duration(limit), took <= limit}
}

func printHeader(runs int) {
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
	_, model, _ := strings.Cut(string(cpuinfo), "model name\t: ")
	model, _, _ = strings.Cut(model, "\n")
	fmt.Printf("%s/%s, %d cores (%s), %s. Medians of %d runs.\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), model, runtime.Version(), runs)
	fmt.Println("| What | Measured | Target | Met |\n| --- | --- | --- | --- |")
}

func duration(d time.Duration) string {
	if d >= 999*time.Millisecond {
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func percentile[T ~int64](values []T, percent int) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(len(sorted)*percent/100, len(sorted)-1)]
}

// cost is what one run of a command took.
type cost struct {
	time   time.Duration
	memory int64 // peak resident bytes; 0 if not measured
}

func (c cost) String() string {
	if c.memory == 0 {
		return duration(c.time)
	}
	return duration(c.time) + ", " + megabytes(c.memory)
}

// trial is one run of something.
type trial func() (cost, error)

// medians runs the trials in turn, so that noise falls on all alike, and returns each one's median.
func medians(runs int, trials ...trial) ([]cost, error) {
	times := make([][]time.Duration, len(trials))
	memories := make([][]int64, len(trials))
	for range runs {
		for i, try := range trials {
			c, err := try()
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], c.time)
			memories[i] = append(memories[i], c.memory)
		}
	}
	costs := make([]cost, len(trials))
	for i := range costs {
		costs[i] = cost{percentile(times[i], 50), percentile(memories[i], 50)}
	}
	return costs, nil
}
